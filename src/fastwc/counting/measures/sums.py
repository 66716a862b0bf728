"""The totals of `--sum`: whole multiples of 10**-18, as in `_fastwc/records/decimals`."""

from __future__ import annotations

from fastwc.errors import InputError
from fastwc.inputs.records.values.numbers import DIGITS, PLACES

LIMIT = 10**DIGITS


def as_text(number: int) -> str:
    """Write a scaled number with no exponent and no trailing zeros."""
    whole, fraction = divmod(abs(number), 10**PLACES)
    digits = f"{whole}.{fraction:0{PLACES}}".rstrip("0").rstrip(".")
    return f"-{digits}" if number < 0 else digits


def overflow() -> InputError:
    return InputError(f"a total of `--sum` has over {DIGITS - PLACES} digits before the point")
