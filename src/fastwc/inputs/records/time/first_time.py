"""The first time in a plain line. `_fastwc/values/first_time.pyx` is the native twin.

This step only finds text that has the shape of a time. The next one reads it.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple

if TYPE_CHECKING:
    from _fastwc.values.first_time import TimeFinder

# The first shape that fits at the start of a word wins. No digit may follow it.
_SHAPES = (
    *("9999/98/98C", "9999-99-99", "98/M/9999C", "98/98/9999C", "98 M 9999C"),
    *("W M 98C 9999", "M 98, 9999C", "M 98C", "^9999999999E"),
)
_MONTHS, _WEEKDAYS = "JanFebMarAprMayJunJulAugSepOctNovDec", "MonTueWedThuFriSatSun"
_CODES = {
    "9": r"\d",
    "8": r"\d?+",
    "/": "[-/.]",
    " ": " ++",
    ",": ",?+",
    "M": f"(?:{'|'.join(re.findall('...', _MONTHS))})",
    "W": f"(?:{'|'.join(re.findall('...', _WEEKDAYS))})",
    "C": r"(?:[T:_]|,?+ ++)\d\d?+:\d\d(?::\d\d(?:[.,]\d++)?+)?+(?: ?+[AP]M\b)?+"
    r"(?: ?+(?:(?:Z|UTC|GMT)\b|[+-]\d\d:?+\d\d\b))?+",
    "^": r"(?:\A|(?<=\A\[))",  # A long number is a time only where a log would put one.
    "E": r"(?:\d{3})*+(?:\.\d++)?+",
}


class FirstTime(NamedTuple):
    """
    >>> FirstTime().apply(b"10.0.0.1 - - [01/May/2024:10:00:00 +0200] GET /2024-05-02")
    b'01/May/2024:10:00:00 +0200'
    """

    def apply(self, text: bytes) -> bytes:
        """Return the time's own text, or nothing."""
        found = _pattern().search(text)
        return found[0] if found else b""

    def native(self) -> TimeFinder:
        from _fastwc.values.first_time import TimeFinder

        return TimeFinder([*map(str.encode, _SHAPES)], _MONTHS.encode(), _WEEKDAYS.encode())


@cache
def _pattern() -> re.Pattern[bytes]:
    shapes = ("".join(_CODES.get(code, code) for code in shape) for shape in _SHAPES)
    return re.compile(rf"\b(?:{'|'.join(shapes)})(?!\d)".encode())
