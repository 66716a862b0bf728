"""The tokens most typical of one text against another, by the log-likelihood ratio G²."""

from __future__ import annotations

from collections.abc import Iterable
from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.results.display import notebook, terminal
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastwc.counting.native.comparison import Contrast


class Difference(NamedTuple):
    token: str
    count_a: int
    count_b: int
    g2: float  # how sure it is that the shares differ
    log_ratio: float  # by how much: 1 is twice the share, 2 is four times


COLUMNS = Difference._fields


class Comparison(list[Difference]):
    """A list of `Difference`, the most typical of A first, that shows as a table."""

    _HEADINGS = ("token", "count A", "count B", "G²", "log ratio")
    _unit = "token"  # of the totals

    def __init__(
        self, differences: Iterable[Difference] = (), tokens: tuple[int, int] = (0, 0)
    ) -> None:
        super().__init__(differences)
        self._tokens = tokens

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw G² as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        shown = self[: plots.MOST_BARS]
        bars = [plots.Bar(d.token, d.g2, f"{d.count_a:,} : {d.count_b:,}") for d in shown]
        unit = "G², marked with count in A : count in B"
        return plots.bars(ax, bars, "Most typical of A against B", unit)

    def __repr__(self) -> str:
        return "\n".join(terminal.grid(self._HEADINGS, map(_cells, self)))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(notebook.plain(Comparison(self[: notebook.MOST_ROWS]), len(self)))

    def _repr_html_(self) -> str:
        shown = self[: notebook.MOST_ROWS]
        a, b = self._tokens
        notes = [f"Most typical of A ({a:,} {self._unit}s) against B ({b:,}); the bars are G²"]
        bars = [difference.g2 for difference in shown]
        return notebook.table(self._HEADINGS, map(_cells, shown), bars, notes, length=len(self))


def _cells(difference: Difference) -> list[str]:
    token, count_a, count_b, g2, log_ratio = difference
    return [token, f"{count_a:,}", f"{count_b:,}", f"{g2:,.1f}", f"{log_ratio:+.2f}"]


def of_contrasts(contrasts: Iterable[Contrast], totals: tuple[int, int], unit: str) -> Comparison:
    total_a, total_b = totals
    differences = (
        Difference(decode(token), a, b, g2, log2(a / total_a * total_b / (b or 0.5)))
        for token, a, b, g2 in contrasts
    )
    found = Comparison(differences, totals)
    found._unit = unit
    return found
