"""Pickling of users' functions and items: cloudpickle, with fixes for a script's own classes.

Flows and `--transform` both send functions to their workers this way. The fixes reach into
cloudpickle, and tests/flow/test_private_hooks.py guards what they need of it.
"""

from __future__ import annotations

import copyreg
import io
import pickle
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import IO, Any
from weakref import WeakSet

import cloudpickle

from fastwc.errors import UsageError

_CACHED_FUNCTION = type(cache(len))

# A class that cannot be imported, such as a script's, is pickled by value wherever it is needed.
_own_classes: WeakSet[type] = WeakSet()  # defined in this process
_copied_classes: WeakSet[type] = WeakSet()  # unpickled from another process


def pickled(items: object, classes: set[type] | None = None) -> bytes:
    """Pickle items, and add to `classes` each class that is pickled by value."""
    buffer = io.BytesIO()
    try:
        _Pickler(buffer, classes).dump(items)
    except Exception as error:
        raise UsageError(
            f"an item cannot be pickled, so it cannot go to another process: {error}"
        ) from error
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: IO[bytes], classes: set[type] | None = None) -> None:
        super().__init__(file)
        self._classes = set() if classes is None else classes

    def reducer_override(self, value: Any) -> Any:
        # cloudpickle pickles an `lru_cache` function by name, even if no worker can import it.
        if type(value) is _CACHED_FUNCTION and _goes_by_value(value):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        if not issubclass(type(value), (type, FunctionType)):
            return NotImplemented
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            self._classes.add(value)
            if value not in _copied_classes:
                _own_classes.add(value)
        return reduced


def _goes_by_value(function: object) -> bool:
    copied = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    return function.__module__ in copied or "<" in getattr(function, "__qualname__", "<")


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


class FunctionPickler(_Pickler):
    """Keeps each function's file name, which cloudpickle drops, so that tracebacks show source."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):
            return _code_in_file, (value.co_filename, *self.dispatch_table[CodeType](value))
        return super().reducer_override(value)


def pickled_function(function: object) -> bytes:
    buffer = io.BytesIO()
    FunctionPickler(buffer).dump(function)
    return buffer.getvalue()


@contextmanager
def by_value(module: ModuleType) -> Iterator[None]:
    """In the block, a module's functions and classes are pickled as those of a script are."""
    was_registered = module.__name__ in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        if not was_registered:
            cloudpickle.unregister_pickle_by_value(module)


def _code_in_file(name: str, make: Callable[..., CodeType], arguments: Any) -> CodeType:
    return make(*arguments).replace(co_filename=name)


def unpickled(data: bytes) -> Any:
    return Unpickler(io.BytesIO(data)).load()


class Unpickler(pickle.Unpickler):
    """Leaves a script's or a notebook's own classes as they are, when their instances come back.

    cloudpickle would replace their methods with copies that no longer see the script's variables.
    The classes in `current` are left as they are too: they are newer than those in the file.
    """

    def __init__(self, file: IO[bytes], current: Container[type] = ()) -> None:
        super().__init__(file)
        self._current = current

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        sets_up_class = module.startswith("cloudpickle") and name == "_class_setstate"
        return partial(_set_up_copy, found, self._current) if sets_up_class else found


def _set_up_copy(
    set_up: Callable[[type, Any], object], current: Container[type], kind: type, state: Any
) -> None:
    if kind not in _own_classes and kind not in current:
        _copied_classes.add(kind)
        set_up(kind, state)


def make_portable(error: Exception) -> None:
    """Make sure that an error keeps its type and its message when it is unpickled.

    Unpickling calls the class with the error's `args`, which a custom `__init__` may not accept.
    """
    copy = _copied(error)
    if type(copy) is not type(error) or str(copy) != str(error):
        copyreg.pickle(type(error), _without_init)


def _copied(value: object) -> object:
    try:
        return pickle.loads(cloudpickle.dumps(value))
    except Exception:
        return None


def _without_init(error: Exception) -> tuple[Any, ...]:
    def portable(value: object) -> object:
        return value if value is None or _copied(value) is not None else repr(value)

    attributes = {name: portable(value) for name, value in vars(error).items()}
    return _bare_error, (type(error), tuple(map(portable, error.args)), attributes)


def _bare_error(kind: type[Exception], args: Any, attributes: dict[str, Any]) -> Exception:
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(attributes)
    return error
