"""A top k, in plain Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fastwc.counting.ranked import Ranked
from fastwc.results.result import Result
from fastwc.results.table import PAIRS, Corpus, PairsTable, Table
from fastwc.rows import Rows
from fastwc.tokens.text import encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Ranking(list[tuple[str, int]], Result):
    """A list of `(token, count)`, most frequent first, that shows as a table.

    `tokens` is the number of tokens in the input, which the table's shares are taken of. With
    `doc_freq` it is the number of documents.
    """

    _unit = "token"
    _heading = ""  # of the tokens, if they are the values of a named column
    _allows_line_ends = True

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
        return "\n".join(self._lines())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from fastwc.results.display import grid, notebook, terminal

        printer.text(terminal.brief(grid.of(self._table(), self.examples), notebook.MOST_ROWS))

    def _repr_html_(self) -> str:
        from fastwc.results.display import grid, notebook

        share = grid.percentage(sum(count for _, count in self), self.tokens, places=1)
        # Several tokens can be in one document, so shares of documents do not add up.
        start = f"Together {share} of" if self._unit == "token" else "Of"
        notes = [f"{start} {notebook.amount(self.tokens, self._unit)}"] if self.tokens else []
        return notebook.table(grid.of(self._table(), self.examples), notes)

    def _table(self) -> Table:
        rows = Rows.from_pairs([(encode(token), count) for token, count in self])
        return PairsTable(
            PAIRS.headed(self._heading),
            Ranked([rows]),
            Corpus(self.tokens, None),
            self._allows_line_ends,
        )
