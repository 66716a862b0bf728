"""The order of `--sort token` and of groups: numbers, times, times of day, and then other text.

A value's *key* has KEY_BYTES, and keys sort as their values do:

class      three for each kind: negative, zero and positive
exponent   of its first digit, plus 2**31, in 4 bytes
digits     the first 38, in 16 bytes

The last two are big-endian, and inverted for a negative value.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.values import spellings
from fastwc.inputs.records.values.numbers import DIGITS
from fastwc.inputs.records.values.spellings import Clues, Form, Kind, Spelling
from fastwc.inputs.records.values.times import Epoch, Times

if TYPE_CHECKING:
    from _fastwc.values.order import Orderer

KINDS: tuple[Kind, ...] = ("number", "time", "time of day")
KEY_BYTES = 21


class Order(NamedTuple):
    """The first form that reads a text gives its value. Each comes with its place in KINDS."""

    forms: tuple[tuple[int, Form], ...]

    def key(self, text: bytes) -> bytes:
        """Return the key of a number or a time, and nothing for other text.

        >>> key = make_order(Clues()).key
        >>> sorted([b"10", b"elm", b"2025-03-01", b"9", b"-1"], key=lambda text: key(text) or text)
        [b'-1', b'9', b'10', b'2025-03-01', b'elm']
        """
        for kind, form in self.forms if re.search(rb"[0-9\xef]", text) else ():
            if (number := form.read(text)) is None:
                continue
            if not number:
                return bytes([3 * kind + 1]).ljust(KEY_BYTES, b"\0")
            digits = "".join(map(str, number.as_tuple().digits[:DIGITS])).ljust(DIGITS, "0")
            size = (number.adjusted() + (1 << 31)) % (1 << 32) << 128 | int(digits)
            if number < 0:
                size ^= (1 << 160) - 1
            return bytes([3 * kind + 2 * (number > 0)]) + size.to_bytes(KEY_BYTES - 1)
        return b""

    def native(self) -> Orderer:
        from _fastwc.values.order import Orderer

        kinds, forms = [kind for kind, _ in self.forms], [form for _, form in self.forms]
        literals = [form.literals if isinstance(form, Times) else b"" for form in forms]
        return Orderer(kinds, [form.native() for form in forms], literals)


def make_order(clues: Clues, own: Spelling | None = None) -> Order:
    """A column's `own` spelling comes first. Other values are read where that needs no clue."""
    clues = clues._replace(mark=clues.mark or ".")
    if own and own.kind == "time":
        clues = clues._replace(zone=own.zone)
    found = [*filter(None, [own]), *(spellings.without_values(kind, clues) for kind in KINDS)]
    forms = [(KINDS.index(each.kind), form) for each in found for form in each.forms]
    # Counts since 1970 are in order as the numbers that they are.
    return Order(tuple(dict.fromkeys(pair for pair in forms if not isinstance(pair[1], Epoch))))
