"""The top k without holding the vocabulary.

A sample chooses candidates. One pass counts them exactly, and adds every other token to one of many
bucket counters, which bounds that token's count. So if the k-th candidate's count is greater than
every bucket counter, the top k candidates are the top k tokens. If not, only the tokens of the
bucket counters that reached it need a second pass.

The commonest long n-grams are too rare to be in a sample. A *wide* sieve has so many bucket
counters that theirs stand out, and the second pass counts only the tokens of the highest.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, starmap, takewhile
from operator import mul

from _fastwc.count.sieve import FEW_CANDIDATES, LONGEST_OF_FEW, MOST_CANDIDATES, Sieve, SieveFilter
from _fastwc.count.table import Table
from _fastwc.order.heap import TopK
from _fastwc.rows import pack, total
from fastwc.base.tuples import NamedTuple
from fastwc.counting.job import CountJob
from fastwc.counting.native import cutters, passes
from fastwc.counting.native.partitioned import OpenCounter
from fastwc.counting.native.partitions import TaskCounter, Written
from fastwc.counting.native.passes import Shortfall
from fastwc.counting.query import Answer
from fastwc.counting.ranked import Ranked
from fastwc.errors import InputError
from fastwc.inputs.read.sample import sample
from fastwc.rows import Rows
from fastwc.runtime.task import Context, Part
from fastwc.tokens.text import encode

# Each size is a number of candidates, and the log2 of the number of bucket counters. A smaller
# sieve fits a faster cache of the CPU.
_SIZES = ((512, 10), (1024, 12), (2048, 13), (4096, 14), (8192, 15), (MOST_CANDIDATES, 16))
# The sample's k-th count must be this many times its typical bucket counter: the first margin makes
# a proof likely, and the second makes a second pass much shorter than the full count.
_PROOF_MARGIN, _FILTER_MARGIN = 3.5, 1.5
# The smallest sieve is tried on the sample, so its largest bucket counter is known and needs less
# margin. Some common tokens are not among its candidates, so its seed must keep them apart.
_FEW_BUCKET_BITS, _FEW_MARGIN, _FEW_LEAST_SEEN, _FEW_SEEDS = 11, 1.5, 100, 8
_WIDE_ROOM = 4096  # the candidates of a wide sieve
_SAMPLE_MEMORY = 32 << 20  # N-grams can take many times the room of their text.
# Where a condition leaves one token in so many bytes, counting costs less than a second pass might.
_SPARSE_BYTES = 512
_LEAST_SEEN = 3  # Fewer sightings in a sample may be chance.
_CHANCE_DEVIATIONS = 8  # No bucket counter gets so far above the mean by chance.
_GUESSED_SHARE = 128  # A guess lets about one token in this many into the second pass.


class SieveSpec(NamedTuple):
    seed: int
    candidates: Rows  # the stop words first; the counts are not used
    bucket_bits: int
    kernel: str


def count(job: CountJob) -> Answer | Shortfall | None:
    """Return the answer if it is proved, and None if a sample shows that a sieve cannot help."""
    query, engine, tell = job.query, job.runtime.engine, job.runtime.report.tell
    k, stopped = query.k or 0, len(job.plan.tokens.late_stop_words)
    sampled, spans_aside = _count_sample(job)
    if not (spec := _choose(job, k, sampled)):
        tell(f"sieve: not tried: in a sample, place {k} does not stand out")
        return None
    sieve = Sieve(*spec)

    def take(written: Written, parts: Sequence[Part]) -> None:
        sieve.add(engine.view(tallies := parts[written.parts[0]]))
        engine.release([tallies])

    # Many small chunks would each write a wide sieve's tallies, or the same spans set aside.
    is_wide = spec.bucket_bits == job.plan.wide_sieve
    division = None if is_wide or spans_aside > len(sampled) // 4 else job.plan.division.for_sieve()
    del sampled
    passes.run(job, "sieve", "sieve-refine", partial(_open_sieve, spec), take, division=division)
    for rows in job.final_tokens():
        sieve.add_packed(pack(rows))

    hits, histogram = sieve.hits(), sieve.histogram()
    tokens = sum(hits[stopped:]) + sum(starmap(mul, histogram.items()))
    found = Rows(array("q", hits), spec.candidates.offsets, spec.candidates.data)[stopped:]

    def shortfall(top: Rows, bound: int, guess: int = 0) -> Shortfall | None:
        """Say what is still to be counted, if no token outside `top` has more than `bound`."""
        needed = top.counts[-1] if len(top) == k else query.min_count
        evidence = f"place {k} needs {needed:,}; any token not counted has at most {bound:,}"
        if bound < needed:
            tell(f"sieve: proved exact: {evidence}")
            return None
        opened = sieve.buckets_between(max(needed, guess), bound)
        still_open = f"{opened.count(1):,} of {len(opened):,} bucket counters stay open"
        tell(f"sieve: not proved: {evidence}; {still_open}")
        made = Shortfall(top, tokens, partial(_open_filtered, spec, opened))
        if guess <= needed:
            return made
        return made._replace(remainder=lambda it: shortfall(_top(it.batches(), k), guess - 1))

    top = _top([found], k, query.min_count)
    guess = _guess_place(histogram, k) if is_wide else 0
    return shortfall(top, max(histogram), guess) or Answer(Ranked([top]), tokens, job.stats)


def _guess_place(histogram: dict[int, int], k: int) -> int:
    """Guess a count that the k-th place reaches, from the bucket counters alone; 0 if none stands
    out. Few tokens are in the counters that reach it. If it is too high, a third pass follows.
    """
    tokens, buckets = sum(starmap(mul, histogram.items())), sum(histogram.values())
    counts = sorted(histogram, reverse=True)
    kth = counts[bisect_left([*accumulate(histogram[count] for count in counts)], k)]
    if kth < (mean := tokens / buckets) + _CHANCE_DEVIATIONS * mean**0.5:
        return 0
    room = tokens // _GUESSED_SHARE
    for count in counts[counts.index(kth) + 1 :]:
        if (room := room - count * histogram[count]) < 0:
            return max(count + 1, kth // 2)
    return kth // 2


@contextmanager
def _open_sieve(spec: SieveSpec, context: Context) -> Iterator[TaskCounter]:
    sieve = Sieve(*spec)
    yield (counter := TaskCounter(sieve))
    with context.create_part() as file:
        file.write(sieve.tallies())
    counter.written = Written([context.parts - 1])


@contextmanager
def _open_filtered(
    spec: SieveSpec, open_buckets: bytes, open_counter: OpenCounter, context: Context
) -> Iterator[TaskCounter]:
    with open_counter(context) as counter:
        counter.sink = SieveFilter(Sieve(*spec), open_buckets, counter.sink)
        yield counter


def _choose(job: CountJob, k: int, sampled: Rows) -> SieveSpec | None:
    """Choose the smallest sieve that is likely to give a proof, or else one that can filter."""
    stop_words = job.plan.tokens.late_stop_words
    if spec := _choose_few(job, k, sampled):
        return spec
    if job.query.selection.where and 0 < total(sampled) < job.plan.sample[0] // _SPARSE_BYTES:
        return None
    tokens, repeated = total(sampled), _top([sampled], k + len(stop_words), _LEAST_SEEN)
    is_flat = not sampled or len(repeated) < min(k, len(sampled))
    for room, bucket_bits in () if is_flat else _SIZES:
        if room < min(8 * k + len(stop_words), MOST_CANDIDATES):
            continue
        seen = _top([sampled], room)
        if not (common := _without(stop_words, seen)[: room - len(stop_words)]):
            return None
        # A token seen once stands for those that the sample has missed.
        typical = (tokens - total(seen) + seen.counts.tolist().count(1)) / (1 << bucket_bits)
        next_best = common.counts[-1] if len(sampled) > room else 1
        kth = common.counts[min(k, len(common)) - 1]
        is_likely = kth > _PROOF_MARGIN * (typical + next_best)
        can_filter = kth >= _LEAST_SEEN and kth > _FILTER_MARGIN * (typical + next_best)
        may_filter = room == MOST_CANDIDATES and not (job.plan.wide_sieve or job.plan.inflates)
        if is_likely or (can_filter and may_filter):
            if stop_words:
                chosen = [*map(encode, sorted(stop_words)), *map(common.token, range(len(common)))]
                common = Rows.from_pairs([(token, 0) for token in chosen])
            return SieveSpec(job.seed, common, bucket_bits, job.query.kernel)
    if not job.plan.wide_sieve:
        return None
    candidates = _top([sampled], _WIDE_ROOM, 2)
    return SieveSpec(job.seed, candidates, job.plan.wide_sieve, job.query.kernel)


def _choose_few(job: CountJob, k: int, sampled: Rows) -> SieveSpec | None:
    """Return a sieve of a few short candidates, if it proves the sample's top k with ease."""
    stop_words = job.plan.tokens.late_stop_words
    if k + len(stop_words) > FEW_CANDIDATES:
        return None
    seen = [
        (encode(t), n) for t, n in _top([sampled], FEW_CANDIDATES).pairs() if t not in stop_words
    ]
    common = [pair for pair in seen if len(pair[0]) <= LONGEST_OF_FEW]
    if len(common) < k or (kth := common[k - 1][1]) < _FEW_LEAST_SEEN:
        return None
    chosen = [*map(encode, sorted(stop_words)), *(token for token, _ in common)]
    candidates = Rows.from_pairs([(token, 0) for token in chosen[:FEW_CANDIDATES]])
    best, limit, packed = None, kth / _FEW_MARGIN, pack(sampled)
    for n in range(_FEW_SEEDS):
        spec = SieveSpec(job.seed ^ n, candidates, _FEW_BUCKET_BITS, job.query.kernel)
        (sieve := Sieve(*spec)).add_packed(packed)
        if (largest := max(sieve.bucket_counts())) < limit:
            best, limit = spec, largest
        if largest * _FEW_MARGIN**2 < kth:
            break
    return best


