"""`--transform`: the user's function, its name, and its way to the workers."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, cached_property, partial, reduce
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from fastwc.errors import UsageError
from fastwc.tokens.text import decode, encode

_SHOWN = 60  # characters of a token or a result, in a message
_held: dict[str, bytes] = {}  # the version of each user's module that this process has imported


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
        """What a worker needs in order to load the function; None if it cannot be sent.

        A function of the user's own goes as it is now: a worker may lack its module, or have an
        older one. If it uses something that cannot be pickled, the worker has to import it.
        """
        from fastwc.shipping.pickling import by_value, pickled_function

        function = self.function
        names = {self.partition(":")[0], getattr(function, "__module__", None) or ""}
        modules = [sys.modules[name] for name in sorted(names) if _is_users(sys.modules.get(name))]
        if modules:
            with suppress(Exception), ExitStack() as stack:
                for module in modules:
                    stack.enter_context(by_value(module))
                return pickled_function(partial(_itself, function))
        with suppress(Exception):
            versions = {module.__name__: _version_of(module) for module in modules}
            _held.update(versions)
            return pickled_function(partial(_loaded_afresh, versions, pickled_function(self._load)))
        return None

    @cached_property
    def code(self) -> str:
        """A digest of the function that is the same in each run of one version of Python."""
        import hashlib

        parts = "\n".join(_parts_of(self.function, set()))
        digest = hashlib.sha256(parts.encode("utf-8", "backslashreplace")).hexdigest()
        return f"{sys.implementation.cache_tag}:{digest[:16]}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (str(self), partial(_unpickle, str(self), self.pickled or b"", sys.path))

    def digest(self) -> str:
        """Return what changes with the function, or with any of the user's code that it may use."""
        import hashlib

        digest = hashlib.sha256(self.pickled or os.urandom(16))
        for name, module in sorted(sys.modules.copy().items()):
            if _is_users(module) and name.partition(".")[0] not in ("fastwc", "_fastwc"):
                digest.update(_version_of(module))
        return digest.hexdigest()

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
        return _named(_name_of(given), partial(_itself, given))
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


def _parts_of(value: Any, seen: set[int]) -> Iterator[str]:
    """Describe a function by its code, and by the constants and user's functions that it uses.

    What can change as it runs, such as a cache, is left out, and so is its place in its file.
    """
    if isinstance(value, str | bytes | int | float | re.Pattern | None):
        yield repr(value)
    elif isinstance(value, tuple | frozenset):
        items = ["\n".join(_parts_of(item, seen)) for item in value]
        yield from items if isinstance(value, tuple) else sorted(items)
    elif isinstance(value, partial):
        yield from _parts_of((value.func, value.args, *sorted(value.keywords.items())), seen)
    elif isinstance(value, CodeType):
        yield from _parts_of((value.co_code, value.co_consts, value.co_names), seen)
    elif isinstance(value, FunctionType) and id(value) not in seen:
        seen.add(id(value))
        yield from _parts_of((value.__code__, value.__defaults__, *_used_by(value)), seen)
    elif isinstance(value, MethodType):
        yield from _parts_of(value.__func__, seen)
    elif isinstance(value, BuiltinFunctionType | MethodDescriptorType):
        yield value.__qualname__
    elif callable(value) and hasattr(value, "__wrapped__"):
        yield from _parts_of(value.__wrapped__, seen)


def _used_by(function: FunctionType) -> list[Any]:
    """Return the values that a user's function reads from outside itself, and never sets."""
    import dis
    import inspect

    if (module := sys.modules.get(function.__module__)) and _is_installed(module):
        return []
    steps = dis.get_instructions(function)
    stored = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    with suppress(ValueError):  # A variable of the function around it may not be set yet.
        outer = inspect.getclosurevars(function)
        named = sorted({**outer.globals, **outer.nonlocals}.items())
        return [value for name, value in named if name not in stored]
    return []


def _is_installed(module: ModuleType) -> bool:
    return "__file__" in vars(module) and not _is_users(module)


def _is_users(module: ModuleType | None) -> bool:
    path = getattr(module, "__dict__", {}).get("__file__")  # An attribute may set off an import.
    return bool(path) and not _installed().search(str(path))


@cache
def _installed() -> re.Pattern[str]:
    import sysconfig

    return re.compile(rf"^{re.escape(sysconfig.get_path('stdlib'))}|/(site|dist)-packages/")


def _version_of(module: ModuleType) -> bytes:
    import hashlib

    with suppress(OSError), open(str(module.__file__), "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""


def _loaded_afresh(versions: dict[str, bytes], pickled: bytes) -> Any:
    """Workers outlast a count, and the user may have edited a module that they have imported."""
    from fastwc.shipping.pickling import unpickled

    for name, version in versions.items():
        if _held.setdefault(name, version) != version:
            _held[name] = version
            sys.modules.pop(name, None)
    return unpickled(pickled)()


def _itself(function: Any) -> Any:
    return function


def _imported(name: str, folder: str) -> Any:
    """A module is looked for in the user's folder too, after those that are installed."""
    module, _, attributes = name.partition(":")
    _extend_path([folder])
    try:
        return reduce(getattr, attributes.split("."), importlib.import_module(module))
    except Exception as error:
        raise UsageError(f"transform {name} cannot be loaded: {_told(error)}") from error


def _unpickle(name: str, pickled: bytes, folders: list[str]) -> Any:
    from fastwc.shipping.pickling import unpickled

    _extend_path(folders)
    try:
        return unpickled(pickled)()
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(
            f"transform {name} cannot be loaded in a worker: {_told(error)}"
        ) from error


def _extend_path(folders: list[str]) -> None:
    sys.path += [folder for folder in folders if folder not in sys.path]


def _told(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _shown(value: Any) -> str:
    text = " ".join(repr(value).splitlines())
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
