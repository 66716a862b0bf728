"""Makes the exceptions of users' functions survive pickling, on their way from a worker."""

from __future__ import annotations

import copyreg
import pickle
from typing import Any

import cloudpickle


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
