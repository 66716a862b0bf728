"""The tasks that fill hash partitions, and add them up. Equal tokens meet in one partition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from _fastwc.count.buckets import Buckets
from _fastwc.count.partitions import Cache, Partitions
from _fastwc.count.table import Table
from _fastwc.cut.sink import Sink
from _fastwc.order.heap import TopK
from _fastwc.rows import pack, packed_total, total
from fastwc.base.tuples import NamedTuple
from fastwc.counting.native import shuffle
from fastwc.counting.native.shuffle import SegmentReader, SegmentWriter, ShuffleSpec
from fastwc.counting.plan import LONG, TokenPlan
from fastwc.counting.query import Query
from fastwc.rows import Rows
from fastwc.runtime.task import Context

if TYPE_CHECKING:
    from _fastwc.summary.combiner import Combiner
    from _fastwc.summary.totals import Totals
    from fastwc.counting.measures.measure import Measure

_CACHE_BITS = 15
_KEY_BUCKET_BYTES = 1 << 15  # A record's key seldom repeats once evicted, so its bucket is small.
_SPLIT_WAYS = 64
_SPILL_REPETITION = 3  # With less, a merge would cost more than it spares the reducers.


class TaskSpec(NamedTuple):
    """What all tasks of a count have in common."""

    query: Query
    tokens: TokenPlan
    seed: int
    memory: int  # that a task may fill with tokens
    most_text: int  # that its buffers are sized for
    partitions: ShuffleSpec
    weighs: bool  # whether tasks report how many tokens each partition has
    measures: tuple[Measure, ...] = ()  # those whose states are at the end of each row

    @property
    def bucket_memory(self) -> int:
        """A task that sets spans or documents aside fills two sets of partitions."""
        has_two = self.tokens.sets_aside or self.query.rule.doc_freq
        return min(self.memory // (3 if has_two else 2), self.most_text // 2)


class Written(NamedTuple):
    """What a counter left in a task's parts."""

    parts: Sequence[int] = ()  # their numbers
    size: int = 0
    spills: int = 0  # how often a partition was written out before the task's end
    weights: Sequence[int] = ()  # the tokens in each partition, if the plan has a use for that
    passed_over: int = 0  # the tokens that `--only` kept from the counter
    long_tokens: Sequence[int] = ()  # their sizes


class TaskCounter:
    """A task counts into `sink`. `written` is set when the counter's `with` block ends."""

    def __init__(self, sink: Sink) -> None:
        self.sink, self.written = sink, Written()


