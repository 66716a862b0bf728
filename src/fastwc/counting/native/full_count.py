"""The partition engine: an exact count of every token, in bounded memory, as stages of a job.

map      chunks to hash partitions of spans
compact  those files merged, whenever they have grown with the input and not the vocabulary
refine   distinct spans to partitions of tokens, if the rule rewrites or drops any
add      saved counts, and the n-grams across the edges of chunks, to partitions
sample   one partition to splitters, unless a heap will do
reduce   partitions added up, and then to a heap, or scattered into ranges
sort     each range to its place in the answer
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from fastwc._native.heap import TopK
from fastwc._native.rows import pack
from fastwc.counting.job import CountJob
from fastwc.counting.native import partitions, ranges
from fastwc.counting.native.partitions import TaskSpec, Written
from fastwc.counting.native.shuffle import Shuffle, ShuffleSpec
from fastwc.counting.query import Answer
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows, batches_in
from fastwc.runtime import atomic
from fastwc.runtime.task import Outcome, Task

_LEAST_COMPACTED = 16 << 20


def count(job: CountJob) -> Answer:
    job.runtime.report.tell("full count")
    counted = _Partitioned(job)
    counted.map_text()
    if job.query.refines_later:
        counted.refine()
    counted.add(job.final_tokens())
    if counted.spills:
        job.runtime.report.tell(f"spills: {counted.spills:,} partitions written before their end")
    if job.plan.order == "heap":
        return _by_heap(job, counted)
    return _Scattered(job, counted).sort()


class _Partitioned:
    """The tokens so far, in the files of a shuffle."""

    def __init__(self, job: CountJob) -> None:
        plan, division = job.plan, job.plan.division
        files = ShuffleSpec(division.partitions, division.reduces, plan.engine == "cluster")
        self.spec = TaskSpec(job.query, job.seed, plan.task_memory, plan.most_text, files)
        self.shuffle = Shuffle(job.runtime, files)
        self.spills = 0
        self._job = job
        self._compact_at = _LEAST_COMPACTED

    def map_text(self) -> None:
        count_chunk = partial(partitions.count_chunk, self.spec)
        self._take(self._job.map("map", count_chunk, self._has_grown, self._compact))

    def refine(self) -> None:
        self._take(self.reduce("refine", partial(partitions.refine, self.spec)))

    def add(self, batches: Iterator[Rows]) -> None:
        groups = _packed_groups(batches, self._job.plan.division.excerpt_size)
        tasks = (
            Task(f"counted rows, part {n}", partial(partitions.add_counted, self.spec, group))
            for n, group in enumerate(groups)
        )
        if first := next(tasks, None):
            self._take(self._job.runtime.run("add", chain([first], tasks)))

    def reduce(self, stage: str, run: Callable[..., Any], basis: int = 0) -> list[Outcome]:
        """Call `run(partitions, context)` on each reducer's share, and free the files."""
        files = self.shuffle.spec
        shares = map(files.buckets_of, range(files.readers))
        tasks = [
            self.shuffle.task(f"partition {n}", partial(run, share), n, len(share))
            for n, share in enumerate(shares)
        ]
        return self.shuffle.consume(stage, tasks, basis)

    def _take(self, outcomes: Iterable[Outcome]) -> None:
        for value, parts in outcomes:
            written = Written(*value)
            self.shuffle.add(parts, written.size)
            self.spills += written.spills

    def _has_grown(self) -> bool:
        plan, shuffle = self._job.plan, self.shuffle
        is_large = shuffle.size >= self._compact_at and shuffle.writers >= 2 * plan.workers
        return plan.compacts and is_large

    def _compact(self) -> None:
        """Merge the files, if the first partition shows that this will at least halve them."""
        probe = self.shuffle.task("partition 0", partial(partitions.repetition, self.spec), 0)
        [(repetition, _)] = self._job.runtime.run("probe", [probe])
        if repetition >= 2:
            outcomes = self.reduce("compact", partial(partitions.compact, self.spec))
            for reader, (value, parts) in enumerate(outcomes):
                self.shuffle.add(parts, Written(*value).size, reader)
        self.shuffle.writers = 0
        self._compact_at = max(3 * self.shuffle.size, _LEAST_COMPACTED)


def _packed_groups(batches: Iterator[Rows], size: int) -> Iterator[list[bytes]]:
    group, held = [], 0
    for rows in batches:
        group.append(bytes(pack(rows)))
        held += len(group[-1])
        if held >= size:
            yield group
            group, held = [], 0
    if group:
        yield group


def _by_heap(job: CountJob, counted: _Partitioned) -> Answer:
    heap, tokens = TopK(job.query.k or 0), 0
    for value, [part] in counted.reduce("reduce", partial(partitions.keep_top, counted.spec)):
        heap.add(next(batches_in(job.runtime.engine.view(part))))
        tokens += value
    return Answer(Ranked([heap.rows()]), tokens, job.stats)


class _Scattered:
    """The distinct tokens, in the ranges of a second shuffle."""

    def __init__(self, job: CountJob, counted: _Partitioned) -> None:
        plan, splitters = job.plan, _choose_splitters(job, counted)
        count = len(splitters) + 1
        files = ShuffleSpec(count, min(count, plan.division.sorts), plan.engine == "cluster")
        self._job, self._shuffle = job, Shuffle(job.runtime, files)
        self._output = job.query.output if plan.workers_write else None
        self._basis = zlib.crc32(pack(splitters))
        self._reducers: list[ranges.Scattered] = []
        scatter = partial(ranges.scatter, counted.spec, splitters, files, self._output)
        for value, parts in counted.reduce("reduce", scatter, self._basis):
            self._reducers.append(ranges.Scattered(*value))
            self._shuffle.add(parts, self._reducers[-1].size)

    def sort(self) -> Answer:
        job, tokens = self._job, sum(reducer.tokens for reducer in self._reducers)
        if output := self._output:
            with atomic.drafting(output.path) as draft:
                with atomic.blaming(output.path), open(draft, "wb") as file:
                    start = file.write(output.format.heading)
                self._run(
                    lambda at: partial(ranges.sort_to_text, ranges.Place(output, draft, start + at))
                )
            return Answer(Ranked([]), tokens, job.stats, is_written=True)
        outcomes = self._run(lambda _: ranges.sort_to_part)
        files = [job.runtime.engine.view(part) for _, [part] in outcomes]
        return Answer(Ranked(chain.from_iterable(map(batches_in, files)), files), tokens, job.stats)

    def _run(self, sorter_at: Callable[[int], Callable[..., None]]) -> list[Outcome]:
        """Sort the ranges that hold the first k rows. `sorter_at` is given each task's offset."""
        files, k = self._shuffle.spec, self._job.query.k
        wanted = sum(sum(reducer.rows) for reducer in self._reducers) if k is None else k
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


def _choose_splitters(job: CountJob, counted: _Partitioned) -> Rows:
    if counted.shuffle.size < ranges.RANGE_BYTES // 2:
        return Rows.from_pairs([])
    sample = counted.shuffle.task("partition 0", partial(ranges.sample, counted.spec), 0)
    [(_, [part])] = job.runtime.run("sample", [sample])
    return next(batches_in(job.runtime.engine.view(part)))
