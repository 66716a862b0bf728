"""Time zones: how far ahead of UTC a time is that has no offset of its own."""

from __future__ import annotations

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import Any, TypeAlias

from fastwc.errors import UsageError

Zone: TypeAlias = int | str  # an offset in seconds, or a name in the tz database

DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_FIRST, _LAST = -719_162 * DAY, 2_932_897 * DAY - 1  # the seconds of the years 1 to 9999


def parse(given: Any) -> Zone:
    """Check `--time-zone`.

    >>> parse("-03:30"), parse("utc"), parse("Europe/Paris")
    (-12600, 0, 'Europe/Paris')
    """
    name = str(given)
    if name.upper() in ("UTC", "GMT", "Z"):
        return 0
    if fixed := re.fullmatch(r"(?a)(?:UTC)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?", name):
        return int(f"{fixed[1]}1") * (int(fixed[2]) * 3600 + int(fixed[3] or 0) * 60)
    try:
        offset_at(name, 0)
    except (LookupError, ValueError, OSError):
        raise UsageError(
            f"`--time-zone` takes a name such as Europe/Paris, or an offset such as +01:00; "
            f"this machine knows no {name!r}"
        ) from None
    return name


def offset_at(zone: Zone, seconds: int, is_utc: bool = False) -> int:
    """Return the offset at some seconds since 1970, of local time or of UTC.

    A local time that the clocks repeat or skip has the offset from before the change.
    """
    if isinstance(zone, int):
        return zone
    from zoneinfo import ZoneInfo

    margin = DAY if is_utc else 0  # The local time must be within the calendar too.
    time = _EPOCH + timedelta(seconds=min(max(seconds, _FIRST + margin), _LAST - margin))
    local = time.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)) if is_utc else time
    return int((ZoneInfo(zone).utcoffset(local) or timedelta()).total_seconds())


@cache
def transitions(zone: str, start: int, end: int, is_utc: bool = False) -> list[tuple[int, int]]:
    """Divide a span of time by its offsets. Return the end of each piece, and its offset.

    `zoneinfo` does not list its transitions, so this looks at each day: none has had two.
    """
    offset_of = partial(offset_at, zone, is_utc=is_utc)
    pieces, offset = [], offset_of(start)
    for day in range(start, end, DAY):
        seconds = range(day, min(day + DAY, end) + 1)
        if (later := offset_of(seconds[-1])) != offset:
            changed = bisect_left(seconds, True, key=lambda at: offset_of(at) == later)
            pieces.append((seconds[changed], offset))
            offset = later
    return [*pieces, (end, offset)]
