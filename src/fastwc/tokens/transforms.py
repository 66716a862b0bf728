"""`--transform`: the user's function, its name, and the checks of what it returns."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial, reduce
from typing import Any

from fastwc.errors import UsageError
from fastwc.shipping import functions
from fastwc.tokens.text import decode, encode

_SHOWN = 60  # characters of a token or a result, in a message


class Transform(str):
    """The name of a function, which is all that a rule compares or saves, with the function.

    A rule from saved counts has a plain `str` instead, so nothing that a file names is imported.
    """

    _load: Callable[[], Any]

    @cached_property
    def function(self) -> Callable[[str], Any]:
        """A task that never calls it is spared its imports."""
        function: Callable[[str], Any] = self._load()
        return function

    @cached_property
    def pickled(self) -> bytes | None:
        """What a worker needs in order to load the function; None if it cannot be sent."""
        return functions.pack(self.function, self.partition(":")[0], self._load)

    @cached_property
    def code(self) -> str:
        """A digest of the function that is the same in each run of one version of Python."""
        return functions.code_digest(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (str(self), partial(_unpickle, str(self), self.pickled or b"", sys.path))

    def digest(self) -> str:
        """Return what changes with the function, or with any of the user's code that it may use."""
        return functions.digest_with_modules(self.pickled)

    def tokens_of(self, token: str) -> list[str | None]:
        """Call the function, and check its result. None stands for a dropped token."""
        function = self.function
        try:
            result = function(token)
        except Exception as error:
            raise self.failure(token, error) from error
        return self.checked(token, result)

    def checked(self, token: str, result: Any) -> list[str | None]:
        items = (result or [None]) if isinstance(result, list | tuple) else [result]
        if all(item is None or isinstance(item, str) for item in items):
            with suppress(UnicodeError):
                return [decode(encode(item)) if item else None for item in items]
        raise UsageError(
            f"transform {self} returned {_shown(result)} for the token {_shown(token)}; "
            "it must return text, a list of texts, or None"
        )

    def failure(self, token: str, error: Exception) -> UsageError:
        return UsageError(f"transform {self} failed on the token {_shown(token)}: {_told(error)}")


def parse(given: Any) -> Transform:
    """Take a function, or `MODULE:NAME`."""
    if callable(given):
        return _named(_name_of(given), partial(functions.itself, given))
    if not isinstance(given, str) or not all(given.partition(":")):
        raise UsageError(f"transform must be a function or MODULE:NAME, not {given!r}")
    transform = _named(given, partial(_imported, given, os.getcwd()))
    if not callable(transform.function):
        raise UsageError(f"transform {given} is not a function")
    return transform


def _named(name: str, load: Callable[[], Any]) -> Transform:
    transform = Transform(name)
    transform._load = load
    return transform


def _name_of(function: Any) -> str:
    while isinstance(function, partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    owner = getattr(named, "__objclass__", type(getattr(named, "__self__", None)))
    return f"{getattr(named, '__module__', None) or owner.__module__}:{named.__qualname__}"


def _imported(name: str, folder: str) -> Any:
    """A module is looked for in the user's folder too, after those that are installed."""
    module, _, attributes = name.partition(":")
    functions.extend_path([folder])
    try:
        return reduce(getattr, attributes.split("."), importlib.import_module(module))
    except Exception as error:
        raise UsageError(f"transform {name} cannot be loaded: {_told(error)}") from error


def _unpickle(name: str, pickled: bytes, folders: list[str]) -> Any:
    try:
        return functions.unpack(pickled, folders)
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(
            f"transform {name} cannot be loaded in a worker: {_told(error)}"
        ) from error


def _told(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _shown(value: Any) -> str:
    text = " ".join(repr(value).splitlines())
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
