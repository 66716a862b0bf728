"""`matrix_texts` as a scikit-learn transformer. This needs the `sklearn` extra."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from fastwc.api import matrix
from fastwc.base.checks import check_names
from fastwc.errors import UsageError, require
from fastwc.options.request import Options

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

__all__ = ["Vectorizer"]

_OF_COLUMNS = ("min_df", "max_df", "k", "vocabulary", "min_count", "only")
_OF_ROWS = ("document", "where", "parse", "skip_invalid")
# Each option is kept as the attribute of its name, as scikit-learn expects, but for `transform`,
# which is a method.
_ATTRIBUTES = {name: name for name in (*_OF_COLUMNS, *Options.__annotations__)}
_ATTRIBUTES["transform"] = "_transform"
_DEFAULTS: dict[str, Any] = dict.fromkeys(_ATTRIBUTES) | {"min_df": 1, "max_df": 1.0}
_DEFAULTS |= {name: False for name, kind in Options.__annotations__.items() if kind is bool}
# For these options, False differs from the default.
_DEFAULTS |= {"strip_ansi": None, "quoted": None}


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns texts into a sparse matrix of counts. It takes the options of `fastwc.matrix_texts`.

    >>> vectorizer = Vectorizer(lower=True).fit(["Elm oak", "elm"])
    >>> vectorizer.vocabulary_
    {'elm': 0, 'oak': 1}
    >>> vectorizer.transform(["OAK ash oak"]).toarray().tolist()
    [[0, 2]]
    """

    def __init__(self, **options: Any) -> None:
        self.set_params(**_DEFAULTS | options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return every option, with its default if it was not given."""
        return {name: vars(self).get(kept, _DEFAULTS[name]) for name, kept in _ATTRIBUTES.items()}

    def _given(self) -> dict[str, Any]:
        """Return the options that differ from their defaults. `max_df=1` is not `max_df=1.0`."""
        return {
            name: value
            for name, value in self.get_params().items()
            if type(value) is not type(_DEFAULTS[name]) or value != _DEFAULTS[name]
        }

    def _columns(self) -> dict[str, int]:
        """A vocabulary that was given needs no fitting."""
        if not hasattr(self, "vocabulary_") and "vocabulary" in self._given():
            self.fit([""])
        check_is_fitted(self)
        return self.vocabulary_

    def __repr__(self) -> str:
        given = (f"{name}={reprlib.repr(value)}" for name, value in self._given().items())
        return f"{type(self).__name__}({', '.join(given)})"

    def set_params(self, **options: Any) -> Self:
        check_names(options, _ATTRIBUTES)
        for name, value in options.items():
            setattr(self, _ATTRIBUTES[name], value)
        return self

    def fit(self, texts: Iterable[Any], y: object = None) -> Self:
        """Choose the columns, as `vocabulary_`."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[Any], y: object = None) -> Any:
        """Choose the columns and return the matrix, in one pass over the texts."""
        options = self._given()
        for name in _OF_ROWS:
            if options.get(name) not in (None, False, "record"):
                raise UsageError(f"a Vectorizer gives each text one row, so it takes no {name}=")
        counts, tokens, _ = matrix.matrix_texts(_checked(texts), **options)
        if not tokens:
            raise UsageError("no token is left for a column; see min_df, max_df and stop_words")
        self.vocabulary_ = dict(zip(tokens, range(len(tokens)), strict=True))
        return counts

    def transform(self, texts: Iterable[Any]) -> Any:
        """Return a `csr_array` with a row for each text. Tokens with no column are left out."""
        options = {n: value for n, value in self._given().items() if n not in _OF_COLUMNS}
        return matrix.of_texts(_checked(texts), options, columns=self._columns()).counts

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the token of each column."""
        return np.array(list(self._columns()), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _checked(texts: Iterable[Any]) -> Iterable[Any]:
    if isinstance(texts, str | bytes):
        raise UsageError("texts must be an iterable of str; put a single text in a list")
    return texts
