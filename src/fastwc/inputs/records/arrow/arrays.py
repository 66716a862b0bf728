"""The values of an Arrow array as text, or as the amounts that a step reads.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas where it is installed, which takes
longer than most counts. So arrays are made from buffers here, and read as buffers.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.arrow import times

if TYPE_CHECKING:
    from fastwc.inputs.records.values.spellings import Spelling
    from fastwc.inputs.records.values.zones import Zone

_SAMPLED = 1024  # the first values of an array, which tell whether it has many distinct ones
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


class Encoded(NamedTuple):
    """The arguments of `RecordScanner.fill_from_dictionary`."""

    texts: Any
    indices: Any
    are_numbers: bool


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


def encoded(array: Any) -> Encoded | None:
    """Return the text of each distinct value, if an array is a dictionary or should be one."""
    if pa.types.is_integer(array.type) or pa.types.is_date(array.type):
        if len(array) < _SAMPLED or 2 * len(array[:_SAMPLED].unique()) > _SAMPLED:
            return None
        array = array.dictionary_encode()
    if not pa.types.is_dictionary(array.type):
        return None
    indices = array.indices if array.type.index_type == pa.int32() else array.indices.cast("int32")
    return Encoded(texts(array.dictionary), indices, are_numbers(array.dictionary))


def expanded_bytes(array: Any) -> int:
    """Estimate the size of a dictionary array once it is decoded."""
    entries = array.dictionary
    mean = int(entries.nbytes) // max(len(entries), 1)
    if len(entries) and entries.type in _AS_BINARY and len(entries) <= 16 * len(array):
        width = np.int32 if _AS_BINARY[entries.type] == pa.binary() else np.int64
        sizes = np.diff(
            np.frombuffer(entries.buffers()[1], width)[entries.offset :][: len(entries) + 1]
        )
        if sizes.max() > 16 * mean:  # One long entry may stand in every row.
            return int(sizes[integers(array.indices.drop_null())].sum())
    return len(array) * mean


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
        from _fastwc.values.arrays import float_texts

        return with_nulls_of(array, *float_texts(doubles(array)))
    if types.is_decimal(kind):  # Arrow writes an exponent only where the point is far from a digit.
        quick = texts(array.cast(pa.large_string()))
        return _without_exponents(array) if b"E" in bytes(quick.buffers()[2] or b"") else quick
    if types.is_interval(kind):
        fields = slots(array, [("months", "<i4"), ("days", "<i4"), ("nanoseconds", "<i8")])
        return interval_texts(array, *(fields[name] for name in fields.dtype.names))
    if types.is_temporal(kind):
        counts = slots(array, f"<i{kind.byte_width}").astype(np.int64)
        return with_nulls_of(array, *times.written(kind, counts))
    if types.is_union(kind):
        return _member_texts(array)
    raise pa.ArrowNotImplementedError(f"the type {kind} has no text")


def slots(array: Any, dtype: Any) -> Any:
    """Return what an array of a fixed width stores, even for its nulls, as a NumPy array."""
    stored = np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))
    return stored[array.offset :]


def with_nulls_of(array: Any, offsets: Any, data: Any) -> Any:
    """Make the `large_binary` array that has some texts, and is null where `array` is."""
    validity = array.is_valid().buffers()[1] if array.null_count else None
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(array), buffers)


def interval_texts(array: Any, months: Any, days: Any, nanoseconds: Any) -> Any:
    from _fastwc.values.texts import intervals

    triples: Any = np.stack([months, days, nanoseconds], axis=1).astype(np.int64)
    return with_nulls_of(array, *intervals(triples.ravel()))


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


def take(values: Any, numbers: Any) -> Any:
    """The method `take` imports `pyarrow.compute`, which spends 50 ms on making docstrings."""
    from pyarrow._compute import call_function

    return call_function("take", [values, numbers])


def from_positions(positions: bytes) -> Any:
    return pa.Array.from_buffers(pa.uint32(), len(positions) // 4, [None, pa.py_buffer(positions)])


def _without_exponents(decimals: Any) -> Any:
    """Write the integers that decimals store, and then put in the point."""
    from pyarrow import compute

    kind, replace = decimals.type, partial(compute.replace_substring_regex, max_replacements=1)
    whole = getattr(pa, f"decimal{kind.bit_width}")(kind.precision, 0)
    digits, zeros = decimals.view(whole).cast(pa.large_string()), "0" * abs(kind.scale)
    if kind.scale < 0:
        return texts(replace(digits, r"^(-?[1-9]\d*)", rf"\1{zeros}"))
    padded = replace(digits, r"^(-?)(\d)", rf"\1{zeros}\2")
    return texts(replace(padded, rf"^(-?)0*(\d+)(\d{{{kind.scale}}})$", r"\1\2.\3"))


def _member_texts(union: Any) -> Any:
    """Join the texts of all of a union's members, and take each row's from those."""
    kind, codes = union.type, slots(union, np.int8)
    places = np.arange(len(union))
    if kind.mode == "dense":
        places = np.frombuffer(union.buffers()[2], np.int32, union.offset + len(union))
        places = places[union.offset :].astype(np.int64)
    members, first = [pa.nulls(0, pa.large_binary())], 0
    for number, code in enumerate(kind.type_codes):
        if (is_its := codes == code).any():
            if pa.types.is_nested((member := union.field(number)).type):
                raise pa.ArrowNotImplementedError("a union that holds lists or objects has no text")
            if pa.types.is_dictionary(member.type):
                member = member.dictionary_decode()
            members.append(texts(member).cast(pa.large_binary()))
            places, first = places + first * is_its, first + len(member)
    return pa.concat_arrays(members).take(from_integers(places))
