"""Which keys a flow can partition by.

Python's `hash` of a string, a date or `None` differs between processes. The native hash does not,
and knows the built-in types. Any other key is hashed by a *stand-in*: a simpler value, equal for
equal keys. A stand-in depends on what the key's `==` means, so an unknown `__eq__` is refused.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Any

_MICROSECOND = timedelta(microseconds=1)


class UnsupportedKey(Exception):
    """A key has no stand-in. The message says what to do."""


def stand_in(key: Any) -> object:
    if isinstance(key, Enum) and type(key).__eq__ is object.__eq__:
        return key.name
    owner = next(kind for kind in type(key).__mro__ if "__eq__" in vars(kind))
    if simplify := _BY_OWNER_OF_EQ.get(f"{owner.__module__.partition('.')[0]}.{owner.__name__}"):
        return simplify(key)
    if _is_numpy_scalar(key):
        return key.item()
    if _compares_fields(owner):
        fields = [field.name for field in dataclasses.fields(owner) if field.compare]
        return tuple(getattr(key, name) for name in fields)
    raise UnsupportedKey("use strings, numbers, tuples, frozensets or frozen dataclasses as keys")


def _number(key: Any) -> int:
    if key != key:
        raise UnsupportedKey("it is not equal to itself")
    return hash(key)  # Python defines the hash of a number, so it is the same in every process.


def _moment(key: datetime) -> int:
    # Equal instants in different zones must hash alike, as must times that differ only in `fold`.
    offset = datetime.utcoffset(key.replace(fold=0)) or timedelta()
    seconds = key.toordinal() * 86400 + key.hour * 3600 + key.minute * 60 + key.second
    return seconds * 10**6 + key.microsecond - offset // _MICROSECOND


def _time_of_day(key: time) -> int:
    return _moment(datetime.combine(date.min, key))


def _is_numpy_scalar(key: object) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy is None or isinstance(key, numpy.timedelta64 | numpy.longdouble | numpy.clongdouble):
        return False
    return isinstance(key, numpy.number | numpy.bool_ | numpy.character)


def _compares_fields(kind: Any) -> bool:
    """Whether this is a frozen dataclass with the `==` that the decorator generates.

    `dataclasses` has no public way to tell either. tests/flow/test_private_hooks.py guards these.
    """
    options = vars(kind).get("__dataclass_params__")
    if not (options and options.frozen):
        return False
    return bool(kind.__eq__.__code__.co_qualname.startswith("__create_fn__"))


# The key is the name of the class that defines `__eq__`, so that none of them has to be imported.
_BY_OWNER_OF_EQ: dict[str, Callable[[Any], object]] = {
    "builtins.bytes": bytes,
    "builtins.complex": _number,
    "builtins.float": _number,
    "builtins.frozenset": frozenset,
    "builtins.int": _number,
    "builtins.str": str.__str__,
    "builtins.tuple": tuple,
    "bson.ObjectId": lambda key: key.binary,
    "datetime.date": date.toordinal,
    "datetime.datetime": _moment,
    "datetime.time": _time_of_day,
    "datetime.timedelta": lambda key: key // _MICROSECOND,
    "decimal.Decimal": _number,
    "fractions.Fraction": _number,
    "ipaddress._BaseAddress": int,
    "ipaddress.IPv6Address": int,
    "pandas._Timedelta": lambda key: key // _MICROSECOND,
    "pandas._Timestamp": _moment,
    "pathlib.PurePath": lambda key: str(key).lower(),
    "uuid.UUID": int,
}
