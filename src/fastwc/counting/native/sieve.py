"""The top k without holding the vocabulary: proved exact, or not given at all.

A sample chooses candidates. One pass counts them exactly, and adds every other token to the *rest*
of its slot. No other token can have a count above the largest rest, so if the k-th candidate's
count is greater still, the top k candidates are the top k tokens.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from fastwc._native.heap import TopK
from fastwc._native.rows import total
from fastwc._native.sieve import MOST_CANDIDATES, Sieve, slots_for
from fastwc._native.table import Table
from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.native import cutters
from fastwc.counting.query import Answer, Query
from fastwc.counting.ranked import Ranked
from fastwc.errors import InputError
from fastwc.inputs import reader
from fastwc.inputs.context import ReadContext
from fastwc.inputs.sample import sample
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens.text import Bytes, encode

_SAMPLE_BYTES = 1 << 20
_CANDIDATES = (512, 2048, MOST_CANDIDATES)  # The fewer, the nearer the CPU their table stays.
_MARGIN = 4  # how far the sample's k-th count must exceed its typical rest


def count(job: CountJob) -> Answer | None:
    """Return the answer if it is proved."""
    query, engine, tell = job.query, job.runtime.engine, job.runtime.report.tell
    k, stopped = query.k or 0, len(query.rule.stop_words)
    if not (candidates := _choose_candidates(job, k)):
        tell("sieve: not tried: the sample promises no proof")
        return None
    rows = Rows.from_pairs([(token, 0) for token in candidates])
    sieve = Sieve(job.seed, rows)
    for _, [part] in job.map("sieve", partial(_sift, query, job.seed, rows)):
        sieve.add(engine.view(part))
        engine.release([part])

    counts, largest_rest, tokens = sieve.result()
    top = _top(Rows.from_pairs([*zip(candidates, counts, strict=True)][stopped:]), k)
    last = top.counts[-1] if len(top) == k else 0
    evidence = f"place {k} has {last:,}; any token not counted has at most {largest_rest:,}"
    if last <= largest_rest:
        tell(f"sieve: not proved: {evidence}")
        return None
    tell(f"sieve: proved exact: {evidence}")
    ranked = Ranked([top]).pruned(min_count=query.min_count)
    return Answer(ranked, tokens - sum(counts[:stopped]), job.stats)


def _choose_candidates(job: CountJob, k: int) -> list[bytes]:
    """Return the stop words and the sample's commonest tokens, or none if a proof is unlikely."""
    table, stop_words, spec = Table(job.seed), job.query.rule.stop_words, job.corpus.spec
    try:
        blocks = reader.read(
            sample(job.corpus.sources, spec.cuts, _SAMPLE_BYTES), ReadContext(spec)
        )
        cutters.feed(job.query, blocks, table, job.seed, _SAMPLE_BYTES)
    except InputError:
        return []  # The full count will meet it too, and knows where in the file it is.
    sampled = table.pop_rows()
    tokens = total(sampled)
    for room in _CANDIDATES:
        common = [pair for pair in _top(sampled, room).pairs() if pair[0] not in stop_words]
        common = common[: max(room - len(stop_words), 0)]
        if len(common) >= k:
            # A token seen once stands for those that the sample has missed.
            others = tokens - sum(count for _, count in common if count > 1)
            next_best = common[-1][1] if len(sampled) > room else 1
            if common[k - 1][1] > _MARGIN * (others / slots_for(room) + next_best):
                return [*map(encode, sorted(stop_words)), *(encode(token) for token, _ in common)]
    return []


def _sift(
    query: Query, seed: int, candidates: Rows, blocks: Iterable[Bytes], context: Context
) -> Mapped:
    sieve = Sieve(seed, candidates, query.kernel)
    cutters.feed(query, blocks, sieve, seed, _SAMPLE_BYTES)
    with context.create_part() as file:
        file.write(sieve.tallies())
    return Mapped(None)


def _top(rows: Rows, k: int) -> Rows:
    heap = TopK(k)
    heap.add(rows)
    return heap.rows()
