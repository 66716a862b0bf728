"""The partition engine: an exact count of every token, in bounded memory, as stages of a job.

map        counts chunks into hash partitions of tokens, and of the spans that are set aside
compact    merges those files, whenever they have grown with the input and not the vocabulary
refine     turns each distinct span that was set aside into tokens, and partitions those
transform  calls the function of `--transform` on each distinct token, and partitions the results
add        partitions saved counts, and the n-grams across the edges of chunks
again      partitions the distinct keys of `--distinct` by their tokens, without their values
sample     chooses splitters from one partition, unless a heap will do
reduce     adds up each partition, and gives its rows to a heap or scatters them into ranges
sort       sorts each range, and puts it in its place in the answer
"""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import partial
from itertools import chain

from _fastwc.order.heap import TopK
from _fastwc.rows import pack
from fastwc.counting.job import CountJob
from fastwc.counting.native import partitions, passes, ranges
from fastwc.counting.native.partitioned import OpenCounter, Partitioned, add_rows
from fastwc.counting.native.partitions import Written
from fastwc.counting.native.passes import Shortfall
from fastwc.counting.native.shuffle import Shuffle, ShuffleSpec
from fastwc.counting.query import Answer, TextFile
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows, batches_in
from fastwc.runtime import atomic
from fastwc.runtime.task import Outcome


def count(job: CountJob, shortfall: Shortfall | None = None) -> Answer:
    """After a sieve that fell short, count only the tokens that could still reach the top."""
    job.runtime.report.tell("second pass" if shortfall else "full count")
    breakdown = job.query.breakdown
    counted = Partitioned(job, breakdown.measures(with_distinct=False) if breakdown else ())
    unfiltered = partial(partitions.partitioning, counted.spec)
    open_counter: OpenCounter = unfiltered
    if shortfall:
        open_counter = partial(shortfall.open_filtered, unfiltered)
    elif job.query.only and not job.query.selection.keeps_records_apart:
        open_counter = partial(partitions.partitioning_shortlist, counted.spec)
    spills = _map(job, open_counter, counted)
    add_rows(job, "add", open_counter, job.final_tokens(), counted)
    if shortfall:
        add_rows(job, "add-known", unfiltered, iter([shortfall.known]), counted)
    counted.check_room()
    if spills := spills + counted.spills:
        job.runtime.report.tell(f"spills: {spills:,} partitions written before their end")
    if running := job.running:
        running.totals = counted.totals()
        counted.passed_over = running.passed_over = running.passed_over + counted.passed_over
        if not running.is_ranked:
            return Answer(Ranked([]), 0, job.stats)
    if breakdown and breakdown.measures() != counted.spec.measures:
        counted = _count_again(counted, Partitioned(job, breakdown.measures()))
    answer = _by_heap(job, counted) if job.plan.order == "heap" else _Scattered(job, counted).sort()
    tokens = shortfall.tokens if shortfall else answer.tokens + counted.passed_over
    return answer._replace(tokens=tokens)


def _map(job: CountJob, open_counter: OpenCounter, counted: Partitioned) -> int:
    """Count the text's final tokens. Return how often other partitions than theirs spilled."""
    if not job.plan.tokens.transforms_later:
        return passes.run(job, "map", "refine", open_counter, counted.take, counted)
    from fastwc.counting.native import transform

    tokens = Partitioned(job)
    open_tokens = partial(partitions.partitioning, tokens.spec)
    spills = passes.run(job, "map", "refine", open_tokens, tokens.take, tokens)
    tokens.check_room(to_refine=True)
    transform.run(job, tokens, open_counter, counted)
    return spills + tokens.spills


def _count_again(pairs: Partitioned, counted: Partitioned) -> Partitioned:
    task = partial(partitions.count_again, pairs.spec, counted.spec)
    for value, parts in pairs.reduce("again", task):
        counted.take(Written(*value), parts)
    return counted


