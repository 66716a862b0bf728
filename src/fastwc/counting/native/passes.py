"""One pass over the text into a counter, which is the sieve or the partitions.

Map tasks give the counter every token that the kernels can finish. Spans that they cannot are set
aside, in partitions of their own. Those are refined once each, and added with their counts.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

from _fastwc.cut.sink import Sink
from _fastwc.rows import pack
from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.native import cutters, partitions
from fastwc.counting.native.partitioned import OpenCounter, Partitioned, Take
from fastwc.counting.native.partitions import TaskCounter, TaskSpec, Written
from fastwc.counting.query import Query
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read.reader import Block
from fastwc.rows import Rows
from fastwc.runtime.task import Context

_SPAN_BYTES = 1 << 17  # refined at once; each byte may become a token


class Shortfall(NamedTuple):
    """What a sieve that proved nothing hands to the second pass."""

    known: Rows  # the tokens that need no more counting
    tokens: int
    # Opens a counter with a filter before it, which stops every token that cannot reach the top.
    straining: Callable[[OpenCounter, Context], AbstractContextManager[TaskCounter]]


def run(
    job: CountJob,
    map_stage: str,
    refine_stage: str,
    open_counter: OpenCounter,
    take: Take,
    counted: Partitioned | None = None,
) -> int:
    """Hand `take` what each task's counter wrote. Return how often the spans set aside spilled.

    `counted` is where `take` puts that, if it is in files that may need compacting.
    """
    aside, of_documents = Partitioned(job), None
    count_chunk = partial(_count_chunk, aside.spec, open_counter)
    if job.query.selection.keeps_records_apart:
        count_chunk = partial(_count_records, aside.spec, job.corpus.spec, open_counter)
    elif job.query.rule.has_stops:
        from fastwc.counting.native import documents

        count_chunk = partial(documents.count_chunk, aside.spec, open_counter)
        of_documents = documents.Documents(job)

    def grown() -> list[Partitioned]:
        fragments = of_documents.unfinished.values() if of_documents else ()
        return [files for files in (aside, counted, *fragments) if files and files.has_grown()]

    def compact() -> None:
        for files in grown():
            files.compact()

    for (tokens, beside), parts in job.map(map_stage, count_chunk, lambda: bool(grown()), compact):
        take(Written(*tokens), parts)
        if job.query.sets_aside:
            aside.take(Written(*beside), parts)
        elif of_documents:
            of_documents.take(beside, parts)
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
    query, unused = spec.query, nullcontext(TaskCounter(Sink()))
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
