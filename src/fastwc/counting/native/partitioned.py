"""The caller's side of hash partitions: their files, and the tasks that read them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from _fastwc.rows import pack
from fastwc.base.tuples import NamedTuple
from fastwc.counting.job import CountJob
from fastwc.counting.native import partitions
from fastwc.counting.native.partitions import TaskCounter, TaskSpec, Written
from fastwc.counting.native.shuffle import Shuffle, ShuffleSpec
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows, batches_in
from fastwc.runtime.task import Context, Outcome, Part, Task

if TYPE_CHECKING:
    from fastwc.counting.measures.measure import Measure

_LEAST_COMPACTED = 16 << 20

OpenCounter = Callable[[Context], AbstractContextManager[TaskCounter]]
Take = Callable[[Written, Sequence[Part]], None]


class ChunkCounts(NamedTuple):
    """What a map task wrote."""

    tokens: Written
    aside: Written = Written()  # the spans that are yet to be refined
    fragments: Sequence[tuple[int, Written]] = ()  # of unfinished documents, with their numbers
    matrix_part: int = 0  # the number of the part that holds the rows of a matrix

    @classmethod
    def of(cls, value: Sequence[Any]) -> Self:
        """Restore a task's value, which a checkpoint gives back as nested lists."""
        tokens, aside, fragments, matrix_part = value
        fragments = [(number, Written(*written)) for number, written in fragments]
        return cls(Written(*tokens), Written(*aside), fragments, matrix_part)


class Partitioned:
    """The files that tasks have written so far."""

    def __init__(
        self, job: CountJob, measures: tuple[Measure, ...] = (), name: str = "partition"
    ) -> None:
        plan, division = job.plan, job.plan.division
        files = ShuffleSpec(division.partitions, division.reduces, plan.engine == "cluster")
        self.spec = TaskSpec(
            job.query,
            plan.tokens,
            job.seed,
            plan.task_memory,
            plan.most_text,
            files,
            division.weighs,
            measures,
        )
        self.shuffle = Shuffle(job.runtime, files)
        self.spills = self.passed_over = 0
        self.weights = [0] * files.buckets
        self._long_tokens: list[int] = []
        self._job, self._name = job, name
        self._compact_at = _LEAST_COMPACTED

    def take(self, written: Written, parts: Sequence[Part]) -> None:
        self.shuffle.add([parts[number] for number in written.parts], written.size)
        self.spills += written.spills
        self.passed_over += written.passed_over
        self._long_tokens += written.long_tokens
        for number, weight in enumerate(written.weights):
            self.weights[number] += weight

    def check_room(self, to_refine: bool = False) -> None:
        """Call this once all is written, so that a refusal has the whole figure."""
        if self._job.headroom:
            self._job.headroom.admit_tokens(self._long_tokens, to_refine)

    def tasks(self, run: Callable[..., Any]) -> list[Task]:
        """Make the tasks that call `run(partitions, context)` on each reducer's share."""
        files = self.shuffle.spec
        shares = map(files.buckets_of, range(files.readers))
        return [
            self.shuffle.task(f"{self._name} {n}", partial(run, share), n, len(share))
            for n, share in enumerate(shares)
        ]

    def reduce(self, stage: str, run: Callable[..., Any], basis: int = 0) -> list[Outcome]:
        """Run those tasks, and free the files."""
        return self.shuffle.consume(stage, self.tasks(run), basis)

    def totals(self) -> Ranked:
        """Return each distinct token once, in any order. The partitions' files stay."""
        runtime = self._job.runtime
        outcomes = runtime.run("totals", self.tasks(partial(partitions.write_totals, self.spec)))
        files = [runtime.engine.view(part) for _, [part] in outcomes]
        return Ranked(chain.from_iterable(map(batches_in, files)), files)

    def has_grown(self) -> bool:
        plan, shuffle = self._job.plan, self.shuffle
        is_large = shuffle.size >= self._compact_at and shuffle.writers >= 2 * plan.workers
        return plan.compacts and is_large

    def compact(self) -> None:
        """Merge the files, if the first partition shows that this will at least halve them."""
        probe = self.shuffle.task("partition 0", partial(partitions.repetition, self.spec), 0)
        [(repetition, _)] = self._job.runtime.run("probe", [probe])
        if repetition >= 2:
            outcomes = self.reduce("compact", partial(partitions.compact, self.spec))
            for reader, (value, parts) in enumerate(outcomes):
                self.shuffle.add(parts, Written(*value).size, reader)
        self.shuffle.writers = 0
        self._compact_at = max(3 * self.shuffle.size, _LEAST_COMPACTED)


def add_rows(
    job: CountJob, stage: str, open_counter: OpenCounter, batches: Iterator[Rows], to: Partitioned
) -> None:
    """Partition tokens that the caller has, and that are counted already."""
    groups = _packed_groups(batches, job.plan.division.excerpt_size)
    tasks = (
        Task(f"counted rows, part {n}", partial(add_packed, open_counter, group))
        for n, group in enumerate(groups)
    )
    if first := next(tasks, None):
        for value, parts in job.runtime.run(stage, chain([first], tasks)):
            to.take(Written(*value), parts)


def add_packed(open_counter: OpenCounter, segments: list[bytes], context: Context) -> Written:
    with open_counter(context) as counter:
        for packed in segments:
            counter.sink.add_packed(packed)
    return counter.written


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
