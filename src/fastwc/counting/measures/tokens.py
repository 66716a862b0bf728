"""The measure that counts the tokens of a group, for `stats`."""

from typing import Any

from fastwc.counting.measures.layout import Column
from fastwc.counting.measures.measure import Measure


class Tokens(Measure):
    columns = (Column("tokens", "count"),)

    def add(self, state: int, values: list[bytes]) -> int:
        return state + len(values)

    def native(self) -> Any:
        from _fastwc.measures.tally import Tally

        return Tally()
