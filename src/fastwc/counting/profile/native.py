"""The stages of a profile: map tasks count values under their column's number, as any tokens are.

Each reducer then tallies its partitions, so the distinct values are never sorted or gathered.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from _fastwc.summary.profile import Profiler, give_values
from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.native import partitions
from fastwc.counting.native.partitioned import Partitioned
from fastwc.counting.native.partitions import TaskSpec, Written
from fastwc.counting.profile.tallies import Profile, Tally, rows_of
from fastwc.counting.query import Answer
from fastwc.runtime.task import Context
from fastwc.tokens.text import decode, encode


def count(job: CountJob, profile: Profile) -> Answer:
    counted = Partitioned(job)
    count_chunk = partial(_count_chunk, counted.spec)
    for written, parts in job.map("map", count_chunk, counted.has_grown, counted.compact):
        counted.take(Written(*written), parts)
    counted.check_room()
    tallies = [
        Tally(column, of_class, filled, distinct, {encode(text): n for text, n in counts})
        for outcome in counted.reduce("reduce", partial(_tally, counted.spec, profile))
        for column, of_class, filled, distinct, counts in outcome.value
    ]
    return Answer(rows_of(profile, tallies), 0, job.stats)


def _count_chunk(spec: TaskSpec, batches: Iterable[Any], context: Context) -> Mapped:
    with partitions.partitioning(spec, context) as counter:
        for records in batches:
            give_values(records.batch, counter.sink)
    return Mapped(counter.written)


def _tally(spec: TaskSpec, profile: Profile, numbers: range, context: Context) -> list[Any]:
    """The values are given as `str`, since a checkpoint holds JSON."""
    profiler = Profiler([order.native() for order in profile.orders])
    for _, rows in partitions.totals(spec, numbers, context):
        profiler.add(rows)
    return [
        (*figures, [(decode(value), count) for value, count in counts.items()])
        for *figures, counts in profiler.tallies()
    ]
