"""One pass over the text into a counter, which is the sieve or the partitions.

Map tasks give the counter every token that the kernels can finish. Spans that they cannot are set
aside, in partitions of their own. Those are refined once each, and added with their counts.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from fastwc._ext.cut.sink import Sink
from fastwc._ext.rows import pack
from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.native import cutters, partitions
from fastwc.counting.native.partitions import Counter, TaskSpec, Written
from fastwc.counting.native.shuffle import Shuffle, ShuffleSpec
from fastwc.counting.query import Query
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.reader import Block
from fastwc.rows import Rows
from fastwc.runtime.task import Context, Outcome, Part

_LEAST_COMPACTED = 16 << 20
_SPAN_BYTES = 1 << 17  # refined at once; each byte may become a token

OpenCounter = Callable[[Context], AbstractContextManager[Counter]]


class Shortfall(NamedTuple):
    """What a sieve that proved nothing hands to the second pass."""

    known: Rows  # the tokens that need no more counting
    tokens: int
    # Opens a counter with a filter before it, which stops every token that cannot reach the top.
    straining: Callable[[OpenCounter, Context], AbstractContextManager[Counter]]


class Partitioned:
    """The caller's side of a set of hash partitions: the files that tasks have written so far."""

    def __init__(self, job: CountJob, figure_bytes: int = 0) -> None:
        plan, division = job.plan, job.plan.division
        files = ShuffleSpec(division.partitions, division.reduces, plan.engine == "cluster")
        self.spec = TaskSpec(
            job.query,
            job.seed,
            plan.task_memory,
            plan.most_text,
            files,
            division.weighs,
            figure_bytes,
        )
        self.shuffle = Shuffle(job.runtime, files)
        self.spills = 0
        self.weights = [0] * files.buckets
        self._job = job
        self._compact_at = _LEAST_COMPACTED

    def take(self, written: Written, parts: Sequence[Part]) -> None:
        self.shuffle.add([parts[number] for number in written.parts], written.size)
        self.spills += written.spills
        for number, weight in enumerate(written.weights):
            self.weights[number] += weight

    def reduce(self, stage: str, run: Callable[..., Any], basis: int = 0) -> list[Outcome]:
        """Call `run(partitions, context)` on each reducer's share, and free the files."""
        files = self.shuffle.spec
        shares = map(files.buckets_of, range(files.readers))
        tasks = [
            self.shuffle.task(f"partition {n}", partial(run, share), n, len(share))
            for n, share in enumerate(shares)
        ]
        return self.shuffle.consume(stage, tasks, basis)

    def has_grown(self) -> bool:
        plan, shuffle = self._job.plan, self.shuffle
        is_large = shuffle.size >= self._compact_at and shuffle.writers >= 2 * plan.workers
        return plan.compacts and is_large

    def compact(self) -> None:
        """Merge the files, if the first partition shows that this will at least halve them."""
        probe = self.shuffle.task("partition 0", partial(partitions.repetition, self.spec), 0)
        [(repetition, _)] = self._job.runtime.run("probe", [probe])
        if repetition >= 2:
            outcomes = self.reduce("compact", partial(partitions.compact, self.spec))
            for reader, (value, parts) in enumerate(outcomes):
                self.shuffle.add(parts, Written(*value).size, reader)
        self.shuffle.writers = 0
        self._compact_at = max(3 * self.shuffle.size, _LEAST_COMPACTED)


def run(
    job: CountJob,
    map_stage: str,
    refine_stage: str,
    open_counter: OpenCounter,
    take: Callable[[Written, Sequence[Part]], None],
    counted: Partitioned | None = None,
) -> int:
    """Hand `take` what each task's counter wrote. Return how often the spans set aside spilled.

    `counted` is where `take` puts that, if it is in files that may need compacting.
    """
    aside = Partitioned(job)

    def grown() -> list[Partitioned]:
        return [files for files in (aside, counted) if files and files.has_grown()]

    def compact() -> None:
        for files in grown():
            files.compact()

    count_chunk = partial(_count_chunk, aside.spec, open_counter)
    if job.query.selection.keeps_records_apart:
        count_chunk = partial(_count_records, aside.spec, job.corpus.spec, open_counter)
    for (tokens, spans), parts in job.map(map_stage, count_chunk, lambda: bool(grown()), compact):
        take(Written(*tokens), parts)
        if job.query.sets_aside:
            aside.take(Written(*spans), parts)
    if aside.shuffle.size:
        for tokens, parts in aside.reduce(refine_stage, partial(_refine, aside.spec, open_counter)):
            take(Written(*tokens), parts)
    aside.shuffle.free()
    return aside.spills


def _count_chunk(
    spec: TaskSpec, open_counter: OpenCounter, blocks: Iterable[Block], context: Context
) -> Mapped:
    query, unused = spec.query, nullcontext(Counter(Sink()))
    with (
        open_counter(context) as counter,
        partitions.partitioning(spec, context) if query.sets_aside else unused as aside,
    ):
        ends = cutters.feed(query, blocks, counter.sink, aside.sink, spec.seed, spec.memory // 4)
    return Mapped((counter.written, aside.written), ends)


def _count_records(
    spec: TaskSpec,
    reading: ReadSpec,
    open_counter: OpenCounter,
    batches: Iterable[Block],
    context: Context,
) -> Mapped:
    from fastwc.counting.native import summary

    with open_counter(context) as counter:
        summary.feed(spec.query, reading, batches, counter.sink, spec.seed, spec.memory // 4)
    return Mapped((counter.written, Written()))


def _refine(spec: TaskSpec, open_counter: OpenCounter, numbers: range, context: Context) -> Written:
    with open_counter(context) as counter:
        spans = (rows for _, rows in partitions.totals(spec, numbers, context))
        refine(spec.query, spans, counter.sink)
    return counter.written


def refine(query: Query, spans: Iterable[Rows], counter: Sink) -> None:
    """Give a counter the tokens of some counted spans."""
    steps = cutters.row_steps(query)
    for batch in spans:
        while batch:
            length = max(bisect_right(batch.offsets, batch.offsets[0] + _SPAN_BYTES) - 1, 1)
            rows, batch = batch[:length], batch[length:]
            for step in steps:
                rows = step(rows)
            counter.add_packed(pack(rows))
