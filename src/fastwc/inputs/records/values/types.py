"""The values of records, as Python objects.

None     absent
bytes    text
Number   text that JSON or a column's type says is a number
Amount   text that a step has read as a number or a time
Misfit   text that a step could not read, and that makes its record invalid
list     of those; a null is an empty one until the batch is selected
dict     an object, which has no text; only its first key is kept, for the message
"""

import re
from typing import TYPE_CHECKING, Self, TypeAlias

from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from decimal import Decimal

Value: TypeAlias = bytes | list[bytes] | dict[bytes, None] | None
Row: TypeAlias = list[Value]

_HALF_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # lone surrogates, but not stray bytes


class Number(bytes):
    __slots__ = ()


class Amount(bytes):
    number: "Decimal"

    def __new__(cls, text: bytes, number: "Decimal") -> Self:
        amount = super().__new__(cls, text)
        amount.number = number
        return amount


class Misfit(bytes):
    __slots__ = ()


def elements(value: Value) -> list[bytes]:
    """Return what a value gives: nothing if it is absent, a list's items, or else itself."""
    if isinstance(value, bytes):
        return [value]
    return value if isinstance(value, list) else []


def text_bytes(text: str) -> bytes:
    """Encode any `str`. Half a surrogate pair, as in a cut-off tweet, becomes three stray bytes."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text_bytes(
            _HALF_PAIR.sub(lambda half: decode(half[0].encode("utf-8", "surrogatepass")), text)
        )
