"""The public functions that give a matrix. Each is a count whose tasks keep their documents."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Unpack

from fastwc.api import evaluation
from fastwc.api.docstrings import FOR_FILES, with_options
from fastwc.base.checks import refuse_tables, whole_number
from fastwc.counting.corpus import Corpus, Files, Texts
from fastwc.errors import UsageError, require
from fastwc.inputs.discover.names import Inputs
from fastwc.options.request import Options, Request, parse, parse_for_str
from fastwc.results.counts import Counts
from fastwc.runtime.machine import available_memory

if TYPE_CHECKING:
    from fastwc.results.matrix import Matrix

Vocabulary = Iterable[str] | Mapping[str, int]

_KEYWORDS = Options.__annotations__.keys() - {"doc_freq"}


@with_options(_KEYWORDS)
def matrix(
    inputs: Inputs,
    *,
    min_df: float = 1,
    max_df: float = 1.0,
    k: int | None = None,
    vocabulary: Vocabulary | None = None,
    **options: Unpack[Options],
) -> Matrix:
    """Count each token in each document of some files, folders, globs or URLs.

    Returns `(counts, tokens, documents)`, where `counts` is a SciPy `csr_array`. A token gets a
    column if it is in `min_df` to `max_df` documents (a float is a share of them), and is among the
    `k` most frequent of those. `vocabulary` fixes the columns instead, and their order.
    """
    request = parse(options)
    texts = evaluation.texts_of(inputs, request, "which have no documents")
    return _matrix(Files(texts), request, min_df, max_df, k, columns_of(vocabulary))


@with_options(_KEYWORDS - FOR_FILES)
def matrix_texts(
    texts: Iterable[Any],
    *,
    min_df: float = 1,
    max_df: float = 1.0,
    k: int | None = None,
    vocabulary: Vocabulary | None = None,
    **options: Unpack[Options],
) -> Matrix:
    """The same as `matrix`, with a row for each text of an iterable, a Series or an Arrow array.

    >>> counts, tokens, _ = matrix_texts(["elm oak elm", None, "ash"])
    >>> tokens, counts.toarray().tolist()
    (['ash', 'elm', 'oak'], [[0, 2, 1], [0, 0, 0], [1, 0, 0]])
    """
    return of_texts(texts, options, min_df, max_df, k, columns_of(vocabulary))


def of_texts(
    texts: Iterable[Any],
    options: Mapping[str, Any],
    min_df: Any = 1,
    max_df: Any = 1.0,
    k: Any = None,
    columns: dict[str, int] | None = None,
) -> Matrix:
    return _matrix(Texts(texts), parse_for_str(options), min_df, max_df, k, columns)


def columns_of(vocabulary: Any) -> dict[str, int] | None:
    """Return the tokens in the order of their columns, each with its number."""
    if vocabulary is None:
        return None
    refuse_tables(vocabulary=vocabulary)
    if isinstance(vocabulary, Mapping) and not isinstance(vocabulary, Counts):
        if set(vocabulary.values()) != set(range(len(vocabulary))):
            raise UsageError("vocabulary must map its tokens to the columns from 0, each once")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    is_collection = isinstance(vocabulary, Iterable) and not isinstance(vocabulary, str)
    tokens: list[Any] = list(vocabulary) if is_collection else [None]
    if not all(isinstance(token, str) for token in tokens):
        raise UsageError("vocabulary must be a collection of str, or a dict of them to columns")
    # An unordered set would give other columns in each run.
    if isinstance(vocabulary, Set) and not hasattr(vocabulary, "__reversed__"):
        tokens.sort()
    columns = {str(token): column for column, token in enumerate(tokens)}
    if len(columns) < len(tokens):
        repeated = next(token for column, token in enumerate(tokens) if columns[token] != column)
        raise UsageError(f"vocabulary has {repeated!r} twice")
    return columns


def _matrix(
    corpus: Corpus,
    request: Request,
    min_df: Any,
    max_df: Any,
    k: Any,
    columns: dict[str, int] | None,
) -> Matrix:
    require("scipy", "matrix")  # now, and not after the count
    from fastwc.results import matrix

    query = request.query
    k = None if k is None else whole_number("k", k, 0)
    limits = matrix.Limits(_limit("min_df", min_df), _limit("max_df", max_df), k)
    if columns is not None and (limits.are_on_documents or k is not None or query.only):
        raise UsageError("vocabulary fixes the columns, so min_df, max_df, k and only conflict")
    if columns is not None and query.min_count > 1:
        raise UsageError("vocabulary fixes the columns, so min_count conflicts")
    if query.rule.doc_freq:
        raise UsageError("doc_freq and a matrix conflict: use counts > 0")
    if columns is not None:
        k = 0  # The columns are known, so no token need be ranked.
    elif limits.are_on_documents:
        k = None  # Which tokens are the first k shows only once the limits are applied.
    # No token is in more documents than it has occurrences, so the count can rule most out.
    query = query._replace(
        k=k,
        min_count=max(query.min_count, limits.min_df if isinstance(limits.min_df, int) else 1),
        wants_matrix=True,
    )
    answer = evaluation.count_corpus(corpus, query, request.settings).answer
    assert answer.documents
    memory = request.settings.memory or available_memory()
    if columns is not None:
        return matrix.of_vocabulary(answer.documents, columns, memory)
    return matrix.of_counted(answer.documents, answer.ranked, limits, memory)


def _limit(name: str, given: Any) -> int | float:
    if isinstance(given, Integral):
        return min(whole_number(name, given, 0), 1 << 62)
    if not isinstance(given, Real) or not 0 <= float(given) <= 1:
        raise UsageError(f"{name} must be a whole number, or a share up to 1.0, not {given!r}")
    return float(given)
