"""The step of a selector that reads its text as numbers or times."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.values import numbers
from fastwc.inputs.records.values.numbers import COMMA, POINT, Durations, Numbers
from fastwc.inputs.records.values.spellings import (
    Clues,
    Kind,
    Sample,
    Spelling,
    read_by_any,
    settle,
)
from fastwc.inputs.records.values.types import Amount, Misfit, Number
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from _fastwc.values.reading import ColumnReader

_MOST_SHOWN = 40
_INFINITIES = (b"Infinity", b"-Infinity", b"inf", b"-inf")  # as JSON's writers and Arrow have them


class Reading(NamedTuple):
    """The options give a selector this step, and each file's head then gives it a `spelling`."""

    kinds: tuple[Kind, ...]  # It reads the first of them that the column has.
    is_summed: bool = False  # whether a number must fit in a sum
    is_tolerant: bool = False  # whether any other value is just text, and never a fault
    option: str = "`--where`"  # the one that asks for it
    unit: tuple[str, ...] = ()  # that of the condition's VALUE, for a head that has no values
    spelling: Spelling = Spelling("number", (Numbers(),))
    is_strict: bool = True  # whether a value of another kind makes its record invalid
    share: float = 0  # of the values in the head, those that are in the spelling

    def apply(self, text: bytes) -> bytes:
        """Return an `Amount` or a `Misfit`; or the text, if it is absent or need not be read."""
        number = text.number if isinstance(text, Amount) else self.number_in(text)
        if number is not None:
            is_too_large = self.is_summed and numbers.scaled(number) is None
            return Misfit(text) if is_too_large else Amount(text, number)
        is_fault = self.is_strict or read_by_any(self.spelling.rivals, text) is not None
        return Misfit(text) if is_fault and not numbers.is_absent(text) else text

    def number_in(self, text: bytes) -> Decimal | None:
        if isinstance(text, Number) and self.spelling.kind == "number":
            return Decimal(text.decode()) if text in _INFINITIES else Numbers().read(text)
        return self.spelling.read(text)

    def native(self) -> ColumnReader:
        from _fastwc.values.reading import ColumnReader

        spelling = self.spelling
        typed = Numbers().native() if spelling.kind == "number" else None
        forms, rivals = ([form.native() for form in some] for some in spelling[1:3])
        own = spelling.forms[0]
        mark = own.mark if isinstance(own, Numbers) and not own.before + own.after else None
        return ColumnReader(forms, rivals, typed, mark, self.is_strict, self.is_summed)

    @property
    def unit_name(self) -> str:
        """What its numbers count, for a message."""
        form = self.spelling.forms[0]
        if not isinstance(form, Numbers):
            return "durations"
        return f"numbers in {form.before}{form.after}" if any(form[1:]) else "bare numbers"

    def why_invalid(self, selector: str, text: bytes) -> str:
        """Give the cause of a `Misfit`, and the cure."""
        kind, own = self.spelling.kind, self.spelling.forms[0]
        value = f"{self.option} {selector!r}: '{shown(text)}'"
        if self.number_in(text) is not None or text in _INFINITIES:
            return f"{value} has over {numbers.DIGITS - numbers.PLACES} digits before the point"
        if isinstance(own, Numbers) and any(
            own._replace(mark=mark).read(text) is not None for mark in (POINT, COMMA)
        ):
            has = {POINT: "a decimal point", COMMA: "a decimal comma"}.get(own.mark)
            cause = (
                f"is no number with {has}" if has else "has a mark that the first MiB leaves open"
            )
            return f"{value} {cause}; `--decimal` says which the column has"
        if kind in ("time", "time of day"):
            is_one = settle([kind], Sample(text + b"\n"), Clues()).fitting
            cause = (
                "is not written as the column's first times are" if is_one else f"is not a {kind}"
            )
            cause += "; `--time-format` says how they are" if is_one else "; see `--time-format`"
        elif isinstance(own, Numbers) and own.before + own.after and self.share:
            cause = f"is not a number in {own.before}{own.after}, as the column's others are"
        else:
            cause = f"is not a {'duration' if isinstance(own, Durations) else kind}"
        if self.option in ("`--where`", "`--split`") and not self.is_summed:
            cause += "; quotes around VALUE compare it as text"
        return f"{value} {cause}"


def shown(text: bytes) -> str:
    return decode(text[:_MOST_SHOWN]) + ("..." if len(text) > _MOST_SHOWN else "")
