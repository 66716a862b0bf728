"""The tokens most typical of one text against another, by the log-likelihood ratio G²."""

from __future__ import annotations

from collections.abc import Iterable
from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.counting.measures.layout import Column, Layout
from fastwc.results.display import grid, notebook, terminal
from fastwc.results.result import Result
from fastwc.results.table import Table
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fastwc.counting.native.comparison import Contrast


class Difference(NamedTuple):
    token: Any  # a `str`; or a tuple of them, with several names in `field`
    count_a: int
    count_b: int
    g2: float  # how sure it is that the shares differ
    log_ratio: float  # by how much: 1 is twice the share, 2 is four times


_LAYOUT = Layout(
    (
        Column("token"),
        Column("count_a", "count", "count A"),
        Column("count_b", "count", "count B"),
        Column("g2", "float", "G²", ",.1f"),
        Column("log_ratio", "float", "log ratio", "+.2f"),
    ),
    ranking="g2",
)


class Comparison(list[Difference], Result):
    """A list of `Difference`, the most typical of A first, that shows as a table."""

    _unit = "token"  # of the totals
    _heading = ""  # of the tokens, if they are the values of a named column
    _fields: tuple[str, ...] = ()  # their names, if there are several
    _allows_line_ends = True

    def __init__(
        self, differences: Iterable[Difference] = (), tokens: tuple[int, int] = (0, 0)
    ) -> None:
        super().__init__(differences)
        self._tokens = tokens

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw G² as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        shown = self[: plots.MOST_BARS]
        bars = [
            plots.Bar(
                " · ".join(d.token) if self._fields else d.token,
                d.g2,
                f"{d.count_a:,} : {d.count_b:,}",
            )
            for d in shown
        ]
        unit = "G², marked with count in A : count in B"
        return plots.bars(ax, bars, "Most typical of A against B", unit)

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(terminal.brief(grid.of(self._table()), notebook.MOST_ROWS, has_bars=False))

    def _repr_html_(self) -> str:
        a, b = self._tokens
        note = f"Most typical of A ({a:,} {self._unit}s) against B ({b:,}); the bars are G²"
        return notebook.table(grid.of(self._table()).numbered(), [note])

    def _table(self) -> Table:
        if self._fields:
            figures = _LAYOUT.columns[1:]
            taken = {column.name for column in figures}
            keys = (Column(name + "_" * (name in taken)) for name in self._fields)
            layout = _LAYOUT._replace(columns=(*keys, *figures))
            return Table.of_rows(layout, ((*row.token, *row[1:]) for row in self))
        return Table.of_rows(_LAYOUT.headed(self._heading), self, self._allows_line_ends)

    def _lines(self) -> Iterable[str]:
        return terminal.table(grid.of(self._table()), has_bars=False)


def of_contrasts(contrasts: Iterable[Contrast], totals: tuple[int, int], unit: str) -> Comparison:
    total_a, total_b = totals
    differences = (
        Difference(decode(token), a, b, g2, log2(a / total_a * total_b / (b or 0.5)))
        for token, a, b, g2 in contrasts
    )
    found = Comparison(differences, totals)
    found._unit = unit
    return found
