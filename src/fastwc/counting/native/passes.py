"""One pass over the text into a counter, which is the sieve or the partitions.

Map tasks give the counter every token that the kernels can finish. Spans that they cannot are set
aside, in partitions of their own. Those are refined once each, and added with their counts.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from _fastwc.cut.sink import Sink
from _fastwc.rows import pack
from fastwc.base.tuples import NamedTuple
from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.native import cutters, partitions
from fastwc.counting.native.partitioned import ChunkCounts, OpenCounter, Partitioned, Take
from fastwc.counting.native.partitions import TaskCounter, TaskSpec, Written
from fastwc.counting.plan import Division, TokenPlan
from fastwc.counting.ranked import Ranked
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read.reader import Block
from fastwc.rows import Rows
from fastwc.runtime.task import Context

_SPAN_BYTES = 1 << 17  # No more is refined at once, since each byte may become a token.


class Shortfall(NamedTuple):
    """What a sieve that proved nothing hands to the second pass."""

    known: Rows  # the tokens that need no more counting
    tokens: int
    # Opens a counter with a filter before it, which stops every token that cannot reach the top.
    open_filtered: Callable[[OpenCounter, Context], AbstractContextManager[TaskCounter]]
    # If the filter rests on a guess, this takes the pass's result, and gives any further Shortfall.
    remainder: Callable[[Ranked], Any] = lambda ranked: None


def run(
    job: CountJob,
    map_stage: str,
    refine_stage: str,
    open_counter: OpenCounter,
    take: Take,
    counted: Partitioned | None = None,
    division: Division | None = None,
) -> int:
    """Hand `take` what each task's counter wrote. Return how often the spans set aside spilled.

    `counted` is where `take` puts that, if it is in files that may need compacting.
    """
    aside, of_documents = Partitioned(job), None
    count_chunk = partial(_count_chunk, aside.spec, open_counter)
    if job.plan.tokens.unit == "records":
        count_chunk = partial(_count_records, aside.spec, job.corpus.spec, open_counter)
    elif job.plan.tokens.unit == "documents":
        from fastwc.counting.native import documents

        count_chunk = partial(documents.count_chunk, aside.spec, open_counter)
        of_documents = documents.Documents(job)

    def grown() -> list[Partitioned]:
        fragments = of_documents.unfinished.values() if of_documents else ()
        return [files for files in (aside, counted, *fragments) if files and files.has_grown()]

    def compact() -> None:
        for files in grown():
            files.compact()

    for value, parts in job.map(map_stage, count_chunk, lambda: bool(grown()), compact, division):
        chunk = ChunkCounts.of(value)
        take(chunk.tokens, parts)
        if job.plan.tokens.sets_aside:
            aside.take(chunk.aside, parts)
        elif of_documents:
            of_documents.take(chunk, parts)
    if of_documents:
        of_documents.finish(map_stage, open_counter, take)
    if aside.shuffle.size:
        aside.check_room(to_refine=True)
        for tokens, parts in aside.reduce(refine_stage, partial(_refine, aside.spec, open_counter)):
            take(Written(*tokens), parts)
    aside.shuffle.free()
    return aside.spills


def _count_chunk(
    spec: TaskSpec, open_counter: OpenCounter, blocks: Iterable[Block], context: Context
) -> Mapped:
    plan, unused = spec.tokens, nullcontext(TaskCounter(Sink()))
    with (
        open_counter(context) as counter,
        partitions.partitioning(spec, context) if plan.sets_aside else unused as aside,
    ):
        ends = cutters.feed(plan, blocks, counter.sink, aside.sink, spec.seed, spec.memory // 4)
    return Mapped(ChunkCounts(counter.written, aside.written), ends)


def _count_records(
    spec: TaskSpec,
    reading: ReadSpec,
    open_counter: OpenCounter,
    batches: Iterable[Block],
    context: Context,
) -> Mapped:
    from fastwc.counting.native import summary

    with open_counter(context) as counter:
        summary.feed(spec, reading, batches, counter.sink)
    return Mapped(ChunkCounts(counter.written))


def _refine(spec: TaskSpec, open_counter: OpenCounter, numbers: range, context: Context) -> Written:
    with open_counter(context) as counter:
        spans = (rows for _, rows in partitions.totals(spec, numbers, context))
        refine(spec.tokens, spans, counter.sink)
    return counter.written


def refine(plan: TokenPlan, spans: Iterable[Rows], counter: Sink) -> None:
    """Give a counter the tokens of some counted spans."""
    if plan.rule.tokenizer:
        from _fastwc.models.encoder import Encoder

        counter.add_packed(pack(Encoder(plan.span_rule).totals(spans)))
        return
    steps = cutters.row_steps(plan)
    for batch in spans:
        while batch:
            length = max(bisect_right(batch.offsets, batch.offsets[0] + _SPAN_BYTES) - 1, 1)
            rows, batch = batch[:length], batch[length:]
            for step in steps:
                rows = step(rows)
            counter.add_packed(pack(rows))
