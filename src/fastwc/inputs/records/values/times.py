"""Which texts are times. A format has the codes of `strptime`, in English, and four of its own.

%~   a time of day or none, to any precision, with AM or PM and an offset or without
%^   the same, whose offset may also be one of the American names of RFC 2822
%.   a fraction of a second, or none
%?   an offset, or none
"""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.inputs.records.values import zones
from fastwc.inputs.records.values.numbers import PLACES, exactly
from fastwc.inputs.records.values.zones import DAY, Zone
from fastwc.tokens.text import encode

if TYPE_CHECKING:
    from _fastwc.values.form import Form

_MONTHS = b"january february march april may june july august september october november december"
_WEEKDAYS = b"monday tuesday wednesday thursday friday saturday sunday"
_AMERICAN = {b"e": -5, b"c": -6, b"m": -7, b"p": -8}
_AROUND = b' []"'  # A field of a log's line has some of these at its ends.
_EPOCH = date(1970, 1, 1)

_SHORTHANDS = {
    "F": "%Y-%m-%d",
    "D": "%m/%d/%y",
    "x": "%m/%d/%y",
    "c": "%a %b %d %H:%M:%S %Y",
    "T": "%H:%M:%S",
    "X": "%H:%M:%S",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "e": "%d",
    "k": "%H",
    "l": "%I",
    "B": "%b",
    "h": "%b",
    "A": "%a",
    ":z": "%z",
}


def _names(names: bytes) -> str:
    return "|".join(f"{name[:3]}(?:{name[3:]})?+" for name in names.decode().split())


_OFFSET = r"(?:UTC?+|GMT)?+[+-](?:[01]\d|2[0-3])(?::?+[0-5]\d(?::[0-5]\d)?+)?+|Z|UTC?+|GMT"
_CODES = {
    "Y": r"\d{4}",
    "G": r"\d{4}",
    "y": r"\d\d",
    "f": r"\d++",
    "u": "[1-7]",
    "w": "[0-6]",
    "m": r"1[0-2]|0\d|\d",
    "d": r"3[01]|[0-2]\d|\d",
    "j": r"\d{1,3}+",
    "H": r"2[0-3]|[01]\d|\d",
    "I": r"1[0-2]|0\d|\d",
    "M": r"[0-5]\d|\d",
    "S": r"60|[0-5]\d|\d",
    **dict.fromkeys("UWV", r"5[0-3]|[0-4]\d|\d"),
    "b": _names(_MONTHS),
    "a": _names(_WEEKDAYS),
    "p": "[AP]M",
    "z": _OFFSET,
    "Z": "[A-Z]++",
}
_FRACTION = r"(?:[.,](?P<f>\d++))?+"
_CLOCK = (
    r"(?:(?:[T:_]|,?+ ++)(?P<H>\d\d?+)(?::(?P<M>[0-5]\d)(?::(?P<S>[0-5]\d|60)"
    + _FRACTION
    + ")?+)?+"
    r"(?: *+(?P<p>[AP]M))?+(?: *+(?P<z>(?>%s))(?: [A-Z]{3,5}+| \([^)]*+\))?+)?+)?+"
)
_OWN_CODES = {
    "~": _CLOCK % _OFFSET,
    "^": _CLOCK % f"{_OFFSET}|[ECMP][SD]T",
    ".": _FRACTION,
    "?": f"(?P<z>(?>{_OFFSET}))?+",
    "%": "%",
}


def parse_format(given: Any) -> str:
    """Check `--time-format`, and spell out its shorthands. A date alone may have a time of day.

    >>> parse_format("%F %-I%p")
    '%Y-%m-%d %I%p'
    """
    if given == "%s":
        return "%s"
    text = re.sub("%-?(:z|.)", lambda code: _SHORTHANDS.get(code[1], f"%{code[1]}"), str(given))
    codes = [code for code in re.findall("(?s)%(.?)", text) if code != "%"]
    for code in codes:
        if code not in _CODES or codes.count(code) > 1:
            fault = "comes twice" if code in _CODES else "is no code that can stand there"
            raise UsageError(f"`--time-format` {given!r}: %{code} {fault}")
    has = set(codes).intersection
    if not codes:
        raise UsageError(f"`--time-format` takes strptime's codes, such as %d/%m/%Y, not {given!r}")
    if any(len(has(same)) > 1 for same in ("YyG", "mb", "HI", "auw", "UWV")):
        raise UsageError(f"`--time-format` {given!r}: two codes stand for the same part of a time")
    if has("p") and has("H"):
        raise UsageError(f"`--time-format` {given!r}: %p goes with %I, not with %H")
    if (has("UWV") and not has("auw")) or len(has("GV")) == 1 or (has("UWj") and not has("Yy")):
        raise UsageError(f"`--time-format` {given!r}: needs a year and a day, and %G goes with %V")
    is_date_alone = has("dj") and not has("HIMSfpzZ")
    return text.rstrip(_AROUND.decode()) + "%~" if is_date_alone else text