def _count_sample(job: CountJob) -> tuple[Rows, int]:
    """Return the sample's tokens, and how many distinct spans of it were set aside."""
    size, windows = job.plan.sample
    tokens, aside = Table(job.seed), Table(job.seed)
    plan, spec = job.plan.tokens, job.corpus.spec
    try:
        blocks = sample(job.corpus.sources, spec, size, windows, is_frugal=bool(job.headroom))
        blocks = takewhile(lambda _: tokens.nbytes + aside.nbytes < _SAMPLE_MEMORY, blocks)
        if plan.unit == "documents":
            from fastwc.counting.native.passages import PassageCutter

            cutter = PassageCutter(plan, tokens, job.seed, size)
            for passage in blocks:
                cutter.cut(passage)  # type: ignore[arg-type]
        else:
            cutters.feed(plan, blocks, tokens, aside, job.seed, size)
    except InputError:  # The full count will meet it too, and knows where in the file it is.
        return Rows.from_pairs([]), 0
    if spans_aside := len(aside):
        passes.refine(plan, [aside.pop_rows()], tokens)
    return tokens.pop_rows(), spans_aside


def _without(stop_words: frozenset[str], rows: Rows) -> Rows:
    if not stop_words:
        return rows
    from _fastwc.cut.filters import DropRule

    return DropRule(stop_words, 0).kept(rows)


def _top(batches: Iterable[Rows], k: int, min_count: int = 1) -> Rows:
    heap = TopK(k)
    for rows in batches:
        heap.add(rows, min_count)
    return heap.rows()
