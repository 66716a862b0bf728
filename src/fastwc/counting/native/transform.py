"""`--transform` as a stage: once the tokens are added up, the function sees each of them once."""

from collections.abc import Iterable, Iterator
from functools import partial

from _fastwc.cut.transformer import Transformer
from _fastwc.rows import pack
from fastwc.counting.job import CountJob
from fastwc.counting.native import partitions
from fastwc.counting.native.partitioned import OpenCounter, Partitioned, add_rows
from fastwc.counting.native.partitions import TaskSpec, Written
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens.rule import Rule

_TOKENS_AT_ONCE = 1 << 13  # Each may become dozens.


def run(job: CountJob, tokens: Partitioned, open_counter: OpenCounter, to: Partitioned) -> None:
    if not job.plan.caller_transforms:
        for value, parts in tokens.reduce("transform", partial(_count, tokens.spec, open_counter)):
            to.take(Written(*value), parts)
        return
    totals = tokens.totals().batches()
    tokens.shuffle.free()
    add_rows(job, "transform", open_counter, _transformed(job.query.rule, totals), to)


def _count(spec: TaskSpec, open_counter: OpenCounter, numbers: range, context: Context) -> Written:
    with open_counter(context) as counter:
        totals = (rows for _, rows in partitions.totals(spec, numbers, context))
        for rows in _transformed(spec.query.rule, totals):
            counter.sink.add_packed(pack(rows))
    return counter.written


def _transformed(rule: Rule, totals: Iterable[Rows]) -> Iterator[Rows]:
    transformer = Transformer(rule)
    return (
        transformer.refine_rows(rows) for batch in totals for rows in batch.slices(_TOKENS_AT_ONCE)
    )
