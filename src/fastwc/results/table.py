"""The table of keys and figures that is behind every result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.counting.measures.layout import Column, Layout
from fastwc.counting.ranked import Ranked
from fastwc.results.provenance import Provenance
from fastwc.rows import Rows

Row = tuple[Any, ...]

PAIRS = Layout((Column("token"), Column("count", "count")), ranking="count")


class Corpus(NamedTuple):
    """What the formats of plain counts need to know of the text that was counted."""

    whole: int  # what shares are taken of
    lines: int | None  # if the rows are ranked counts of all of it, as word2vec needs
    allows_blanks: bool = True  # whether a token may be empty, or hold a space or a tab


class Table:
    """Its rows are encoded as the layout says. With a `corpus` it is written as plain counts are.

    Unless `allows_line_ends`, no text has one, and so TSV needs no escapes.
    """

    def __init__(
        self,
        layout: Layout,
        ranked: Ranked,
        corpus: Corpus | None = None,
        allows_line_ends: bool = True,
    ) -> None:
        self.layout, self.ranked = layout, ranked
        self.corpus, self.allows_line_ends = corpus, allows_line_ends

    @staticmethod
    def of_rows(
        layout: Layout, rows: Iterable[Sequence[Any]], allows_line_ends: bool = True
    ) -> Table:
        """Make a table of some tuples, in their order."""
        encoded = Rows.from_pairs([(layout.encode(layout.stored(row)), 1) for row in rows])
        return Table(layout, Ranked([encoded]), None, allows_line_ends)

    @staticmethod
    def of_counts(ranked: Ranked, provenance: Provenance, layout: Layout | None = None) -> Table:
        """With a layout, the rows are those of a summary that only has another order."""
        rule = provenance.rule
        corpus = Corpus(provenance.whole, None if layout else provenance.lines, rule.allows_blanks)
        kind = Table if layout else PairsTable
        return kind(layout or PAIRS.headed(rule.selector), ranked, corpus, rule.allows_line_ends)

    def __len__(self) -> int:
        return len(self.ranked)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self.tuples, self.ranked.batches()))

    def tuples(self, rows: Rows) -> Iterator[Row]:
        return map(self.layout.loaded, self.layout.decode(rows))

    def pairs(self) -> Iterator[Rows]:
        """Yield the tokens with their counts, if it has no other columns."""
        from _fastwc.summary.columns import split

        for tokens, counts in (split(rows, self.layout) for rows in self.ranked.batches()):
            yield Rows(counts, tokens.offsets, tokens.data)


class PairsTable(Table):
    """Its rows are tokens with their counts, just as they were counted."""

    def tuples(self, rows: Rows) -> Iterator[Row]:
        return rows.pairs()

    def pairs(self) -> Iterator[Rows]:
        return self.ranked.batches()
