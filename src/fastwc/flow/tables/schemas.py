"""The one Arrow type that holds some values.

pyarrow's own inference follows the first value that it meets: it makes a date of a `datetime` that
comes after a date, and 1.0 of `True`. Here the type is the same however the values are ordered or
divided, and no value is changed to fit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import reduce
from itertools import chain
from typing import Any

import pyarrow as pa

MOST_FIELDS = 10_000

_BY_BASE = {
    type(None): pa.null(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bytes: pa.binary(),
    bytearray: pa.binary(),
    date: pa.date32(),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}
_UNITS = ("us", "ns")


class Misfit(Exception):
    """No type holds the values. `path` has the names that lead to them."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"the column '{path[1:]}' {reason}" if path else f"it {reason}")


def type_of(values: Sequence[Any], path: str = "") -> Any:
    kinds = dict.fromkeys(map(type, values))
    found = pa.null()
    for kind in kinds:
        alike = values if len(kinds) == 1 else [value for value in values if type(value) is kind]
        found = widest(found, _type_of_alike(kind, alike, path), path)
    return found


def widest(a: Any, b: Any, path: str = "") -> Any:
    """Return the type that holds the values of both types. A struct's fields keep their order."""
    types = pa.types
    if a == b or types.is_null(a) or types.is_null(b):
        return b if types.is_null(a) else a
    if {a, b} == {pa.int64(), pa.float64()}:
        return pa.float64()
    if types.is_list(a) and types.is_list(b):
        return pa.list_(widest(a.value_type, b.value_type, path))
    if types.is_struct(a) and types.is_struct(b):
        fields = {field.name: field.type for field in a}
        for field in b:
            known = fields.get(field.name, pa.null())
            fields[field.name] = widest(known, field.type, f"{path}.{field.name}")
        return pa.struct(_not_too_many(fields, path))
    if types.is_decimal(a) and types.is_decimal(b):
        whole = max(a.precision - a.scale, b.precision - b.scale)
        return _decimal(whole, max(a.scale, b.scale), path)
    if types.is_duration(a) and types.is_duration(b):
        return pa.duration("ns")
    if types.is_timestamp(a) and types.is_timestamp(b) and a.tz == b.tz:
        return pa.timestamp("ns", a.tz)
    raise Misfit(path, f"holds {b} here, and {a} elsewhere")


def empty_struct_in(kind: Any, path: str = "") -> str | None:
    """Return the name of a struct that has no fields. Parquet cannot hold one."""
    if pa.types.is_list(kind):
        return empty_struct_in(kind.value_type, path)
    if not pa.types.is_struct(kind):
        return None
    found = (empty_struct_in(field.type, f"{path}.{field.name}") for field in kind)
    return next(filter(None, found), None) if kind.num_fields else path[1:]


def _type_of_alike(kind: type, values: Sequence[Any], path: str) -> Any:
    if kind is dict:
        return _struct(values, path)
    if kind is list:
        return pa.list_(type_of(list(chain.from_iterable(values)), path))
    if issubclass(kind, Decimal):
        return reduce(lambda a, b: widest(a, b, path), {_type_of_decimal(v, path) for v in values})
    if issubclass(kind, datetime | timedelta):
        # pandas' times may have nanoseconds.
        has_more = any(getattr(v, "nanosecond", 0) or getattr(v, "nanoseconds", 0) for v in values)
        if issubclass(kind, timedelta):
            return pa.duration(_UNITS[has_more])
        zones = dict.fromkeys(None if value.utcoffset() is None else "UTC" for value in values)
        found = (pa.timestamp(_UNITS[has_more], zone) for zone in zones)
        return reduce(lambda a, b: widest(a, b, path), found)
    if issubclass(kind, time) and any(value.tzinfo for value in values):
        raise Misfit(path, "holds a time of day with a zone, which Arrow has no type for")
    for base in kind.__mro__:
        if base in _BY_BASE:
            return _BY_BASE[base]
    raise Misfit(path, f"holds a {kind.__name__}, which Arrow has no type for")


def _struct(dicts: Sequence[dict[Any, Any]], path: str) -> Any:
    columns = defaultdict(list)
    for each in dicts:
        for name, value in each.items():
            columns[name].append(value)
    for name in _not_too_many(columns, path):
        if not isinstance(name, str) or name != name.encode(errors="replace").decode():
            raise Misfit(path, f"has the key {name!r}, which is not valid text")
    return pa.struct({name: type_of(values, f"{path}.{name}") for name, values in columns.items()})


def _not_too_many(fields: dict[str, Any], path: str) -> dict[str, Any]:
    if len(fields) > MOST_FIELDS:
        raise Misfit(path, f"takes the keys past the limit of {MOST_FIELDS:,}; use a list of pairs")
    return fields


def _type_of_decimal(value: Decimal, path: str) -> Any:
    _, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        raise Misfit(path, f"holds the Decimal {value}, which Arrow has no type for")
    return _decimal(max(len(digits) + exponent, 0), max(-exponent, 0), path)


def _decimal(whole: int, places: int, path: str) -> Any:
    if (digits := whole + places) > 76:
        raise Misfit(path, "holds a Decimal of more than 76 digits")
    return (pa.decimal128 if digits <= 38 else pa.decimal256)(digits, places)
