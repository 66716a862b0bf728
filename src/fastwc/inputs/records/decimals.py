"""Which texts are numbers. `_ext/records/decimals.pyx` reads the same ones."""

from __future__ import annotations

import re
from decimal import Decimal

_NUMBER = re.compile(rb" *+([+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d{1,9})?) *")


def parse(text: bytes) -> Decimal | None:
    """Return a text's exact value, or None if it is no decimal number.

    >>> parse(b"010"), parse(b" +1e3"), parse(b"1,5"), parse(b"NaN")
    (Decimal('10'), Decimal('1E+3'), None, None)
    """
    match = _NUMBER.fullmatch(text)
    return Decimal(match[1].decode()) if match else None
