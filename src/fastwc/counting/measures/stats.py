"""The measure of `--stats`. Its state is all of a key's numbers, each times 10**18."""

from typing import Any

from fastwc.counting.measures.layout import Column, Figure
from fastwc.counting.measures.measure import Measure
from fastwc.counting.measures.sums import numbers_in
from fastwc.inputs.records.values.reading import Reading
from fastwc.tokens.selectors import Selector

_PERCENTILES = (50, 95, 99)


class Stats(Measure):
    columns = (
        Column("min", "decimal"),
        Column("mean", "decimal", style=",.2f"),
        *(Column(f"p{percent}", "decimal") for percent in _PERCENTILES),
        Column("max", "decimal"),
    )
    ranks = False

    def reads(self, selector: Selector) -> Selector:
        return selector.then(Reading(("number",), is_summed=True, option="`--stats`"))

    def start(self) -> list[int]:
        return []

    def add(self, state: list[int], values: list[bytes]) -> list[int]:
        return self.combine(state, numbers_in(values))

    def combine(self, state: list[int], other: list[int]) -> list[int]:
        state += other
        return state

    def finish(self, state: list[int]) -> list[Figure]:
        """A percentile is by nearest rank, and the mean is rounded half to even."""
        from fractions import Fraction

        if not (numbers := sorted(state)):
            return [None] * len(self.columns)
        percentiles = (numbers[(len(numbers) * percent - 1) // 100] for percent in _PERCENTILES)
        return [numbers[0], round(Fraction(sum(numbers), len(numbers))), *percentiles, numbers[-1]]

    def native(self) -> Any:
        from _fastwc.measures import stats

        return stats.Stats()
