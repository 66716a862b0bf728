"""A comparison: join two vocabularies, score each token by G², and keep the highest."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import IO

import numpy as np

from _fastwc.count.lookup import Index
from _fastwc.count.partitions import Cache, Partitions
from _fastwc.order.rank import rank
from _fastwc.rows import pack
from fastwc.base.tuples import NamedTuple
from fastwc.counting.backend import backend_for, choose_kernel
from fastwc.counting.native.shuffle import SegmentReader, SegmentWriter
from fastwc.counting.pipeline import new_seed
from fastwc.counting.plan import JoinPlan, plan_join
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows
from fastwc.runtime.scratch import temporary_file
from fastwc.runtime.settings import Settings

_SLICE_ROWS = 1 << 16  # The arrays of so many rows stay in the CPU's cache.


class Contrast(NamedTuple):
    token: bytes
    count_a: int
    count_b: int
    g2: float


def most_typical(
    a: Ranked,
    b: Ranked,
    totals: tuple[int, int],
    k: int,
    settings: Settings,
    counts_in_b: Callable[[Rows], memoryview] | None = None,
) -> list[Contrast]:
    """Return the first `k` by G² of the tokens with a greater share in A. Ties keep A's order.

    `counts_in_b` looks tokens up in an index that the caller keeps for later comparisons.
    """
    plan = plan_join(a.nbytes, b.nbytes, len(b), settings)
    if plan.partitions:
        joined = _joined_on_disk(a, b, plan, settings.temp_dir)
    else:
        look_up = counts_in_b or Index(b.pieces, new_seed()).counts_of
        joined = ((rows, look_up(rows)) for rows in a.batches())
    leaders = (
        leader
        for rows, in_b in joined
        for at in range(0, len(rows), _SLICE_ROWS)
        for leader in _leaders(rows[at : at + _SLICE_ROWS], in_b[at : at + _SLICE_ROWS], totals, k)
    )
    return heapq.nsmallest(k, leaders, key=lambda row: (-row.g2, -row.count_a, row.token))


def _leaders(rows: Rows, in_b: memoryview, totals: tuple[int, int], k: int) -> Iterator[Contrast]:
    scores = np.asarray(backend_for(choose_kernel("auto")).contrasts(rows, in_b, totals))
    typical = np.flatnonzero(scores >= 0)
    for row in typical[np.argsort(-scores[typical], kind="stable")[:k]].tolist():
        yield Contrast(rows.token(row), rows.counts[row], in_b[row], float(scores[row]))


def _joined_on_disk(
    a: Ranked, b: Ranked, plan: JoinPlan, temp_dir: str | None
) -> Iterator[tuple[Rows, memoryview]]:
    """Yield the rows of `a` in ranked batches, each with its counts in `b`.

    Both are divided by one hash, so a partition of `a` needs only the same one of `b`.
    """
    count, seed = plan.partitions, new_seed()
    with temporary_file(temp_dir) as file_a, temporary_file(temp_dir) as file_b:
        of_a = _partitioned(a.batches(), count, plan.memory // 2, seed, file_a)
        of_b = _partitioned(b.batches(), count, plan.memory // 2, seed, file_b)
        for number in range(count):
            rows = rank([*of_a.segments(number)])
            yield rows, Index([rank([*of_b.segments(number)])], seed ^ 1).counts_of(rows)


def _partitioned(
    batches: Iterable[Rows], count: int, memory: int, seed: int, file: IO[bytes]
) -> SegmentReader:
    writer, reader = SegmentWriter(file), SegmentReader(range(count))
    partitions = Partitions(count, memory, writer.write, seed)
    # A cache hands counted rows straight on, so its size and its kernel do not matter here.
    sink = Cache(partitions, 2, "portable")
    for rows in batches:
        sink.add_packed(pack(rows))
    partitions.flush()
    writer.finish()
    reader.add_file(file)
    return reader
