"""The caller's side of the shuffle: which runs each reducer is to read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from fastwc.counting import mapper, rows
from fastwc.counting.mapper import Layout
from fastwc.counting.rows import Rows
from fastwc.runtime.job import Job
from fastwc.runtime.task import Outcome, Part, Task

_TASK_BYTES = 32 << 20


class Shuffle:
    def __init__(self, job: Job, layout: Layout) -> None:
        self.layout = layout
        self._job = job
        self._runs: dict[int, list[Part]] = {}
        self._held: list[str] = []
        self._spills = 0

    def __bool__(self) -> bool:
        return bool(self._runs or self._held)

    def add(self, outcome: Outcome) -> None:
        """Take the runs of a finished task."""
        self._spills += outcome.value["spills"]
        for partition, run in zip(outcome.value["partitions"], outcome.parts, strict=True):
            self._runs.setdefault(partition, []).append(run)

    def hold(self, batches: Iterable[Rows]) -> None:
        """Put rows that the caller has on disk, in files of about one task's worth."""
        rest = filter(rows.length, batches)
        for first in rest:
            self._held.append(self._job.scratch.new_path())
            rows.write(self._held[-1], _one_task(first, rest))

    def map_held(self, stage: str) -> None:
        """Have the held rows made into runs."""
        run = partial(mapper.map_rows, self.layout)
        tasks = [Task(f"counted rows, part {n}", run, [path]) for n, path in enumerate(self._held)]
        for outcome in self._job.run(stage, tasks) if tasks else ():
            self.add(outcome)
        while self._held:
            os.unlink(self._held.pop())

    def reduce(self, stage: str, run: Callable[..., Any]) -> Iterator[Outcome]:
        """Call `run(partition, context)` on each partition's runs, and then free them."""
        if self._spills:
            budget = f"{self.layout.budget / 1e6:.0f} MB"
            self._job.report.tell(f"spills: {self._spills}, each from a table limited to {budget}")
        # Empty partitions are tasks too, so that a checkpoint's tasks keep their numbers.
        needs = [self._runs.get(partition, []) for partition in range(self.layout.reduces)]
        tasks = [Task(f"partition {n}", partial(run, n), runs) for n, runs in enumerate(needs)]
        for partition, outcome in enumerate(self._job.run(stage, tasks)):
            self._job.engine.release(needs[partition])
            yield outcome


def _one_task(first: Rows, rest: Iterator[Rows]) -> Iterator[Rows]:
    yield first
    size = rows.size(first)
    while size < _TASK_BYTES and (batch := next(rest, None)):
        yield batch
        size += rows.size(batch)
