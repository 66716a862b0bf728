"""A whole vocabulary, as a read-only mapping over flat arrays."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NoReturn

from fastwc.base.checks import whole_number
from fastwc.counting import pipeline
from fastwc.counting.backend import backend_for, choose_kernel
from fastwc.counting.measures.layout import Column, Layout
from fastwc.counting.query import PriorCounts
from fastwc.counting.ranked import Plain, Ranked
from fastwc.errors import UsageError
from fastwc.results.provenance import Provenance, combine
from fastwc.results.ranking import Ranking
from fastwc.results.result import Result
from fastwc.results.table import Table
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from _fastwc.count.lookup import Index
    from fastwc.results.comparison import Comparison

_SHOWN = 10


class Counts(Mapping[str, int], Result):
    """Every token and its count, in rank order: count descending, then bytes ascending.

    As with a `Counter`, an absent token has the count 0. Get one from `fastwc.count`,
    `fastwc.count_texts` or `fastwc.load`.
    """

    def __init__(self, _ranked: Ranked, _provenance: Provenance, /) -> None:
        self._ranked, self._provenance = _ranked, _provenance

    def __len__(self) -> int:
        return len(self._ranked)

    def __getitem__(self, token: str) -> int:
        try:
            key = encode(token)
        except (AttributeError, UnicodeError):
            if isinstance(token, slice):
                raise UsageError("counts cannot be sliced; counts.top(k) has the first k") from None
            return 0
        if decode(key) != token:  # Stray bytes that form valid UTF-8 are in no token.
            return 0
        return self._counts_of(Rows.from_pairs([(key, 0)]))[0]

    def __contains__(self, token: Any) -> bool:
        return self[token] > 0

    def get(self, token: str, default: Any = None) -> Any:
        return self[token] or default

    def __iter__(self) -> Iterator[str]:
        _refuse_polars()
        return map(itemgetter(0), self.items())

    def items(self) -> ItemsView[str, int]:
        _refuse_polars()
        return _Items(self)

    def values(self) -> ValuesView[int]:
        return _Values(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return len(self) == len(other) and all(other.get(t) == count for t, count in self.items())

    def total(self) -> int:
        """Return the sum of the counts. After pruning, `stats` still has that of the input."""
        if not self._provenance.pruning:
            return self._provenance.tokens
        return sum(self.values())

    def stats(self) -> dict[str, int]:
        """Return the input's totals, and its distinct tokens and hapaxes unless rows are gone."""
        provenance = self._provenance
        of_input = {
            "bytes": provenance.bytes,
            "lines": provenance.lines,
            "tokens": provenance.tokens,
        }
        if provenance.documents is not None:
            of_input["documents"] = provenance.documents
        if self.total() != provenance.tokens:
            return of_input
        hapaxes = len(self) - len(self._ranked.pruned(min_count=2))
        return of_input | {"distinct": len(self), "hapaxes": hapaxes}

    def top(self, k: int = 10) -> Ranking:
        """Return the `k` most frequent tokens."""
        ranking = Ranking(self._pairs(whole_number("k", k, 0)), self._provenance.whole)
        if self._has_examples:
            ranking.examples = self.examples
        if self._provenance.rule.doc_freq:
            ranking._unit = "document"
        ranking._heading = self._provenance.rule.selector
        ranking._allows_line_ends = self._provenance.rule.allows_line_ends
        return ranking

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        """Return the `n` most frequent tokens, or all, as a list."""
        return list(self._pairs(n and max(n, 0)))

    def filter(self, min_count: int = 1, k: int | None = None) -> Counts:
        """Keep the tokens counted at least `min_count` times, and of those the first `k`."""
        limits = (
            None if k is None else whole_number("k", k, 0),
            whole_number("min_count", min_count, 0),
        )
        return Counts(self._ranked.pruned(*limits), self._provenance.pruned(*limits))

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, Counts):
            return NotImplemented
        left, right = self._matched(other), other._matched(self)
        provenance = combine(
            [("the left counts", left._provenance), ("the right counts", right._provenance)]
        )
        size = left._ranked.nbytes + right._ranked.nbytes
        both = PriorCounts(chain(left._ranked.batches(), right._ranked.batches()), size)
        return Counts(pipeline.add_up(both, choose_kernel("auto"), Settings()), provenance)

    def _matched(self, other: Counts) -> Counts:
        """Return these counts without the capitals of their stop words, if `other` lacks those."""
        from fastwc.results.saved import filters

        before, kernel = self._provenance, choose_kernel("auto")
        if (rule := filters.matched(before.rule, [other._provenance.rule])) == before.rule:
            return self
        dropped = sum(self[word] for word in rule.stop_words)
        kept = filter(len, map(backend_for(kernel).dropper(rule), self._ranked.batches()))
        ranked = pipeline.add_up(PriorCounts(kept, self._ranked.nbytes), kernel, Settings())
        return Counts(ranked, before._replace(rule=rule, tokens=before.tokens - dropped))

    def __radd__(self, zero: int) -> Counts:
        """Let `sum` work."""
        return self if zero == 0 else NotImplemented

    def compare(self, other: Counts, k: int = 20, min_count: int = 1) -> Comparison:
        """Return the `k` tokens most typical of these counts against `other`."""
        return self._compare(other, k, min_count, Settings())

    def _compare(self, other: Counts, k: int, min_count: int, settings: Settings) -> Comparison:
        from fastwc.counting.native.comparison import most_typical
        from fastwc.results import comparison

        if not isinstance(other, Counts):
            raise UsageError(f"counts can be compared only with Counts, not {type(other).__name__}")
        k, min_count = whole_number("k", k, 0), whole_number("min_count", min_count, 0)
        combine([("A", self._provenance), ("B", other._provenance)], "compared")
        common = self._ranked.pruned(min_count=min_count)
        totals = (self._provenance.whole, other._provenance.whole)
        unit = "document" if self._provenance.rule.doc_freq else "token"
        found = most_typical(common, other._ranked, totals, k, settings, other._counts_of)
        result = comparison.of_contrasts(found, totals, unit)
        result._heading = self._provenance.rule.selector
        result._allows_line_ends = self._provenance.rule.allows_line_ends
        return result

    def to_counter(self) -> Counter[str]:
        return Counter(dict(self._pairs()))

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table` with the columns of saved counts."""
        from fastwc.results.write import arrow

        return arrow.stream(self._table()).read_all()

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        """Without this, `pandas.DataFrame(counts)` would hold the tokens and lose their counts."""
        raise UsageError("counts are no array; use counts.to_pandas() or counts.to_arrow()")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from fastwc.results.write import arrow

        return arrow.stream(self._table()).__arrow_c_stream__(requested_schema)

    def plot(self, k: int = 20, ax: Axes | None = None) -> Axes:
        """Draw the top `k` as bars. This needs the `plot` extra."""
        return self.top(k).plot(ax)

    def plot_zipf(self, ax: Axes | None = None) -> Axes:
        """Draw count against rank, on logarithmic axes. This needs the `plot` extra."""
        from fastwc.results.display import plots

        return plots.zipf(self._ranked, ax)

    def __reduce__(self) -> tuple[Any, ...]:
        from fastwc.results.saved import header

        return _unpickle, (self._ranked.to_plain(), header.to_json(self._provenance))

    def __repr__(self) -> str:
        from fastwc.results.display import grid, terminal

        where = "documents" if self._provenance.rule.doc_freq else "in the input"
        heading = f"Counts: {len(self):,} distinct tokens, of {self._provenance.whole:,} {where}"
        return f"{heading}\n{terminal.brief(grid.of(self._table()), _SHOWN)}"

    def _repr_html_(self) -> str:
        from fastwc.results.display import grid, notebook

        notes = [notebook.totals(self._provenance, len(self))] if self._provenance.whole else []
        return notebook.table(grid.of(self._table()), notes, _SHOWN)

    @cached_property
    def _index(self) -> Index:
        from _fastwc.count.lookup import Index

        return Index(self._ranked.pieces, pipeline.new_seed())

    def _counts_of(self, rows: Rows) -> memoryview:
        self._ranked.check()
        return self._index.counts_of(rows)

    def _pairs(self, limit: int | None = None) -> Iterator[tuple[str, int]]:
        return chain.from_iterable(map(Rows.pairs, self._ranked.pruned(limit).batches()))

    def _table(self) -> Table:
        return Table.of_counts(self._ranked, self._provenance)

    def _write_arrow(self, path: str, format: str) -> None:
        """Counts are saved with their provenance, so that they can be loaded."""
        from fastwc.results.saved import files

        files.write(path, format, self._ranked, self._provenance)


class Stats(dict[str, int], Result):
    """The totals of an input, by name."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw them as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        return plots.bars(
            ax, [plots.Bar(name, n, f"{n:,}") for name, n in self.items()], "Totals", ""
        )

    def _table(self) -> Table:
        return Table.of_rows(Layout((Column("name"), Column("value", "count"))), self.items())


class _Items(ItemsView[str, int]):
    _mapping: Counts

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return self._mapping._pairs()

    def __contains__(self, item: Any) -> bool:
        return item[0] in self._mapping and super().__contains__(item)


class _Values(ValuesView[int]):
    _mapping: Counts

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(rows.counts for rows in self._mapping._ranked.batches())


def _refuse_polars() -> None:
    """Stop `polars.DataFrame(counts)`, which would make a column of each token.

    Polars takes any mapping so before it looks for an Arrow stream, and it has no hook. Only the
    frame that asks for the tokens can tell.
    """
    if sys._getframe(2).f_globals.get("__name__") == "polars._utils.construction.dataframe":
        raise UsageError("Polars takes counts for columns; use polars.DataFrame(counts.to_arrow())")


def _unpickle(batches: Plain, provenance: dict[str, Any]) -> Counts:
    """Pickles name this function and hold plain data, so that later releases can open them."""
    from fastwc.results.saved import header

    return Counts(Ranked.from_plain(batches), header.from_json(provenance))