def _by_heap(job: CountJob, counted: Partitioned) -> Answer:
    """Rank with a heap. No token has a count above its partition's weight, so the heaviest
    partitions go first, and those that are lighter than the k-th count found there are skipped.
    """
    k, files, weights = job.query.k or 0, counted.shuffle.spec, counted.weights
    heap, left = TopK(k), set(range(files.buckets))

    def reduce(stage: str, numbers: set[int]) -> int:
        tasks, tokens = [], 0
        for n in range(files.readers):
            if share := [number for number in files.buckets_of(n) if number in numbers]:
                run = partial(partitions.keep_top, counted.spec, share)
                tasks.append(counted.shuffle.task(f"partition {n}", run, n, len(share)))
        for value, [part] in job.runtime.run(stage, tasks):
            heap.add(next(batches_in(job.runtime.engine.view(part))))
            tokens += value
        return tokens

    if job.plan.division.weighs:
        heaviest = set(sorted(left, key=weights.__getitem__)[-2 * k :])
        reduce("reduce-heaviest", heaviest)
        found = heap.rows()
        bar = found.counts[-1] if len(found) == k else job.query.min_count
        reduce("reduce", {number for number in left - heaviest if weights[number] >= bar})
        tokens = sum(weights)
    else:
        tokens = reduce("reduce", left)
    return Answer(Ranked([heap.rows()]), tokens, job.stats)


class _Scattered:
    """The distinct tokens, in the ranges of a second shuffle."""

    def __init__(self, job: CountJob, counted: Partitioned) -> None:
        plan, splitters = job.plan, _choose_splitters(job, counted)
        count = len(splitters) + 1
        files = ShuffleSpec(count, min(count, plan.division.sorts), plan.engine == "cluster")
        self._job, self._shuffle = job, Shuffle(job.runtime, files)
        self._spec = counted.spec
        self._output = job.query.output if plan.workers_write else None
        self._basis = zlib.crc32(pack(splitters))
        self._reducers: list[ranges.Scattered] = []
        scatter = partial(ranges.scatter, counted.spec, splitters, files, self._output)
        for value, parts in counted.reduce("reduce", scatter, self._basis):
            self._reducers.append(ranges.Scattered(*value))
            self._shuffle.add(parts, self._reducers[-1].size)

    def sort(self) -> Answer:
        job, tokens = self._job, sum(reducer.tokens for reducer in self._reducers)
        if self._output:
            self._write(self._output)
            return Answer(Ranked([]), tokens, job.stats, True, written_rows=self._rows)
        if job.query.has_groups and job.query.k is not None:
            return Answer(self._first_of_groups(job.query.k), tokens, job.stats)
        files = self._sorted_files(ranges.sort_to_part)
        return Answer(Ranked(chain.from_iterable(map(batches_in, files)), files), tokens, job.stats)

    @property
    def _rows(self) -> int:
        return sum(sum(reducer.rows) for reducer in self._reducers)

    def _write(self, output: TextFile) -> None:
        with atomic.drafting(output.path) as draft:
            with atomic.blaming(output.path), open(draft, "wb") as file:
                start = file.write(output.format.heading)
            place = partial(ranges.Place, output, draft)
            self._run(lambda at: partial(ranges.sort_to_text, place(start + at)))

    def _first_of_groups(self, k: int) -> Ranked:
        """Each task keeps k rows of a group, but a group may reach over several tasks."""
        from fastwc.counting.measures import layout

        breakdown = self._job.query.breakdown
        assert breakdown
        files = self._sorted_files(partial(ranges.sort_groups_to_part, self._spec))
        pieces = Ranked(chain.from_iterable(map(batches_in, files)), files).batches()
        return Ranked(layout.first_of_groups(pieces, breakdown.groups, k), files)

    def _sorted_files(self, sorter: Callable[..., None]) -> list[memoryview]:
        return [self._job.runtime.engine.view(part) for _, [part] in self._run(lambda _: sorter)]

    def _run(self, sorter_at: Callable[[int], Callable[..., object]]) -> list[Outcome]:
        """Sort the ranges that hold the first k rows. `sorter_at` is given each task's offset."""
        files, query = self._shuffle.spec, self._job.query
        k = None if query.has_groups else query.k
        wanted = self._rows if k is None else k
        tasks, offset = [], 0
        for reader in range(files.readers):
            share = files.buckets_of(reader)
            if wanted > 0:
                run = partial(sorter_at(offset), self._job.plan.task_memory, share, wanted)
                tasks.append(self._shuffle.task(f"range {reader}", run, reader, len(share)))
            for reducer in self._reducers:
                wanted -= sum(reducer.rows[share.start : share.stop])
                offset += sum(reducer.text_sizes[share.start : share.stop])
        return self._shuffle.consume("sort", tasks, self._basis)


def _choose_splitters(job: CountJob, counted: Partitioned) -> Rows:
    if counted.shuffle.size < ranges.RANGE_BYTES // 2:
        return Rows.from_pairs([])
    sample = counted.shuffle.task("partition 0", partial(ranges.sample, counted.spec), 0)
    [(_, [part])] = job.runtime.run("sample", [sample])
    return next(batches_in(job.runtime.engine.view(part)))
