"""A function of the user's that every task of a count needs: its packed form, and its digests."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from fastwc.shipping import environment


def pack(function: object, home: str, load: Callable[[], object]) -> bytes | None:
    """Pickle a function that was found in the module `home`; None if that cannot be done.

    A function of the user's own goes as it is now: a worker may lack its module, or have an older
    one. If it uses something that cannot be pickled, the worker calls `load` to import it afresh.
    """
    from fastwc.shipping.pickling import by_value, pickled_function

    names = {home, getattr(function, "__module__", None) or ""}
    modules = [sys.modules[name] for name in sorted(names) if _is_users(sys.modules.get(name))]
    if modules:
        with suppress(Exception), ExitStack() as stack:
            for module in modules:
                stack.enter_context(by_value(module))
            return pickled_function(partial(itself, function))
    with suppress(Exception):
        versions = {m.__name__: _version_of(m) for m in modules if m.__name__ != "__main__"}
        environment.imported_versions.update(versions)
        return pickled_function(partial(_loaded_afresh, versions, pickled_function(load)))
    return None


def unpack(packed: bytes, path: Iterable[str]) -> Any:
    """Load a packed function in a worker. `path` is the caller's `sys.path`."""
    from fastwc.shipping.pickling import unpickled

    extend_path(path)
    return unpickled(packed)()


def extend_path(folders: Iterable[str]) -> None:
    sys.path += [folder for folder in folders if folder not in sys.path]


def itself(function: Any) -> Any:
    return function


def _loaded_afresh(versions: dict[str, bytes], packed: bytes) -> Any:
    environment.forget_outdated(versions)
    return unpack(packed, ())


def code_digest(function: object) -> str:
    parts = "\n".join(_parts_of(function, set()))
    digest = hashlib.sha256(parts.encode("utf-8", "backslashreplace")).hexdigest()
    return f"{sys.implementation.cache_tag}:{digest[:16]}"


def digest_with_modules(packed: bytes | None) -> str:
    """Hash a packed function, and the file of each module of the user's that is imported."""
    digest = hashlib.sha256(packed or os.urandom(16))
    for name, module in sorted(sys.modules.copy().items()):
        if _is_users(module) and name.partition(".")[0] not in ("fastwc", "_fastwc"):
            digest.update(_version_of(module))
    return digest.hexdigest()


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
    with suppress(OSError), open(str(module.__file__), "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""
