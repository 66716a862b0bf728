"""The steps that a summary adds to the tasks of a full count.

`feed` turns records into keys with states. `rows` turns their totals into rows whose bytes are in
the summary's order.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from _fastwc.cut.sink import Sink
from _fastwc.measures.measure import States
from _fastwc.order.rank import rank
from _fastwc.records.batch import Batch
from _fastwc.rows import pack
from _fastwc.summary.keys import KeyMaker
from _fastwc.summary.rows import GroupTop, RowMaker
from fastwc.counting.measures import layout
from fastwc.counting.measures.breakdown import BatchColumns
from fastwc.counting.measures.measure import Measure
from fastwc.counting.native import cutters
from fastwc.counting.plan import TaskPlan
from fastwc.counting.query import Query
from fastwc.inputs.context import ReadSpec
from fastwc.rows import Rows
from fastwc.tokens.text import Bytes, encode

_LEAST_SORTED = 1 << 18  # bytes of contenders that are worth a sort
_MOST_K = 1 << 62


def states(measures: Iterable[Measure]) -> States:
    return States(measure.native() for measure in measures)


def feed(task: TaskPlan, spec: ReadSpec, batches: Iterable[Any], counter: Sink) -> None:
    """Give `counter` the keys of some records."""
    breakdown = task.query.breakdown
    assert breakdown
    columns = breakdown.batch_columns(spec.text_columns)
    keys = KeyMaker(counter, columns, states(breakdown.measures(with_distinct=False)))
    tokenize = tokenizer(task, spec, columns)
    for records in batches:
        tokenize(records.batch)
        file = encode(records.file) if breakdown.by_file else None
        keys.give(records.batch, file, records.lines if breakdown.counts_lines(spec) else 1)


def tokenizer(task: TaskPlan, spec: ReadSpec, columns: BatchColumns) -> Callable[[Batch], None]:
    """Make the function that applies the token rule to a batch, in place."""
    query, plan = task.query, task.tokens
    if not columns.tokenized or (spec.gives_values and not (query.rule.refines or query.only)):
        return lambda batch: None
    from _fastwc.summary.tokenlists import TokenLists

    lists = TokenLists()
    replacer = cutters.replacer(plan) if plan.replaces == "columns" else None
    cut, first = steps(task, lists)
    filters = spec.scanner.line_filters(query.record_line_tests)

    def refine_values(batch: Batch) -> None:
        for column in columns.tokenized:
            if replacer:
                lists.replace_values(batch, column, replacer)
            if plan.span_rule.refines or plan.rule.transform or query.only:
                lists.refine_values(batch, column, first)

    def pick_and_cut(text: Bytes, sink: Sink) -> None:
        for keep_lines in filters:
            text = keep_lines(text)
        cut(text, sink)

    if spec.gives_values:
        return refine_values
    cut_text = pick_and_cut if filters else cut
    return partial(lists.cut_texts, columns=columns.texts, cut=cut_text, first=first)


def steps(task: TaskPlan, sink: Sink) -> tuple[cutters.Cutter, Sink]:
    """Return the cutter of a record's text, and the first of the sinks."""
    query, plan, seed, memory = task.query, task.tokens, task.seed, task.memory // 4
    if query.only:
        from _fastwc.count.shortlist import ShortlistFilter

        sink = ShortlistFilter(query.only.content, sink)
    if query.rule.has_boundaries:
        from fastwc.counting.native.passages import record_cutter

        return record_cutter(plan, sink, seed, memory), Sink()
    return cutters.in_order(plan, cutters.joined(query.rule, sink), seed, memory)[:2]


def rows(query: Query, totals: Iterable[Rows], seed: int, memory: int) -> Iterator[Rows]:
    """Yield the summary's rows in any order, without most of those that `-k` leaves out."""
    assert query.breakdown
    made = map(RowMaker(query.breakdown.layout, query.min_count).rows, totals)
    if query.k is None or not query.breakdown.groups:
        return made
    return _leaders(GroupTop(query.breakdown.groups, min(query.k, _MOST_K), seed), made, memory)


def first_of_groups(query: Query, ranked: Iterable[Rows], seed: int) -> Iterator[Rows]:
    """Keep the first k of each group, from rows that are in order."""
    assert query.breakdown and query.k is not None
    top = GroupTop(query.breakdown.groups, min(query.k, _MOST_K), seed)
    return layout.first_of_groups(map(top.first, ranked), query.breakdown.groups, query.k)


def _leaders(top: GroupTop, batches: Iterable[Rows], memory: int) -> Iterator[Rows]:
    """Hold the first rows of each group so far, and hand them on if they outgrow `memory`."""
    held: list[Bytes] = []
    size, limit = 0, _LEAST_SORTED
    for batch in batches:
        held.append(pack(top.contenders(batch)))
        size += len(held[-1])
        if size > limit:
            first = top.first(rank(held))
            held = [pack(first)]
            if (size := len(held[0])) > memory:
                yield first
                held, size = [], 0
            limit = max(2 * size, _LEAST_SORTED)
    yield top.first(rank(held))
