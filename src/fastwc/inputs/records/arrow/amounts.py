"""Arrow's numbers and times, for a step that reads them. They are not made text on the way."""

from __future__ import annotations

from typing import Any, NamedTuple

import pyarrow as pa

from fastwc.inputs.records.arrow import arrays
from fastwc.inputs.records.values.spellings import Spelling
from fastwc.inputs.records.values.zones import Zone

_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}


class Words(NamedTuple):
    """The arguments of `RecordScanner.fill_amounts`."""

    array: Any  # of doubles, or of counts of 64 bits
    places: int | None = None  # of the counts' unit
    zone: Zone | None = None  # if they are of its local time


def words(array: Any, spelling: Spelling) -> Words | None:
    """Return an array's values as they are stored, if they are of a spelling's kind."""
    kind, types = array.type, pa.types
    if spelling.kind == "number":
        if types.is_floating(kind):
            return Words(arrays.doubles(array))
        if types.is_integer(kind) and kind != pa.uint64():
            return Words(array if kind == pa.int64() else array.cast(pa.int64()), 0)
    if spelling.kind == "time" and types.is_timestamp(kind):
        return Words(array.view(pa.int64()), _PLACES[kind.unit], None if kind.tz else spelling.zone)
    if spelling.kind == "time" and types.is_date(kind):
        return Words(array.cast(pa.timestamp("s"), safe=False).view(pa.int64()), 0, spelling.zone)
    if spelling.kind in ("number", "duration") and types.is_duration(kind):
        return Words(array.view(pa.int64()), _PLACES[kind.unit])
    return None
