"""`--per`: a time to the start of its span. `_fastwc/values/buckets.pyx` is the native twin."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from functools import partial
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.inputs.records.values import zones
from fastwc.inputs.records.values.times import native_zone
from fastwc.inputs.records.values.types import Amount, Misfit
from fastwc.inputs.records.values.zones import DAY, Zone

if TYPE_CHECKING:
    from _fastwc.values.buckets import Bucketer

MOST_SPANS = 1_000_000

_HOUR, _WEEK, _FIRST_MONDAY = 3600, 7 * DAY, 4 * DAY
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": _HOUR, "d": DAY, "w": _WEEK}
_MONTHS = {"mo": 1, "y": 12}
_EPOCH, _LONGEST = datetime(1970, 1, 1), timedelta(weeks=999_999)
# A time has a span if that starts within the years that ISO 8601 writes with four digits.
_EARLIEST, _LATEST = -719_162 * DAY + 2 * DAY, 2_932_897 * DAY - 2 * DAY


class Bucket(NamedTuple):
    """Spans are of local time. They are counted from 1970, and weeks from a Monday.

    >>> Bucket(seconds=300, zone=3600).apply(Amount(b"", 1000))
    b'1970-01-01T01:15:00+01:00'
    """

    seconds: int = 0
    months: int = 0  # in the place of seconds
    zone: Zone = 0

    def apply(self, text: bytes) -> bytes:
        if not isinstance(text, Amount):
            return text
        instant = math.floor(text.number)
        start = self.start_of(instant) if _EARLIEST <= instant < _LATEST else None
        return Misfit(text) if start is None else self._label(start)

    def native(self) -> Bucketer:
        from _fastwc.values.buckets import Bucketer
        from _fastwc.values.zones import Offsets

        zone = self.zone
        changes = zone if isinstance(zone, int) else partial(zones.transitions, zone, is_utc=True)
        grid = self.seconds, self._origin, self.months, _EARLIEST, _LATEST
        return Bucketer(*grid, Offsets(changes), native_zone(zone))

    def start_of(self, instant: int) -> int | None:
        """An hour that the clocks repeat is two spans, and a day that has it is one."""
        offset = zones.offset_at(self.zone, instant, is_utc=True)
        local = instant + offset
        if self.months:
            time = _EPOCH + timedelta(seconds=local)
            month = (time.year - 1970) * 12 + time.month - 1
            years, month = divmod(month - month % self.months, 12)
            start = (date(max(1970 + years, 1), month + 1, 1) - _EPOCH.date()).days * DAY
        else:
            start = local - (local - self._origin) % self.seconds
        if self.months or self.seconds > _HOUR:
            offset = zones.offset_at(self.zone, start)
        return start - offset if start >= _EARLIEST else None

    def check_range(self, first: str, last: str) -> None:
        """Refuse to give a row to each of too many spans, from one start to another."""
        length = self.seconds or self.months * 28 * DAY
        if (_instant(last) - _instant(first)) // length >= MOST_SPANS:
            raise UsageError(
                f"`--per` would give more than {MOST_SPANS:,} spans from {first} to {last}; "
                "give a longer one, or `--since` and `--until`"
            )

    def between(self, first: str, last: str) -> Iterator[str]:
        """Yield the start of each span after one, and before another."""
        start, end = _instant(first), _instant(last)
        # A day may have 23 hours, and a month 28 days.
        step = self.seconds if 0 < self.seconds <= _HOUR else _HOUR if self.seconds else DAY
        least = max((self.seconds or self.months * 28 * DAY) - _HOUR, step)
        at = start + least
        while (following := self.start_of(at)) is not None and following < end:
            if following > start:
                yield self._label(start := following).decode()
            at = max(at + step, start + least)

    @property
    def _origin(self) -> int:
        return _FIRST_MONDAY if self.seconds % _WEEK == 0 else 0

    def _label(self, instant: int) -> bytes:
        offset = timedelta(seconds=zones.offset_at(self.zone, instant, is_utc=True))
        local = _EPOCH + timedelta(seconds=instant) + offset
        return local.replace(tzinfo=timezone(offset)).isoformat().encode()


class Second(Bucket):
    """The step of `--last`. Its zone stays UTC, so its texts are in the order of their times."""

    __slots__ = ()


def parse(given: Any, option: str = "per") -> Bucket:
    """Read a span, such as `30s`, `5m`, `1h`, `1d`, `1w` or `1mo`, or take a `timedelta`."""
    if isinstance(given, timedelta) and timedelta() < given <= _LONGEST and not given.microseconds:
        return Bucket(given // timedelta(seconds=1))
    match = re.fullmatch(r"(?a)([1-9]\d{0,5})? ?([a-z]+)", str(given))
    count, unit = (int(match[1] or 1), match[2]) if match else (0, "")
    if unit not in _SECONDS and unit not in _MONTHS:
        raise UsageError(
            f"`--{option}` takes a span such as 30s, 5m, 1h, 1d, 1w or 1mo, not {given!r}"
        )
    return Bucket(count * _SECONDS.get(unit, 0), count * _MONTHS.get(unit, 0))


def _instant(label: str) -> int:
    return int(datetime.fromisoformat(label).timestamp())
