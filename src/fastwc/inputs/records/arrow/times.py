"""Arrow's dates and times as ISO 8601 text: what `isoformat` gives, for any year and unit."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, partial
from typing import Any

import pyarrow as pa

PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}  # of a second, in each unit
_PER_SECOND = {unit: 10**places for unit, places in PLACES.items()}
_DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_DAY, _LAST_DAY = -719_161, 2_932_895  # a day within the years 1 to 9999
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097  # The calendar repeats after these.
_UTC_NAMES = ("UTC", "Etc/UTC", "+00:00")


def formatter(kind: Any) -> Callable[[int], str]:
    """Make the function that gives the text of a value, from the integer that stores it."""
    if pa.types.is_date32(kind):
        return _date
    if pa.types.is_date64(kind):
        return lambda milliseconds: _date(milliseconds // (_DAY * 1000))
    per_second = _PER_SECOND[kind.unit]
    if pa.types.is_timestamp(kind):
        return partial(_timestamp, per_second, _zone(kind.tz) if kind.tz else None)
    return partial(_time if pa.types.is_time(kind) else _duration, per_second)


def cast_to_text(array: Any, counts: Any) -> Any:
    """Return the texts that `formatter` gives, by Arrow's casts, or None for unusual values."""
    from pyarrow import compute

    kind = array.type
    if pa.types.is_time(kind):
        moments = counts.cast(pa.int64()).view(pa.timestamp(kind.unit))
        texts = cast_to_text(moments, moments.view(pa.int64()))
        is_in_day = (
            texts is not None and compute.all(compute.starts_with(texts, "1970-01-01")).as_py()
        )
        return compute.binary_replace_slice(texts, 0, 11, "") if is_in_day else None
    if pa.types.is_timestamp(kind):
        per_day = _DAY * _PER_SECOND[kind.unit]
    elif pa.types.is_date32(kind):
        per_day = 1
    else:
        return None
    least, most = (end.as_py() or 0 for end in compute.min_max(counts).values())
    if not _FIRST_DAY <= least // per_day <= most // per_day <= _LAST_DAY:
        return None
    if pa.types.is_date32(kind):
        return array.cast(pa.string())
    if kind.tz not in (None, *_UTC_NAMES):
        return _local_texts(kind, counts)
    texts = counts.view(pa.timestamp(kind.unit)).cast(pa.string())
    texts = compute.binary_replace_slice(texts, 10, 11, "T")
    if kind.unit == "ms":
        texts = compute.binary_replace_slice(texts, 23, 23, "000")
    if kind.unit != "s":
        texts = compute.replace_substring_regex(texts, r"\.0+$|(\.\d{6})000$", r"\1")
    return compute.binary_replace_slice(texts, 99, 99, "+00:00") if kind.tz else texts


def _local_texts(kind: Any, counts: Any) -> Any:
    """The zone is asked for each day, and for each second only on a day when its clocks change."""
    import numpy as np
    from pyarrow import compute

    def as_array(numbers: Any, validity: Any = None) -> Any:
        return pa.Array.from_buffers(pa.int64(), len(numbers), [validity, pa.py_buffer(numbers)])

    @cache
    def offset(second: int) -> timedelta:
        return (_EPOCH + timedelta(seconds=second)).astimezone(zone).utcoffset() or timedelta()

    zone, per_second, validity = _zone(kind.tz), _PER_SECOND[kind.unit], counts.is_valid()
    filled = compute.if_else(validity, counts, as_array(np.zeros(len(counts), np.int64)))
    stored = np.frombuffer(filled.buffers()[1], np.int64)[filled.offset :][: len(counts)]
    if kind.unit == "ns" and np.any(abs(stored) > 2**63 - _DAY * per_second):
        return None
    seconds = stored // per_second
    starts = seconds - seconds % _DAY
    days = np.unique(starts).tolist()
    changing = [day for day in days if offset(day) != offset(day + _DAY - 1)]
    asked, places = np.unique(
        np.where(np.isin(starts, changing), seconds, starts), return_inverse=True
    )
    offsets = [offset(second) for second in asked.tolist()]
    shifts = np.array([each // timedelta(seconds=1) for each in offsets], np.int64)
    local = as_array(stored + shifts[places] * per_second, validity.buffers()[1])
    if (texts := cast_to_text(local.view(pa.timestamp(kind.unit)), local)) is None:
        return None
    ends = [
        datetime.min.replace(tzinfo=timezone(each)).isoformat()[19:].encode() for each in offsets
    ]
    bounds = np.cumsum([0, *map(len, ends)]).astype(np.int32)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(b"".join(ends))]
    suffixes = pa.Array.from_buffers(pa.string(), len(ends), buffers).take(as_array(places))
    nothing = compute.binary_replace_slice(suffixes, 0, 99, "")
    return compute.binary_join_element_wise(texts, suffixes, nothing)


def _date(days: int) -> str:
    cycles, day = divmod(days, _CYCLE_DAYS)
    similar = date(1970, 1, 1) + timedelta(day)
    year = similar.year + cycles * _CYCLE_YEARS
    return f"{'-' if year < 0 else ''}{abs(year):04}-{similar.month:02}-{similar.day:02}"


def _time(per_second: int, count: int) -> str:
    seconds = count // per_second
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return clock + _fraction(per_second, count)


def _duration(per_second: int, count: int) -> str:
    seconds = f"{abs(count) // per_second}{_fraction(per_second, abs(count))}"
    return f"{'-' if count < 0 else ''}PT{seconds}S"


def _fraction(per_second: int, count: int) -> str:
    nanoseconds = count % per_second * (10**9 // per_second)
    return f".{nanoseconds:09}".removesuffix("000") if nanoseconds else ""


def _timestamp(per_second: int, zone: tzinfo | None, count: int) -> str:
    offset_text = ""
    if zone:
        seconds = min(max(count // per_second, _FIRST_DAY * _DAY), _LAST_DAY * _DAY)
        local = (_EPOCH + timedelta(seconds=seconds)).astimezone(zone)
        count += int((local.utcoffset() or timedelta()).total_seconds()) * per_second
        offset_text = local.isoformat()[len("1970-01-01T00:00:00") :]
    days, time = divmod(count, _DAY * per_second)
    return f"{_date(days)}T{_time(per_second, time)}{offset_text}"


def _zone(name: str) -> tzinfo:
    """A zone that this machine does not know gives the same instants in UTC."""
    from zoneinfo import ZoneInfo

    if fixed := re.fullmatch(r"([+-])([01]\d|2[0-3]):?(\d\d)", name):
        offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3]))
        return timezone(-offset if fixed[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return UTC