class Times(NamedTuple):
    """Times in one format.

    >>> int(Times("%d/%b/%Y%~").read(b"[02/Jan/1970:01:00:05 +0100]"))
    86405
    """

    format: str
    zone: Zone = 0
    # Where the format has no year, the days from `turn` on are in `year`, and others in the next.
    year: int = 1970
    turn: tuple[int, int] = (1, 1)
    is_unsettled: bool = False  # whether the day and the month may change places, so must be equal
    size: int = 0  # if not 0, that of every text: parts with nothing between them need all digits

    @property
    def has_year(self) -> bool:
        return bool(re.search("%[YyG]", self.format))

    @property
    def has_date(self) -> bool:
        return bool(re.search("%[YyGmbd]", self.format))

    def read(self, text: bytes) -> Decimal | None:
        if not (parts := self._parts(text)):
            return None
        try:
            local = (self._date(parts) - _EPOCH).days * DAY + _seconds_of_day(parts)
        except (ValueError, OverflowError):
            return None
        if (offset := _offset(parts)) is None:
            if "Z" in parts and isinstance(self.zone, int):  # Only a zone's rules explain `CET`.
                return None
            offset = zones.offset_at(self.zone, local)
        fraction = int(parts.get("f", b"")[:PLACES].ljust(PLACES, b"0"))
        return exactly((local - offset) * 10**PLACES + fraction)

    def offset_in(self, text: bytes) -> int | None:
        """Return the offset that a time is written with, if any."""
        return _offset(self._parts(text))

    def native(self) -> Form:
        from _fastwc.values import times

        format = re.sub(b" +", b" ", encode(self.format).strip(_AROUND))
        rule = self.year, *self.turn, self.is_unsettled, self.size
        return times.Times(format, native_zone(self.zone), _MONTHS, _WEEKDAYS, *rule)

    @property
    def literals(self) -> bytes:
        """The bytes that every time of this format has, though a letter may be in either case."""
        return re.sub(rb"(?s)%.?", b"", encode(self.format).strip(_AROUND))

    def _parts(self, text: bytes) -> dict[str, bytes]:
        if self.size and len(text.strip(_AROUND)) != self.size:
            return {}
        match = _pattern(self.format).fullmatch(text.strip(_AROUND))
        parts = match.groupdict() if match else {}
        return {code: part.lower() for code, part in parts.items() if part}

    def _date(self, parts: dict[str, bytes]) -> date:
        month = _place(parts["b"], _MONTHS) + 1 if "b" in parts else int(parts.get("m", 1))
        day = int(parts.get("d", 1))
        if self.is_unsettled and day != month:
            raise ValueError("the day may be the month")
        year = self.year + ((month, day) < self.turn)
        if "y" in parts:
            year = 1969 + (int(parts["y"]) - 69) % 100
        found = date(int(parts.get("Y", parts.get("G", year))), month, day)
        new_year = date(found.year, 1, 1)
        if "j" in parts:
            found = new_year + timedelta(int(parts["j"]) - 1)
            if found.year != new_year.year:
                raise ValueError("the year has no such day")
        elif week := next((code for code in "VUW" if code in parts), None):
            number = int(parts.get("u", parts.get("w", 0)))
            weekday = _place(parts["a"], _WEEKDAYS) if "a" in parts else (number - 1) % 7
            if week == "V":
                return date.fromisocalendar(found.year, int(parts[week]), weekday + 1)
            first = 6 if week == "U" else 0  # The year's first such weekday starts week 1.
            days = (first - new_year.weekday()) % 7 + (weekday - first) % 7
            found = new_year + timedelta(days + 7 * (int(parts[week]) - 1))
        return found


class Epoch(NamedTuple):
    """Counts since 1970. Their size tells their unit, so they lie between 1979 and 2286, or are 0.

    >>> float(Epoch(3).read(b"1735689600250")), Epoch(3).read(b"1735689600")
    (1735689600.25, None)
    """

    places: int  # 0 for seconds, 3 for milliseconds, and so on
    is_declared: bool = False  # whether the user has named the unit, so that any size will do

    def read(self, text: bytes) -> Decimal | None:
        match = re.fullmatch(rb"(-?)(\d{1,19})(?:\.(\d+))?", text.strip(_AROUND))
        if not match:
            return None
        sign, whole, fraction = match.groups(b"")
        kept = PLACES - self.places
        scaled = int(sign + whole + fraction[:kept].ljust(kept, b"0"))
        is_likely = not scaled or 3 * 10 ** (PLACES + 8) <= scaled < 10 ** (PLACES + 10)
        return exactly(scaled) if is_likely or self.is_declared else None

    def native(self) -> Form:
        from _fastwc.values import times

        return times.Epoch(*self)


def native_zone(zone: Zone) -> Any:
    from _fastwc.values.zones import Offsets

    return Offsets(zone if isinstance(zone, int) else partial(zones.transitions, zone))


@cache
def _pattern(format: str) -> re.Pattern[bytes]:
    def translated(piece: re.Match[str]) -> str:
        if not (code := piece[1]):
            return " ++" if piece[0][0] == " " else re.escape(piece[0])
        return _OWN_CODES.get(code) or f"(?P<{code}>(?>{_CODES[code]}))"

    pattern = re.sub("(?s)%(.)| +|.", translated, format.strip(_AROUND.decode()))
    return re.compile(encode(pattern), re.IGNORECASE)


def _place(name: bytes, names: bytes) -> int:
    return [whole[:3] for whole in names.split()].index(name[:3])


def _seconds_of_day(parts: dict[str, bytes]) -> int:
    hour = int(parts.get("I", parts.get("H", 0)))
    if "I" in parts or "p" in parts:
        if not 1 <= hour <= 12:
            raise ValueError("the hour is not on a clock's face")
        hour = hour % 12 + 12 * (parts.get("p") == b"pm")
    if hour > 23:
        raise ValueError("the day has no such hour")
    return hour * 3600 + int(parts.get("M", 0)) * 60 + int(parts.get("S", 0))


def _offset(parts: dict[str, bytes]) -> int | None:
    if (text := parts.get("z")) is None:
        return 0 if parts.get("Z") in (b"z", b"ut", b"utc", b"gmt") else None
    if text[:1] in _AMERICAN:
        return (_AMERICAN[text[:1]] + (text[1:2] == b"d")) * 3600
    numbers = map(int, re.findall(rb"\d\d", text))
    seconds = sum(number * unit for number, unit in zip(numbers, (3600, 60, 1), strict=False))
    return -seconds if b"-" in text else seconds
