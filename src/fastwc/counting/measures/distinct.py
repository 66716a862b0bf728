"""The measure of `--distinct`."""

from typing import Any

from fastwc.counting.measures.layout import Column, Figure
from fastwc.counting.measures.measure import Measure
from fastwc.tokens.text import decode


class Distinct(Measure):
    columns = (Column("distinct", "count"),)
    takes_distinct = True

    def start(self) -> dict[str, None]:
        return {}

    def add(self, state: dict[str, None], values: list[bytes]) -> dict[str, None]:
        return self.combine(state, dict.fromkeys(map(decode, values)))

    def combine(self, state: dict[str, None], other: dict[str, None]) -> dict[str, None]:
        state.update(other)
        return state

    def finish(self, state: dict[str, None]) -> list[Figure]:
        return [len(state)]

    def native(self) -> Any:
        from _fastwc.measures.tally import Tally

        return Tally()
