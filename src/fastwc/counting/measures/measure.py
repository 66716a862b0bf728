"""What a summary computes for each key. `_fastwc/measures` has the native twins."""

from typing import Any

from fastwc.counting.measures.layout import Column, Figure
from fastwc.tokens.selectors import Selector


class Measure:
    """A measure keeps a state for each key. This one, the simplest, counts the key's records.

    A state is JSON data, since a checkpoint may hold it. The order in which states are combined
    must not matter.
    """

    columns: tuple[Column, ...] = (Column("count", "count"),)  # one for each figure
    ranks = True  # whether its figure ranks the rows by default
    takes_distinct = False  # whether the native twin is given each different value only once

    def reads(self, selector: Selector) -> Selector:
        """Give the user's selector the steps that make the values of `add`."""
        return selector

    def start(self) -> Any:
        return 0

    def add(self, state: Any, values: list[bytes]) -> Any:
        """Add the values that one record has."""
        return state + 1

    def combine(self, state: Any, other: Any) -> Any:
        return state + other

    def finish(self, state: Any) -> list[Figure]:
        return [state]

    def native(self) -> Any:
        """Return the twin, which is a `_fastwc.measures.measure.Measure`."""
        raise NotImplementedError("every native table keeps the count by itself")
