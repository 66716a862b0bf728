"""The numbers of `--sum`, as whole multiples of 10**-18, like those of `_ext/records/decimals`."""

from __future__ import annotations

from fastwc.errors import InputError
from fastwc.inputs.records import decimals
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import decode

PLACES, DIGITS = 18, 38
LIMIT = 10**DIGITS
_WHOLE_DIGITS = DIGITS - PLACES
_MOST_SHOWN = 40


def scaled(text: bytes) -> int | None:
    """Return what a value adds, or None if it is invalid.

    >>> scaled(b"0.5"), scaled(b"-"), scaled(b"25e-19"), scaled(b"250ms")
    (500000000000000000, 0, 2, None)
    """
    if text.strip(b" ") in (b"", b"-"):
        return 0
    if (number := decimals.parse(text)) is None:
        return None
    if not number or number.adjusted() < -PLACES - 1:
        return 0
    if number.adjusted() >= _WHOLE_DIGITS:
        return None
    numerator, denominator = number.as_integer_ratio()
    whole, rest = divmod(numerator * 10**PLACES, denominator)
    whole += 2 * rest + whole % 2 > denominator  # half to even
    return whole if abs(whole) < LIMIT else None


def as_text(number: int) -> str:
    """Write a scaled number with no exponent and no trailing zeros."""
    whole, fraction = divmod(abs(number), 10**PLACES)
    digits = f"{whole}.{fraction:0{PLACES}}".rstrip("0").rstrip(".")
    return f"-{digits}" if number < 0 else digits


def why_invalid(selector: Selector, text: bytes) -> str:
    shown = decode(text[:_MOST_SHOWN]) + ("..." if len(text) > _MOST_SHOWN else "")
    if decimals.parse(text) is None:
        return f"--sum {selector.text!r}: '{shown}' is not a number"
    return f"--sum {selector.text!r}: '{shown}' has over {_WHOLE_DIGITS} digits before the point"


def overflow() -> InputError:
    return InputError(f"a total of --sum has over {_WHOLE_DIGITS} digits before the point")
