"""What a condition means beside one file's column. `_fastwc/records/comparison.pyx` is its twin."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.values.types import Amount, Misfit, Value, elements
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from decimal import Decimal

    from fastwc.inputs.records.values.reading import Reading

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Comparison(NamedTuple):
    """An element passes if it compares so with any of the operands."""

    operator: str
    texts: tuple[bytes, ...]
    numbers: tuple[Decimal, ...] = ()
    reading: Reading | None = None  # the step that has made the column's amounts
    pattern: re.Pattern[str] | None = None

    def passes(self, value: Value) -> bool:
        """A list passes if any item does; `!=` and `!~` pass just what `=` and `~` do not.

        An object or a misfit passes, to be refused if no other condition drops its record.
        """
        given = elements(value)
        if isinstance(value, dict) or any(isinstance(text, Misfit) for text in given):
            return True
        return any(map(self.holds, given)) != self.operator.startswith("!")

    def holds(self, text: bytes) -> bool:
        if self.pattern:
            return self.pattern.search(decode(text)) is not None
        compare = _COMPARISONS[self.operator.removeprefix("!")]
        if isinstance(text, Amount) and any(compare(text.number, n) for n in self.numbers):
            return True
        return any(compare(text, operand) for operand in self.texts)

    def holds_exactly(self, value: bytes | int) -> bool:
        """Decide what 128 bits cannot, from a number's text or from its count of 10**-18."""
        from fastwc.inputs.records.values.numbers import exactly

        assert self.reading
        return self.holds(
            Amount(b"", exactly(value)) if isinstance(value, int) else self.reading.apply(value)
        )
