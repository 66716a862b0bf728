"""Which texts are absent, numbers or durations."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING
from unicodedata import category

from fastwc.base.tuples import NamedTuple
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from _fastwc.values.form import Form

PLACES, DIGITS = 18, 38  # of a sum, and of the native numbers
POINT, COMMA = ".", ","

_ABSENT = {b"", b"-", b"na", b"n/a", b"#n/a", b"nan", b"null", b"none", b"\\n"}
# Full-width digits and signs, the minus sign, and the spaces and the apostrophe of typesetters.
_TO_ASCII = str.maketrans("０１２３４５６７８９＋，－．−\xa0\u2009\u202f’", "0123456789+,-.-   '")
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_AROUND_DIGITS = re.compile(r"[+-]? *([^0-9+.,-]*?) *[+-]?[.,]?[0-9][0-9.,' ]*?( *)([^0-9 ]*)")
_CURRENCY_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "SEK", "NOK")

_SECOND = 10**9
_NANOSECONDS = {
    b"ns": 1,
    b"us": 10**3,
    "µs".encode(): 10**3,
    "μs".encode(): 10**3,
    b"ms": 10**6,
    b"sec": _SECOND,
    b"s": _SECOND,
    b"min": 60 * _SECOND,
    b"m": 60 * _SECOND,
    b"h": 3600 * _SECOND,
    b"d": 86_400 * _SECOND,
}
_PART = re.compile(rb"(\d{1,19}+)(?:\.(\d++))?+( ?+)(%b) ?+" % b"|".join(_NANOSECONDS))
_LONGEST = 10**37


def is_absent(text: bytes) -> bool:
    """Whether a text stands for no value, in a place that needs a number or a time."""
    return text.strip(b" ").lower() in _ABSENT


def exactly(scaled: int) -> Decimal:
    """Return a count of 10**-18. Dividing would round it to the precision of the context."""
    return Decimal(f"{scaled}e-{PLACES}")


def scaled(number: Decimal) -> int | None:
    """Round to a count of 10**-18, half to even. Return None if that has too many digits.

    >>> scaled(Decimal("0.5")), scaled(Decimal("25e-19")), scaled(Decimal("1e20"))
    (500000000000000000, 2, None)
    """
    if not number or number.adjusted() < -PLACES - 1:
        return 0
    if number.is_infinite() or number.adjusted() >= DIGITS - PLACES:
        return None
    numerator, denominator = number.as_integer_ratio()
    whole, rest = divmod(numerator * 10**PLACES, denominator)
    whole += 2 * rest + whole % 2 > denominator
    return whole if abs(whole) < 10**DIGITS else None


class Numbers(NamedTuple):
    """Decimal numbers. While the mark is unsettled it is a point, but `1.200` is not read.

    >>> Numbers(COMMA, after="€").read("-1.200,5 €".encode()), Numbers(POINT).read(b"1,5")
    (Decimal('-1200.5'), None)
    """

    mark: str = POINT
    before: str = ""  # a currency
    after: str = ""  # a currency or a unit

    def read(self, text: bytes) -> Decimal | None:
        if not (match := _pattern(self).fullmatch(decode(text).translate(_TO_ASCII))):
            return None
        sign, digits = match["sign"] + match["inner_sign"], match["digits"]
        if len(sign) > 1 or (not self.mark and _TWO_READINGS.fullmatch(digits.replace(",", "."))):
            return None
        bare = re.sub("[. ']" if self.mark == COMMA else "[, ']", "", digits)
        return Decimal(sign + bare.replace(",", "."))

    def native(self) -> Form:
        from _fastwc.values import numbers

        return numbers.Numbers(encode(self.mark), encode(self.before), encode(self.after))


@cache
def _pattern(form: Numbers) -> re.Pattern[str]:
    mark, other = (",", ".") if form.mark == COMMA else (r"\.", ",")
    thousands = rf"[1-9]\d{{0,2}}(?P<separator>[{other} '])\d{{3}}(?:(?P=separator)\d{{3}})*"
    lakhs = r"(?!)" if form.mark == COMMA else r"[1-9]\d?(?:,\d\d)+,\d{3}"
    grouped = rf"(?:{thousands}|{lakhs})(?:{mark}\d*)?"
    plain = rf"(?:\d++(?:{mark}\d*+)?|{mark}\d++)(?:[eE][+-]?\d{{1,9}})?"
    before = f"{re.escape(form.before)} *+" if form.before else ""
    return re.compile(
        rf" *+(?P<sign>[+-]?+){before}(?P<inner_sign>[+-]?+)(?P<digits>{plain}|{grouped})"
        rf" *+{re.escape(form.after)} *+",
        re.ASCII,
    )


def is_currency(text: str) -> bool:
    """Whether a text is such as `$`, `R$` or `EUR`."""
    is_sign = bool(re.fullmatch("[A-Z]{0,3}.", text)) and category(text[-1]) == "Sc"
    return is_sign or text in _CURRENCY_CODES


def unit_of(text: bytes) -> tuple[str, str] | None:
    """If a text may be a number with a currency or a unit, return what is before it and after it.

    >>> [unit_of(text) for text in (b"-$5", b"1,5 kg", b"5", b"v2", b"5ms")]
    [('$', ''), ('', 'kg'), None, None, None]
    """
    if len(text) > 100:
        return None
    if not (match := _AROUND_DIGITS.fullmatch(decode(text).translate(_TO_ASCII).strip(" "))):
        return None
    before, space, after = match.groups()
    if before:
        return (before, "") if is_currency(before) and not after else None
    is_unit = is_currency(after) or re.fullmatch(
        r"[%‰]|°[CF]?|[^\W\d_]{1,8}(?:/[a-z]{1,3})?", after
    )
    is_duration = Durations().read(encode(f"1{space}{after}")) is not None
    return (
        ("", after) if is_unit and not is_duration and after.lower() not in ("am", "pm") else None
    )


def number_forms(text: bytes) -> list[Numbers]:
    """Return the forms that a lone text may be in: with its own unit, and with either mark."""
    return [Numbers(mark, *unit_of(text) or ()) for mark in (POINT, COMMA)]


def is_number(text: bytes) -> bool:
    return any(form.read(text) is not None for form in number_forms(text))


class Durations(NamedTuple):
    """Durations as Go writes them, or ISO 8601's after `PT`. Each part keeps 18 places.

    >>> [float(Durations().read(text)) for text in (b"2m30s", b"250 ms", b"-PT1.5S")]
    [150.0, 0.25, -1.5]
    """

    def read(self, text: bytes) -> Decimal | None:
        text = text.strip(b" ")
        if text == b"0":
            return Decimal(0)
        sign, at, total = -1 if text[:1] == b"-" else 1, int(text[:1] in (b"+", b"-")), 0
        if text.startswith(b"PT", at):
            text, at = text.lower(), at + 2
        while part := _PART.match(text, at):
            whole, fraction, space, unit = part.groups(b"")
            if space and unit == b"m":  # `5 m` means metres, not minutes.
                return None
            total += (
                int(whole + fraction[:PLACES].ljust(PLACES, b"0")) * _NANOSECONDS[unit] // _SECOND
            )
            if (at := part.end()) == len(text):
                return exactly(sign * total) if total < _LONGEST else None
        return None

    def native(self) -> Form:
        from _fastwc.values import numbers

        return numbers.Durations([*_NANOSECONDS.items()])
