"""Counts by group, with sums or distinct values, or in another order: a table over flat arrays."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain, islice
from operator import eq
from typing import TYPE_CHECKING, Any, overload

from fastwc.counting.measures import summary_rows, sums
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.ranked import Plain, Ranked
from fastwc.results.counts import counts_text
from fastwc.results.provenance import Provenance
from fastwc.results.saved import header
from fastwc.results.write import formats, summary_text
from fastwc.rows import Rows
from fastwc.runtime import atomic
from fastwc.tokens.text import Bytes, decode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = tuple[Any, ...]


class Summary(Sequence[Row]):
    """A tuple for each row: its groups, its token, its count, and any `sum`, `distinct` or `g2`.

    >>> import fastwc
    >>> sizes = fastwc.count_texts(["elm 0.1", "oak 2", "elm 0.2"], field=1, sum=2)
    >>> sizes.columns, list(sizes)
    (('token', 'count', 'sum'), [('oak', 1, Decimal('2')), ('elm', 2, Decimal('0.3'))])
    """

    def __init__(
        self, _ranked: Ranked, _breakdown: Breakdown, _provenance: Provenance | None = None, /
    ) -> None:
        """With a provenance it is plain counts in another order, and is written as those are."""
        self._ranked, self._breakdown, self._provenance = _ranked, _breakdown, _provenance
        self._starts = [0, *accumulate(map(len, _ranked.pieces))]

    @property
    def columns(self) -> tuple[str, ...]:
        return self._breakdown.columns

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self._tuples, self._ranked.batches()))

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
        return next(self._tuples(self._ranked.pieces[piece][row : row + 1]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Summary | list):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table`. A sum is a `decimal128(38, 18)`."""
        from fastwc.results.write import arrow

        table = self._arrow_stream().read_all()
        return arrow.without_empty_bytes(table) if self._provenance else table

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame`. A sum is a `Decimal`."""
        from fastwc.results.write import arrow

        return arrow.to_pandas(self.to_arrow())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._arrow_stream().__arrow_c_stream__(requested_schema)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a file in the format of its extension. Arrow and Parquet are plain tables."""
        format = formats.choose(path, format)
        with atomic.replacing(os.path.expanduser(path)) as draft, open(draft, "wb") as file:
            if format in formats.SAVED_FORMATS:
                from fastwc.results.write import summary_arrow

                summary_arrow.write(file, format, self._arrow_stream())
            else:
                file.writelines(self._text(format))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the ranking figure of the first rows as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots, summary_tables

        figure, texts = self._breakdown.ranking_figure, self._text_columns
        bars = [
            plots.Bar(
                " · ".join("null" if text is None else text for text in row[:texts]),
                float(row[self._bar_column]),
                summary_tables.figure(row[self._bar_column]),
            )
            for row in islice(self, plots.MOST_BARS)
        ]
        return plots.bars(ax, bars, f"{len(bars)} of {len(self):,} rows", figure)

    def __reduce__(self) -> tuple[Any, ...]:
        provenance = self._provenance and header.to_json(self._provenance)
        return _unpickle, (self._ranked.to_plain(), self._breakdown.as_written(), provenance)

    def __repr__(self) -> str:
        from fastwc.results.display import notebook, summary_tables

        shown = self[: notebook.MOST_ROWS]
        lines = summary_tables.brief(self.columns, self._text_columns, shown, self._bar_column)
        rest = [f"... {len(self) - len(shown):,} more"] if len(self) > len(shown) else []
        return "\n".join([*lines, *rest])

    def _repr_html_(self) -> str:
        from fastwc.results.display import notebook, summary_tables

        shown, texts = self[: notebook.MOST_ROWS], self._text_columns
        records = [(*row[:texts], *map(summary_tables.figure, row[texts:])) for row in shown]
        bars = [abs(float(row[self._bar_column])) for row in shown]
        return notebook.summary(self.columns, texts, records, bars, len(self))

    @property
    def _text_columns(self) -> int:
        return self._breakdown.groups + self._breakdown.tokens

    @property
    def _bar_column(self) -> int:
        return self.columns.index(self._breakdown.ranking_figure)

    def _tuples(self, rows: Rows) -> Iterator[Row]:
        has_sum = bool(self._breakdown.sum)
        for texts, (count, *others) in summary_rows.decode(self._breakdown, rows):
            figures: list[Any] = others
            if has_sum:
                figures[0] = Decimal(sums.as_text(others[0]))
            elif self._breakdown.g2:
                figures[0] = summary_rows.figure_as_float(others[0])
            yield (*(None if text is None else decode(text) for text in texts), count, *figures)

    def _text(self, format: str, kernel: str = "auto") -> Iterator[Bytes]:
        if self._provenance:
            summary_text.check_format(format, self._breakdown)
            return counts_text(format, self._counts, len(self), self._provenance, kernel)
        if format != "table":
            return summary_text.lines(format, self._breakdown, self._ranked, kernel)
        from fastwc.results.display import summary_tables

        table = summary_tables.lines(self.columns, self._text_columns, self, self._bar_column)
        return (f"{line}\n".encode() for line in table)

    def _arrow_stream(self) -> Any:
        from fastwc.results.write import arrow, summary_arrow

        if self._provenance:
            return arrow.stream(self._counts())
        return summary_arrow.stream(self._breakdown, self._ranked.batches())

    def _counts(self) -> Iterator[Rows]:
        """Yield the tokens with their counts, if it has no other columns."""
        from _fastwc.summary.summarycolumns import split

        for [tokens], [counts] in (split(rows, self._breakdown) for rows in self._ranked.batches()):
            yield Rows(counts, tokens.offsets, tokens.data)


def _unpickle(batches: Plain, written: dict[str, Any], provenance: Any = None) -> Summary:
    """Pickles name this function and hold plain data, so that later releases can open them."""
    ranked, breakdown = Ranked.from_plain(batches), Breakdown.from_written(written)
    return Summary(ranked, breakdown, provenance and header.from_json(provenance))
