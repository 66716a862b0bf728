"""Counts by group, with sums or distinct values, or in another order: a table over flat arrays."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import eq
from typing import TYPE_CHECKING, Any, overload

from fastwc.counting.measures.layout import Column, Layout
from fastwc.counting.ranked import Plain, Ranked
from fastwc.results.provenance import Provenance
from fastwc.results.result import Result
from fastwc.results.saved import header
from fastwc.results.table import Row, Table
from fastwc.results.write import formats
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Summary(Sequence[Row], Result):
    """A tuple for each row: its groups, its token, its count, and any other figures.

    >>> import fastwc
    >>> sizes = fastwc.count_texts(["elm 0.1", "oak 2", "elm 0.2"], field=1, sum=2)
    >>> sizes.columns, list(sizes)
    (('token', 'count', 'sum'), [('oak', 1, Decimal('2')), ('elm', 2, Decimal('0.3'))])
    """

    def __init__(
        self, _ranked: Ranked, _layout: Layout, _provenance: Provenance | None = None, /
    ) -> None:
        """With a provenance it is plain counts in another order, and is written as those are."""
        self._ranked, self._layout, self._provenance = _ranked, _layout, _provenance
        self._starts = [0, *accumulate(map(len, _ranked.pieces))]

    @property
    def columns(self) -> tuple[str, ...]:
        return self._layout.names

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._table())

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        piece = bisect_right(self._starts, row) - 1
        row -= self._starts[piece]
        return next(self._table().tuples(self._ranked.pieces[piece][row : row + 1]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Summary | list):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from fastwc.results.write import arrow

        return arrow.stream(self._table()).__arrow_c_stream__(requested_schema)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the ranking figure of the first rows as bars, or with `per` as lines over time.

        This needs the `plot` extra.
        """
        from fastwc.results import series
        from fastwc.results.display import grid, plots

        if any(column.style == "time" for column in self._layout.columns):
            return series.plot(self._table(), ax)
        layout = self._layout
        if not layout.ranking:  # The rows of `columns` are not ranked.
            layout = layout._replace(ranking="filled")
        shown, bar = grid.of(Table(layout, self._ranked)), self.columns.index(layout.ranking)
        keys = [number for number in shown.texts if number < bar]
        bars = [
            plots.Bar(
                " · ".join(
                    "null" if cells[n] is None else grid.visible(str(cells[n])) for n in keys
                ),
                amount,
                cells[bar] or "null",
            )
            for cells, amount in shown.first(plots.MOST_BARS).lines
        ]
        return plots.bars(ax, bars, f"{len(bars)} of {len(self):,} rows", shown.headings[bar])

    def __reduce__(self) -> tuple[Any, ...]:
        provenance = self._provenance and header.to_json(self._provenance)
        columns, groups, ranking, order, _ = self._layout
        layout = {"groups": groups, "ranking": ranking, "order": order}
        plain = self._ranked.to_plain(), [*map(tuple, columns)], layout, provenance
        return _restore, plain, {"examples": self.examples} if self._has_examples else None

    def __repr__(self) -> str:
        from fastwc.results.display import grid, notebook, terminal

        return terminal.brief(
            grid.of(Table(self._layout, self._ranked), self.examples), notebook.MOST_ROWS
        )

    def _repr_html_(self) -> str:
        from fastwc.results.display import grid, notebook

        shown = grid.of(Table(self._layout, self._ranked), self.examples)
        return notebook.table(shown, [notebook.amount(len(self), "row")])

    def _table(self) -> Table:
        if self._provenance:
            return Table.of_counts(self._ranked, self._provenance, self._layout)
        return Table(self._layout, self._ranked)

    def _text(self, format: str, kernel: str = "auto") -> Iterator[Bytes]:
        formats.check_holds(format, [] if self._provenance else ["a summary's other columns"])
        return super()._text(format, kernel)


def _restore(batches: Plain, columns: list[Any], layout: Any, provenance: Any) -> Summary:
    """Pickles name this function and hold plain data, so that later releases can open them."""
    whole = Layout(tuple(Column(*column) for column in columns), **layout)
    return Summary(Ranked.from_plain(batches), whole, provenance and header.from_json(provenance))


def _unpickle(batches: Plain, options: dict[str, Any], provenance: Any = None) -> Summary:
    """The pickles of earlier releases name this function, and hold the summary's options."""
    from fastwc.counting.measures.association import SCORED
    from fastwc.counting.measures.breakdown import make_breakdown
    from fastwc.tokens import selectors

    fields, layout = tuple(map(selectors.parse, options.pop("fields"))), SCORED
    if not options.pop("g2", False):
        if options["sort"] == "count":  # That was the name of the default order, by any figure.
            options["sort"] = None
        layout = make_breakdown(**options)._replace(fields=fields).layout
    return Summary(Ranked.from_plain(batches), layout, provenance and header.from_json(provenance))
