"""Tells which rows some text or some records have. This is the specification of the native one."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from fastwc.counting.plan import SearchPlan
from fastwc.counting.query import Key
from fastwc.counting.reference import summary
from fastwc.counting.reference.documents import TextCounter
from fastwc.inputs.read.passages import Passage
from fastwc.tokens.text import Bytes


class PythonMatcher:
    def __init__(self, plan: SearchPlan, keys: Sequence[Key]) -> None:
        self._keys, self._tokens = set(keys), {key[-1] for key in keys}
        self._counter = TextCounter(plan.query.rule, keeps_documents_apart=False)
        self._plan, self._tokens_of = (
            plan,
            summary.tokenizer(plan.query, plan.spec, plan.columns.tokenized),
        )

    def tokens_in(self, text: Bytes) -> Collection[str]:
        """Return the wanted tokens of some whole lines."""
        self._counter.counts = [Counter()]
        self._counter.read(Passage(text, [len(text)]))
        return [token for token in self._counter.counts[0] if token in self._tokens]

    def keys_in(self, records: Any) -> Callable[[int, int], Collection[Key]]:
        """Make the function that gives the wanted keys of a range of these records."""
        file, columns = (
            records.file if self._plan.query.selection.by_file else None,
            self._plan.columns,
        )
        keys = [
            self._keys.intersection(summary.keys_of(row, file, self._tokens_of(row), columns))
            for row in records.batch.rows()
        ]
        return lambda start, end: set[Key]().union(*keys[start:end])
