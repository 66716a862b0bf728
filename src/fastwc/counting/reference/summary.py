"""A summary in plain Python, which is also the specification of the native one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, groupby, islice, product
from typing import Any

from fastwc.counting.job import CountJob, Mapped, as_rows
from fastwc.counting.measures.breakdown import BatchColumns, Breakdown
from fastwc.counting.measures.measure import Measure
from fastwc.counting.query import Key, PriorCounts, Query, RunningCount
from fastwc.counting.ranked import Ranked
from fastwc.counting.reference.documents import TextCounter
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read.passages import Passage
from fastwc.inputs.records.values.types import Row, Value, elements
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens import steps
from fastwc.tokens.text import decode, encode

Totals = dict[Key, list[Any]]  # the count of each key, and then the states of the other measures


def of_records(job: CountJob, breakdown: Breakdown) -> Ranked:
    measures = (Measure(), *breakdown.measures())
    totals = job.running.plain_totals if job.running else Totals()
    for outcome in job.map("map", partial(_add_chunk, job.query, breakdown, job.corpus.spec)):
        for key, others in outcome.value:
            _combine(totals, tuple(key), others, measures)
    if job.running and not job.running.is_ranked:
        return Ranked([])
    return _ordered(job.query, breakdown, totals)


def newest_totals(running: RunningCount, timed: Query, query: Query, start: str) -> PriorCounts:
    """Drop the keys whose last group is a second up to `start`. Add up the others without it."""
    assert timed.breakdown
    measures, cell = (Measure(), *timed.breakdown.measures()), timed.breakdown.groups - 1
    keys, span = running.plain_totals, RunningCount(query.rule)
    running.plain_totals = {key: keys[key] for key in keys if (key[cell] or "") > start}
    for key, states in running.plain_totals.items():
        _combine(span.plain_totals, (*key[:cell], *key[cell + 1 :]), states, measures)
    if query.selection.keeps_records_apart:
        return PriorCounts(running=span)
    return PriorCounts([as_rows({key[0] or "": n for key, [n] in span.plain_totals.items()})])


def _combine(totals: Totals, key: Key, others: list[Any], measures: Sequence[Measure]) -> None:
    states = totals.setdefault(key, [measure.start() for measure in measures])
    states[:] = (m.combine(*pair) for m, *pair in zip(measures, states, others, strict=True))


def of_counts(query: Query, breakdown: Breakdown, counts: Mapping[str, int]) -> Ranked:
    return _ordered(query, breakdown, {(token,): [count] for token, count in counts.items()})


def _add_chunk(
    query: Query, breakdown: Breakdown, spec: ReadSpec, batches: Iterable[Any], context: Context
) -> Mapped:
    measures, totals = (Measure(), *breakdown.measures()), Totals()
    columns = breakdown.batch_columns(spec.text_columns)
    tokens_of = tokenizer(query, spec, columns.tokenized)
    for records in batches:
        file = records.file if breakdown.by_file else None
        for row in records.batch.rows():
            tokens = tokens_of(row) if columns.tokenized else []
            values = [
                elements(row[n]) if n else [*map(encode, tokens[0])] for n in columns.measured
            ]
            for key in keys_of(row, file, tokens, columns):
                states = totals.setdefault(key, [measure.start() for measure in measures])
                for _ in range(records.lines if breakdown.counts_lines(spec) else 1):
                    states[0] = measures[0].add(states[0], [])
                states[1:] = (
                    m.add(*x) for m, *x in zip(measures[1:], states[1:], values, strict=True)
                )
    return Mapped([*totals.items()])


def keys_of(row: Row, file: str | None, tokens: list[Any], columns: BatchColumns) -> Iterable[Key]:
    groups: list[Any] = [_texts(row[column]) or [None] for column in columns.by]
    return product(*[[file]] * (file is not None), *groups, *tokens[: len(columns.tokens)])


def tokenizer(query: Query, spec: ReadSpec, columns: list[int]) -> Callable[[Row], list[Any]]:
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


def _ordered(query: Query, breakdown: Breakdown, totals: Totals) -> Ranked:
    measures, layout, rows = (Measure(), *breakdown.measures()), breakdown.layout, []
    for key, states in totals.items():
        finished = (measure.finish(state) for measure, state in zip(measures, states, strict=True))
        texts = [None if text is None else encode(text) for text in key]
        row = layout.encode([*texts, *chain.from_iterable(finished)])
        if states[0] >= query.min_count:
            rows.append((row, texts[: layout.groups]))
    groups = groupby(sorted(rows), key=lambda pair: pair[1])
    k = None if query.k is None else min(query.k, len(rows))
    kept = [(row, 1) for _, group in groups for row, _ in islice(group, k)]
    return Ranked([Rows.from_pairs(kept)])
