"""A profile in plain Python, which is also the specification of the native one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.profile.tallies import Profile, rows_of, tally_of
from fastwc.counting.query import Answer
from fastwc.inputs.records.values.types import elements
from fastwc.runtime.task import Context
from fastwc.tokens.text import decode, encode


def count(job: CountJob, profile: Profile) -> Answer:
    totals = Counter[tuple[int, bytes]]()
    for outcome in job.map("map", _count_chunk):
        totals.update({(column, encode(text)): n for (column, text), n in outcome.value})
    tallies = (tally_of(at, profile.orders[at], value, n) for (at, value), n in totals.items())
    return Answer(rows_of(profile, tallies), 0, job.stats)


def _count_chunk(batches: Iterable[Any], context: Context) -> Mapped:
    rows = (row for records in batches for row in records.batch.rows())
    values = (pair for row in rows for pair in enumerate(row) if not isinstance(pair[1], dict))
    counts = Counter((at, decode(text)) for at, value in values for text in elements(value) if text)
    return Mapped([*counts.items()])
