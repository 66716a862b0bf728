"""A top k, in plain Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Ranking(list[tuple[str, int]]):
    """A list of `(token, count)`, most frequent first, that shows as a table.

    `tokens` is the number of tokens in the input, which the table's shares are taken of. With
    `doc_freq` it is the number of documents.
    """

    _unit = "token"

    def __init__(self, pairs: Iterable[tuple[str, int]] = (), tokens: int | None = None) -> None:
        super().__init__(pairs)
        self.tokens = sum(count for _, count in self) if tokens is None else tokens

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the counts as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        bars = [plots.Bar(token, count, f"{count:,}") for token, count in self[: plots.MOST_BARS]]
        return plots.bars(
            ax, bars, f"Top {len(bars)} ({self._unit}s counted: {self.tokens:,})", "count"
        )

    def __repr__(self) -> str:
        from fastwc.results.display import terminal

        return "\n".join(terminal.ranking(self, len(self), self.tokens, terminal.columns()))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from fastwc.results.display import notebook

        printer.text(notebook.plain(Ranking(self[: notebook.MOST_ROWS], self.tokens), len(self)))

    def _repr_html_(self) -> str:
        from fastwc.results.display import notebook

        return notebook.ranking(self, self.tokens, self._unit)
