"""From the whole count of pairs to those with the highest G².

The margins of some pairs take one scan of all. So the pairs are scored in as few *rounds* as the
memory allows, most often one. A pair's count limits its score: for a small k, a first round of the
commonest pairs sets a bar, which few others can reach.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from fastwc.counting import pipeline
from fastwc.counting.backend import backend_for
from fastwc.counting.measures.association import Margins, g2
from fastwc.counting.plan import plan_scoring, settings_to_rank
from fastwc.counting.query import PriorCounts, Query
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings

_STEP = 1 << 15  # pairs; the margins of so many stay in the CPU's cache
_ROW_BYTES = 30  # that scoring adds to a pair
_ROUNDING = 1 + 1e-9

NewMargins = Callable[[], Margins]


def best(pairs: Ranked, total: int, joint: bytes, query: Query, settings: Settings) -> Ranked:
    """Return the rows of a summary, pruned by the query's `k` and `min_count`."""
    new_margins = partial(backend_for(query.kernel).margins, joint, total, pipeline.new_seed())
    wanted, k, bar = pairs.pruned(min_count=query.min_count), query.k, 0.0
    known: list[Rows] = []
    plan = plan_scoring(k, _STEP, settings)
    if k and plan.first_round:
        commonest = wanted.pruned(plan.first_round)
        margins = _margins_of(commonest, pairs, new_margins)
        scores = heapq.nlargest(k, chain.from_iterable(map(margins.scores, commonest.batches())))
        bar = max(scores[-1], 0.0) if len(scores) == k else 0.0
        known = [margins.summary_rows(rows, bar) for rows in commonest.batches()]
        wanted = wanted.pruned(min_count=_least_count(bar, total)).after(plan.first_round)
    rows = chain(known, _in_rounds(wanted, pairs, new_margins, bar, plan.memory))
    size = sum(piece.nbytes + _ROW_BYTES * len(piece) for piece in wanted.pieces)
    return pipeline.add_up(
        PriorCounts(rows, size), query.kernel, settings_to_rank(size, settings), k
    )


def _least_count(bar: float, total: int) -> int:
    """Return the least count with which a pair can score `bar`.

    A pair scores most if its tokens occur nowhere else. That score grows with the count, up to half
    of all pairs.
    """
    counts = range(1, total // 2 + 1)
    return 1 + bisect_left(counts, bar, key=lambda n: g2(n, n, n, total) * _ROUNDING)


def _margins_of(wanted: Ranked, pairs: Ranked, new_margins: NewMargins) -> Margins:
    margins = new_margins()
    for rows in wanted.batches():
        margins.want(rows)
    for rows in pairs.batches():
        margins.add(rows)
    return margins


def _in_rounds(
    wanted: Ranked, pairs: Ranked, new_margins: NewMargins, bar: float, memory: int
) -> Iterator[Rows]:
    while wanted:
        margins, taken = new_margins(), 0
        for rows in chain.from_iterable(batch.slices(_STEP) for batch in wanted.batches()):
            margins.want(rows)
            taken += len(rows)
            if margins.nbytes > memory:
                break
        for rows in pairs.batches():
            margins.add(rows)
        for batch in wanted.pruned(taken).batches():
            yield from (margins.summary_rows(rows, bar) for rows in batch.slices(_STEP))
        wanted = wanted.after(taken)
