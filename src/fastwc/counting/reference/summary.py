"""A summary in plain Python, which is also the specification of the native one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import chain, groupby, islice, product
from typing import Any

from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.measures import summary_rows, sums
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.query import Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.reference.documents import TextCounter
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read.passages import Passage
from fastwc.inputs.records.values.numbers import scaled
from fastwc.inputs.records.values.types import Amount, Row, Value, elements
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens import steps
from fastwc.tokens.text import decode, encode

Key = tuple[str | None, ...]  # the groups, and then the tokens


class PythonTotals:
    def __init__(self) -> None:
        self.counts, self.sums = Counter[Key](), Counter[Key]()
        self.values: defaultdict[Key, set[str]] = defaultdict(set)

    def add(self, key: Iterable[str | None], count: int, amount: int, values: list[str]) -> None:
        key = tuple(key)
        self.counts[key] += count
        self.sums[key] += amount
        if values:
            self.values[key].update(values)

    def to_json(self) -> list[Any]:
        """Return the arguments of `add` for each key."""
        values = self.values
        return [(key, n, self.sums[key], [*values.get(key, ())]) for key, n in self.counts.items()]

    def figures(self, key: Key, names: Iterable[str]) -> list[int]:
        distinct = len(self.values.get(key, ()))
        known = {"count": self.counts[key], "sum": self.sums[key], "distinct": distinct}
        return [known[name] for name in names]


def of_records(job: CountJob, breakdown: Breakdown) -> Ranked:
    totals = PythonTotals()
    for outcome in job.map("map", partial(_add_chunk, job.query, breakdown, job.corpus.spec)):
        for total in outcome.value:
            totals.add(*total)
    return _ordered(job.query, breakdown, totals)


def of_counts(query: Query, breakdown: Breakdown, counts: Mapping[str, int]) -> Ranked:
    totals = PythonTotals()
    totals.counts.update({(token,): count for token, count in counts.items()})
    return _ordered(query, breakdown, totals)


def _add_chunk(
    query: Query, breakdown: Breakdown, spec: ReadSpec, batches: Iterable[Any], context: Context
) -> Mapped:
    totals, columns = PythonTotals(), breakdown.batch_columns(spec.text_columns)
    tokens_of = _tokenizer(query, spec, columns.tokens)
    for records in batches:
        file = [[records.file]] if breakdown.by_file else []
        for row in records.batch.rows():
            groups: list[Any] = [_texts(row[column]) or [None] for column in columns.by]
            terms = elements(row[columns.sum]) if columns.sum else []
            amount = sum(scaled(term.number) or 0 for term in terms if isinstance(term, Amount))
            values = _texts(row[columns.distinct]) if columns.distinct else []
            for key in product(*file, *groups, *tokens_of(row)):
                totals.add(key, 1, amount, values)
    return Mapped(totals.to_json())


def _tokenizer(query: Query, spec: ReadSpec, columns: list[int]) -> Callable[[Row], list[Any]]:
    """Make the function that gives a record's tokens, as a list for each column of the result."""
    rule, filters = query.rule, spec.scanner.line_filters(query.record_line_tests)
    refine, counter = cache(steps.refiner(rule)), TextCounter(rule, rule.doc_freq)

    def listed(tokens: Iterable[str | None]) -> list[str]:
        only = query.only.content if query.only else None
        return [token for token in tokens if token is not None and (only is None or token in only)]

    def of_values(row: Row) -> list[Any]:
        return [listed(chain.from_iterable(map(refine, _texts(row[column])))) for column in columns]

    def of_text(row: Row) -> list[Any]:
        texts = chain.from_iterable(map(elements, row[: spec.text_columns]))
        text: Any = b"".join(line + b"\n" for line in texts)
        for keep_lines in filters:
            text = keep_lines(text)
        counter.counts = [Counter()]
        counter.read(Passage(text, [len(text)]))
        found = (counts if rule.doc_freq else counts.elements() for counts in counter.counts)
        return [listed(chain.from_iterable(found))]

    return of_values if spec.gives_values else of_text


def _texts(value: Value) -> list[str]:
    return [*map(decode, elements(value))]


def _ordered(query: Query, breakdown: Breakdown, totals: PythonTotals) -> Ranked:
    if any(abs(amount) >= sums.LIMIT for amount in totals.sums.values()):
        raise sums.overflow()
    rows, names = [], breakdown.figures
    for key, count in totals.counts.items():
        if count >= query.min_count:
            texts = [None if text is None else encode(text) for text in key]
            row = summary_rows.encode(breakdown, texts, totals.figures(key, names))
            rows.append((row, texts[: breakdown.groups]))
    groups = groupby(sorted(rows), key=lambda pair: pair[1])
    k = None if query.k is None else min(query.k, len(rows))
    kept = [(row, 1) for _, group in groups for row, _ in islice(group, k)]
    return Ranked([Rows.from_pairs(kept)])