@contextmanager
def partitioning(spec: TaskSpec, context: Context) -> Iterator[TaskCounter]:
    """Count into hash partitions, by way of a cache."""
    with shuffle.writing(context, spec.partitions) as writer:
        count = spec.partitions.buckets
        weights = [0] * count if spec.weighs else []
        long_tokens, most_held = [], max(spec.bucket_memory // count, LONG)
        merge_at = spec.memory

        def write(number: int, packed: memoryview) -> None:
            nonlocal merge_at
            writer.write(number, packed)
            if len(packed) > most_held:  # A token that no bucket can hold is written by itself.
                long_tokens.append(len(packed))
            if weights:
                weights[number] += packed_total(packed)
            if writer.size > merge_at and not long_tokens:
                _merge_spills(spec, writer, context)
                merge_at = max(2 * writer.size, spec.memory)

        bits = min(max(spec.most_text.bit_length() - 4, 6), _CACHE_BITS)
        cache, partitions = _cache(spec, count, spec.bucket_memory, write, spec.seed, bits)
        yield (counter := TaskCounter(cache))
        cache.flush()
        partitions.flush()
    counter.written = Written(
        writer.parts, writer.size, partitions.spills, weights, long_tokens=long_tokens
    )


@contextmanager
def partitioning_shortlist(spec: TaskSpec, context: Context) -> Iterator[TaskCounter]:
    """Count only the tokens of `--only` into hash partitions."""
    from _fastwc.count.shortlist import ShortlistFilter

    assert spec.query.only
    with partitioning(spec, context) as counter:
        counter.sink = listed = ShortlistFilter(spec.query.only.content, counter.sink)
        yield counter
    counter.written = counter.written._replace(passed_over=listed.passed_over)


def _merge_spills(spec: TaskSpec, writer: SegmentWriter, context: Context) -> None:
    """Add up what a task has written, if the first partition shows that tokens repeat there.

    A vocabulary that outgrows the memory is spilled again and again, so without this the disk
    would follow the text.
    """
    numbers, new_table = range(spec.partitions.buckets), partial(_table, spec, finishes=False)
    reader, table = writer.reader(numbers), new_table(_next_seed(spec.seed))

    def added_up(number: int) -> Iterator[Any]:
        return map(pack, _add_up(spec, partial(reader.segments, number), table, new_table, context))

    if reader.size_of(0) >= _SPILL_REPETITION * sum(map(len, added_up(0))):
        with context.temporary_file() as file:
            merged = SegmentWriter(file)
            for number in numbers:
                for packed in added_up(number):
                    merged.write(number, packed)
            writer.replace_by(merged)


def _cache(
    spec: TaskSpec,
    count: int,
    memory: int,
    write: Callable[[int, memoryview], object],
    seed: int,
    bits: int,
) -> tuple[Cache | Combiner, Buckets]:
    """Make `count` partitions, and the sink that fills them."""
    if spec.query.selection.beside and not spec.query.profile:
        memory = min(memory, count * _KEY_BUCKET_BYTES)
    if not spec.measures:
        partitions = Partitions(count, memory, write, seed)
        return Cache(partitions, bits, spec.query.kernel), partitions
    from _fastwc.summary.combiner import Combiner
    from fastwc.counting.native.summary import states

    buckets = Buckets(count, memory, write)
    # A combiner has fewer slots than a cache, since they are larger.
    return Combiner(buckets, bits - 2, seed, states(spec.measures)), buckets


def _table(spec: TaskSpec, seed: int, finishes: bool) -> Table | Totals:
    if not spec.measures:
        return Table(seed)
    from _fastwc.summary.totals import Totals
    from fastwc.counting.native.summary import states

    return Totals(seed, states(spec.measures), finishes, spec.memory // 8)


def count_again(spec: TaskSpec, next_spec: TaskSpec, numbers: range, context: Context) -> Written:
    """For `--distinct`: partition the distinct keys again, without their values."""
    from _fastwc.summary import keys
    from fastwc.counting.native.summary import states

    before, after = states(spec.measures), states(next_spec.measures)
    with partitioning(next_spec, context) as counter:
        for _, rows in totals(spec, numbers, context):
            keys.count_again(rows, before, after, counter.sink)
    return counter.written


def compact(spec: TaskSpec, numbers: range, context: Context) -> Written:
    """Write some partitions again, with each token once."""
    with shuffle.writing(context, spec.partitions._replace(file_per_reader=False)) as writer:
        for number, rows in totals(spec, numbers, context):
            writer.write(number, pack(rows))
    return Written(writer.parts, writer.size)


def write_totals(spec: TaskSpec, numbers: range, context: Context) -> None:
    with context.create_part() as file:
        for _, rows in totals(spec, numbers, context):
            rows.write(file)


def repetition(spec: TaskSpec, context: Context) -> float:
    """Return how many times smaller the first partition would be with each token once."""
    with shuffle.reading(context, range(1)) as reader:
        stored = reader.size_of(0)
    if not stored:  # Only a small vocabulary leaves a partition empty.
        return float("inf")
    return stored / max(sum(len(pack(rows)) for _, rows in totals(spec, range(1), context)), 1)


def keep_top(spec: TaskSpec, numbers: Sequence[int], context: Context) -> int:
    """Write the top k of some partitions, and return how many tokens those stand for."""
    heap, tokens = TopK(spec.query.k or 0), list[int]()
    for rows in final_totals(spec, numbers, context, tokens):
        heap.add(rows, spec.query.least_count)
    with context.create_part() as file:
        heap.rows().write(file)
    return sum(tokens)


def final_totals(
    spec: TaskSpec, numbers: Sequence[int], context: Context, tokens: list[int]
) -> Iterator[Rows]:
    """Yield the rows to be ranked: some partitions' distinct tokens, without the stop words.

    The numbers of tokens that they stand for are appended to `tokens`.
    """

    def tallied(rows: Rows) -> Rows:
        tokens.append(total(rows))
        return rows

    query = spec.query
    batches: Iterator[Rows] = (rows for _, rows in totals(spec, numbers, context, True))
    if spec.tokens.late_stop_words:
        from _fastwc.cut.filters import DropRule

        batches = map(DropRule(spec.tokens.late_stop_words, 0).kept, batches)
    batches = map(tallied, batches)
    if query.breakdown:
        from fastwc.counting.native import summary

        batches = summary.rows(query, batches, spec.seed, spec.memory // 64)
    return batches


def totals(
    spec: TaskSpec, numbers: Sequence[int], context: Context, finishes: bool = False
) -> Iterator[tuple[int, Rows]]:
    """Yield each distinct token of some partitions once, in batches with the partition's number.

    If it `finishes`, the states of any measures become their figures.
    """
    new_table = partial(_table, spec, finishes=finishes)
    table = new_table(_next_seed(spec.seed))
    with shuffle.reading(context, range(numbers[0], numbers[-1] + 1)) as reader:
        for number in numbers:
            for rows in _add_up(spec, partial(reader.segments, number), table, new_table, context):
                yield number, rows
            context.advance(1)


def _add_up(
    spec: TaskSpec,
    segments: Callable[[], Iterator[bytes]],
    table: Table | Totals,
    new_table: Callable[[int], Table | Totals],
    context: Context,
) -> Iterator[Rows]:
    """Add up one partition. If its tokens outgrow their memory, split it by another hash."""
    limit = spec.memory // 8
    for packed in segments():
        table.add_packed(packed)
        if table.nbytes > limit and len(table) > 1:
            break
    else:
        if len(table):
            yield from [table.pop_rows()] if isinstance(table, Table) else table.drain(segments)
        return
    table.discard()
    seed = _next_seed(table.seed)
    with context.temporary_file() as file:
        writer, reader = SegmentWriter(file), SegmentReader(range(_SPLIT_WAYS))
        cache, parts = _cache(spec, _SPLIT_WAYS, limit, writer.write, seed, bits=2)
        for packed in segments():
            cache.add_packed(packed)
        cache.flush()
        parts.flush()
        del cache, parts
        writer.finish()
        reader.add_file(file)
        smaller = new_table(_next_seed(seed))
        for number in range(_SPLIT_WAYS):
            yield from _add_up(spec, partial(reader.segments, number), smaller, new_table, context)


def _next_seed(seed: int) -> int:
    """The tokens of a partition agree in one hash, so the next step needs another."""
    return (seed * 0x9E3779B97F4A7C15 + 0x243F6A8885A308D3) % (1 << 64)
