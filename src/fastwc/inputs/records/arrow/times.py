"""Arrow's dates and times as ISO 8601 text, and the offsets of their zones."""

from __future__ import annotations

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}  # of a second, in each unit
_DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_DAY, _LAST_DAY = -719_161, 2_932_895  # a day within the years 1 to 9999


def written(kind: Any, counts: Any) -> tuple[memoryview, memoryview]:
    """Return the offsets and the data of the texts of the integers that a type stores."""
    from _fastwc.values import texts

    if pa.types.is_date(kind):
        return texts.dates(counts if pa.types.is_date32(kind) else counts // (_DAY * 1000))
    places = PLACES[kind.unit]
    if pa.types.is_timestamp(kind):
        offsets = _offsets(kind.tz, counts // 10**places) if kind.tz else None
        return texts.timestamps(counts, places, offsets)
    return (texts.times if pa.types.is_time(kind) else texts.durations)(counts, places)


def _offsets(name: str, seconds: Any) -> Any:
    """Return a zone's offset at each instant. The zone is asked only once about each day."""
    if isinstance(zone := _zone(name), timezone):
        return np.full(len(seconds), zone.utcoffset(None).total_seconds(), np.int64)
    seconds = np.clip(seconds, _FIRST_DAY * _DAY, _LAST_DAY * _DAY - 1)
    days, places = np.unique(seconds // _DAY, return_inverse=True)
    known = np.array([_day(zone, day) for day in days.tolist()], np.int64).reshape(-1, 3)
    before, change, after = known[places].T
    return np.where(seconds < change, before, after)


@lru_cache(maxsize=1 << 15)
def _day(zone: tzinfo, day: int) -> tuple[int, int, int]:
    """Return the offset at a day's start, the second at which that changes, and the later one."""

    def offset(second: int) -> int:
        local = (_EPOCH + timedelta(seconds=second)).astimezone(zone)
        return int((local.utcoffset() or timedelta()).total_seconds())

    seconds = range(day * _DAY, (day + 1) * _DAY)
    before, after = offset(seconds[0]), offset(seconds[-1])
    same = 0 if before == after else bisect_left(seconds, True, key=lambda at: offset(at) == after)
    return before, seconds[same], after


def _zone(name: str) -> tzinfo:
    """A zone that this machine does not know gives the same instants in UTC."""
    from zoneinfo import ZoneInfo

    if name in ("UTC", "Etc/UTC"):
        return UTC
    if fixed := re.fullmatch(r"([+-])([01]\d|2[0-3]):?(\d\d)", name):
        offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3]))
        return timezone(-offset if fixed[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return UTC
