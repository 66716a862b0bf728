"""Tells which of a few rows some text or some records have, with the steps of a count."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

from _fastwc.count.shortlist import ShortlistFilter, ShortlistWriter
from _fastwc.count.table import Table
from _fastwc.cut.sink import Sink
from _fastwc.summary.keys import KeyMaker
from fastwc.counting.measures.breakdown import BatchColumns
from fastwc.counting.native import summary
from fastwc.counting.plan import SearchPlan
from fastwc.counting.query import Key
from fastwc.rows import Rows
from fastwc.tokens.text import Bytes, encode


class NativeMatcher:
    def __init__(self, plan: SearchPlan, keys: Sequence[Key]) -> None:
        self._plan, self._keys, self._found = plan, keys, Table(plan.seed)

    def tokens_in(self, text: Bytes) -> Collection[str]:
        cut, first = self._text_steps
        cut(text, first)
        return [token for token, _ in self._found.pop_rows().pairs()] if len(self._found) else ()

    def keys_in(self, records: Any) -> Callable[[int, int], Collection[Key]]:
        tokenize, maker, keys = self._record_steps
        file = encode(records.file) if self._plan.query.selection.by_file else None
        tokenize(records.batch)

        def keys_in(start: int, end: int) -> Collection[Key]:
            maker.give(records.batch, file, 1, start, end)
            if not len(self._found):
                return ()
            rows = self._found.pop_rows()
            return [keys[rows.token(row)] for row in range(len(rows))]

        return keys_in

    @cached_property
    def _text_steps(self) -> tuple[Callable[[Any, Any], None], Sink]:
        tokens = Rows.from_pairs([(encode(key[-1] or ""), 1) for key in self._keys])
        return summary.steps(self._plan, self._filter(tokens))

    @cached_property
    def _record_steps(self) -> tuple[Callable[[Any], None], KeyMaker, dict[bytes, Key]]:
        plan, rows = self._plan, self._as_counted()
        maker = KeyMaker(self._filter(rows), plan.columns, summary.states(()))
        keys = {rows.token(row): self._keys[rows.counts[row] - 1] for row in range(len(rows))}
        return summary.tokenizer(plan, plan.spec, plan.columns), maker, keys

    def _as_counted(self) -> Rows:
        """Return the keys as a summary spells them. The count of each is its number, from 1."""
        width, has_token = len(self._keys[0]), bool(self._plan.columns.tokens)
        batch: Any = self._plan.spec.scanner.records.new_batch()
        batch.clear(width)
        for key in self._keys:
            batch.add(0, [None if text is None else encode(text) for text in key])
        groups = width - has_token
        columns = BatchColumns(0, [], [*range(groups, width)], [*range(groups)], [], width)
        table = Table(self._plan.seed)
        maker = KeyMaker(table, columns, summary.states(()))
        for number in range(1, len(self._keys) + 1):
            maker.give(batch, None, number, number - 1, number)
        return table.pop_rows()

    def _filter(self, wanted: Rows) -> Sink:
        (writer := ShortlistWriter()).add_rows(wanted)
        return ShortlistFilter(writer.finish(self._plan.seed), self._found)
