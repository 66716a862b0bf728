"""The measure of `--sum`. Its state is a whole multiple of 10**-18."""

from typing import Any

from fastwc.counting.measures.layout import Column, Figure
from fastwc.counting.measures.measure import Measure
from fastwc.errors import InputError
from fastwc.inputs.records.values.numbers import DIGITS, PLACES, scaled
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.types import Amount
from fastwc.tokens.selectors import Selector


class Sum(Measure):
    columns = (Column("sum", "decimal"),)

    def reads(self, selector: Selector) -> Selector:
        return selector.then(Reading(("number",), is_summed=True, option="`--sum`"))

    def add(self, state: int, values: list[bytes]) -> int:
        return state + sum(numbers_in(values))

    def finish(self, state: int) -> list[Figure]:
        if abs(state) >= 10**DIGITS:
            raise _overflow()
        return [state]

    def native(self) -> Any:
        from _fastwc.measures.sums import Sums

        return Sums(_overflow)


def numbers_in(values: list[bytes]) -> list[int]:
    """Return the values that are not absent, each times 10**18."""
    return [scaled(value.number) or 0 for value in values if isinstance(value, Amount)]


def _overflow() -> InputError:
    return InputError(f"a total of `--sum` has over {DIGITS - PLACES} digits before the point")
