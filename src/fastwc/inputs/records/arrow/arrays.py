"""The values of an Arrow array as text, or as the amounts that a step reads.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas where it is installed, which takes
longer than most counts. So arrays are made from buffers here, and read as buffers.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from fastwc.inputs.records.arrow import times
from fastwc.inputs.records.values.types import text_bytes
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from fastwc.inputs.records.values.spellings import Spelling
    from fastwc.inputs.records.values.zones import Zone

_AS_BINARY = {
    pa.string(): pa.binary(),
    pa.binary(): pa.binary(),
    pa.large_string(): pa.large_binary(),
    pa.large_binary(): pa.large_binary(),
}


class Amounts(NamedTuple):
    """The arguments of `RecordScanner.fill_amounts`."""

    array: Any  # of doubles, or of counts of 64 bits
    places: int | None = None  # of the counts' unit
    zone: Zone | None = None  # if they are of its local time


def holds_text(kind: Any) -> bool:
    return kind in _AS_BINARY or pa.types.is_string_view(kind) or pa.types.is_null(kind)


def is_string(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_wide(texts: Any) -> bool:
    """Whether an array that `texts` gave has offsets of 64 bits."""
    return bool(pa.types.is_large_binary(texts.type))


def are_numbers(array: Any) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return any(test(array.type) for test in tests)


def is_costly(kind: Any) -> bool:
    """Whether it takes long enough to make text of a type's values that rows are filtered first."""
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_temporal
    return any(test(kind) for test in tests) and not pa.types.is_interval(kind)


def texts(array: Any) -> Any:
    """Return a `binary` or `large_binary` array of the text of each value. Nulls stay."""
    kind, types = array.type, pa.types
    if kind in _AS_BINARY:
        return array.view(_AS_BINARY[kind])
    if types.is_binary_view(kind) or types.is_string_view(kind) or types.is_fixed_size_binary(kind):
        return array.cast(pa.large_binary())
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_null(kind):
        return texts(array.cast(pa.large_string()))
    if types.is_floating(kind):
        return _float_texts(doubles(array))
    if types.is_decimal(kind):  # Arrow writes an exponent only where the point is far from a digit.
        quick = texts(array.cast(pa.large_string()))
        return each(array, "{:f}".format) if b"E" in bytes(quick.buffers()[2] or b"") else quick
    if types.is_temporal(kind) and not types.is_interval(kind):
        counts = array.view(pa.int32() if kind.bit_width == 32 else pa.int64())
        quick = times.cast_to_text(array, counts)
        if quick is not None:
            return texts(quick)
        distinct = counts.dictionary_encode()
        return each(distinct.dictionary, times.formatter(kind)).take(distinct.indices)
    return each(array, interval_text if types.is_interval(kind) else _member_text)


def amounts(array: Any, spelling: Spelling) -> Amounts | None:
    """Return an array's values as they are stored, if they are of a spelling's kind."""
    kind, types = array.type, pa.types
    if spelling.kind == "number":
        if types.is_floating(kind):
            return Amounts(doubles(array))
        if types.is_integer(kind) and kind != pa.uint64():
            return Amounts(array if kind == pa.int64() else array.cast(pa.int64()), 0)
    if spelling.kind == "time" and types.is_timestamp(kind):
        return Amounts(
            array.view(pa.int64()), times.PLACES[kind.unit], None if kind.tz else spelling.zone
        )
    if spelling.kind == "time" and types.is_date(kind):
        return Amounts(array.cast(pa.timestamp("s"), safe=False).view(pa.int64()), 0, spelling.zone)
    if spelling.kind in ("number", "duration") and types.is_duration(kind):
        return Amounts(array.view(pa.int64()), times.PLACES[kind.unit])
    return None


def doubles(floats: Any) -> Any:
    """Widen floats through their text, or else a narrow 0.1 would become 0.10000000149011612."""
    if pa.types.is_float64(floats.type):
        return floats
    return floats.cast(pa.float32()).cast(pa.string()).cast(pa.float64())


def only(array: Any, marks: bytes) -> Any:
    """Make null of the values whose bit is not set."""
    from pyarrow import compute

    is_kept = pa.Array.from_buffers(pa.bool_(), len(array), [None, pa.py_buffer(marks)])
    return compute.if_else(is_kept, array, pa.nulls(len(array), array.type))


def interval_text(interval: tuple[int, int, int]) -> str:
    """Return months, days and nanoseconds as ISO 8601 writes them."""
    months, days, nanoseconds = interval
    time = f"{Decimal(nanoseconds).scaleb(-9).normalize():f}"
    return f"P{f'{months}M' if months else ''}{f'{days}D' if days else ''}T{time}S"


def binary_array(values: Sequence[bytes | None]) -> Any:
    offsets = np.fromiter(accumulate((len(value or b"") for value in values), initial=0), np.int64)
    validity = np.packbits([value is not None for value in values] or [False], bitorder="little")
    buffers = validity, offsets, b"".join(filter(None, values))
    return pa.Array.from_buffers(pa.large_binary(), len(values), [*map(pa.py_buffer, buffers)])


def integers(array: Any) -> Any:
    """Return integers that are not null as a NumPy array."""
    wide = array.cast(pa.int64())
    return np.frombuffer(wide.buffers()[1] or b"", np.int64)[wide.offset :][: len(wide)]


def from_integers(numbers: Any) -> Any:
    data = pa.py_buffer(np.ascontiguousarray(numbers, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, data])


def each(array: Any, text_of: Callable[[Any], str]) -> Any:
    values = array.to_pylist()
    return binary_array([None if value is None else text_bytes(text_of(value)) for value in values])


def _member_text(value: Any) -> str:
    """Return the text of one value of a union."""
    if isinstance(value, list | dict):
        raise pa.ArrowNotImplementedError("a union that holds lists or objects has no text")
    if isinstance(value, bool | float):
        return json.dumps(value)
    if isinstance(value, bytes):
        return decode(value)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _float_texts(doubles: Any) -> Any:
    from _fastwc.values.arrays import float_texts

    validity = doubles.is_valid().buffers()[1] if doubles.null_count else None
    buffers = [validity, *map(pa.py_buffer, float_texts(doubles))]
    return pa.Array.from_buffers(pa.large_binary(), len(doubles), buffers)
