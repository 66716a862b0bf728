"""Map tasks: count into a table, and flush it as runs whenever it would outgrow its memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fastwc._native.table import Table
from fastwc.counting import corpus, cutters, rows
from fastwc.counting.query import Query
from fastwc.counting.rows import Rows
from fastwc.counting.seams import Ends
from fastwc.inputs.chunks import Chunk
from fastwc.runtime.task import Context
from fastwc.tokens.text import Bytes, decode

_ROWS_AT_ONCE = 1 << 14


class Layout(NamedTuple):
    """How the tasks of a stage write their runs."""

    kernel: str
    seed: int
    reduces: int
    budget: int


class Spiller:
    """A table that stays within its budget."""

    def __init__(self, layout: Layout, context: Context) -> None:
        self.table = Table(layout.seed, layout.kernel)
        self.spills = 0
        self._layout, self._context = layout, context
        self._partitions: list[int] = []  # of each part written

    def make_room(self, tokens: int, beside: int = 0) -> bool:
        """Flush if that many new tokens might not fit. Return whether it did."""
        full = len(self.table) > 0 and self.table.peak_bytes(tokens) + beside > self._layout.budget
        if full:
            self._flush()
            self.table.clear()
            self.spills += 1
        return full

    def add(self, batches: Iterable[Rows]) -> None:
        for batch in batches:
            for piece in rows.slices(batch, _ROWS_AT_ONCE):
                self.make_room(rows.length(piece))
                self.table.add_rows(piece)

    def finish(self) -> dict[str, Any]:
        """Flush the rest, and return the task's value."""
        self._flush()
        return {"partitions": self._partitions, "spills": self.spills}

    def _flush(self) -> None:
        from fastwc.counting import runs

        self._partitions += runs.flush(self.table, self._layout.reduces, self._context.new_part)


def count_blocks(
    query: Query,
    blocks: Iterable[Bytes],
    table: Table,
    make_room: Callable[[int, int], bool] = lambda tokens, beside: False,
) -> Ends | None:
    """Count spans, or n-grams of tokens. `make_room` may empty the table between blocks."""
    cut, rule = cutters.cutter(query), query.rule
    if rule.ngram == 1:
        for block in blocks:
            make_room(_most_new(block), 0)
            cut(block, table)
        return None
    from fastwc._native.ngrams import Joiner

    joiner = Joiner(table, rule.ngram, cutters.refiner(rule) if rule.refines else None)
    for block in blocks:
        if make_room(_most_new(block), joiner.peak_bytes(_most_new(block))):
            joiner.forget()
        cut(block, joiner)
    head, tail, broken = joiner.ends()
    return [*map(decode, head)], [*map(decode, tail)], broken


def _most_new(block: Bytes) -> int:
    return len(block) // 4  # There are too few shorter tokens to fill a table.


def map_text(
    query: Query, layout: Layout, small_table: int, chunk: Chunk, context: Context
) -> dict[str, Any]:
    """A table of under `small_table` bytes is not made into runs, but left as one file of rows."""
    reader, blocks = corpus.read(query.reading, chunk, context)
    spiller = Spiller(layout, context)
    ends = count_blocks(query, blocks, spiller.table, spiller.make_room)
    value = {"tally": reader.stats.to_json(), "ends": ends}
    if not spiller.spills and spiller.table.row_bytes < small_table:
        rows.write(context.new_part(), [spiller.table.export()[1]])
        return value
    return value | spiller.finish()


def map_rows(layout: Layout, context: Context) -> dict[str, Any]:
    """Make runs of tokens that have been counted already."""
    spiller = Spiller(layout, context)
    for path in context.inputs:
        spiller.add(rows.batches_in(rows.map_file(path)))
    return spiller.finish()
