"""A job: the engine, scratch folder and checkpoint that its stages share."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from fastwc.errors import is_full_disk
from fastwc.runtime import machine
from fastwc.runtime.coordinator import Coordinator
from fastwc.runtime.engine import Engine
from fastwc.runtime.inline import InlineEngine
from fastwc.runtime.pool import PoolEngine
from fastwc.runtime.report import Report
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Outcome, Task

if TYPE_CHECKING:
    from fastwc.runtime.checkpoint import Checkpoint


class Job:
    """Use it in a `with` block: leaving stops every task and removes every temporary file.

    Tasks run on the cluster if the settings name one, else in the caller if `inline`, else in a
    pool.
    """

    def __init__(self, settings: Settings, *, inline: bool = False) -> None:
        self.report = Report(settings.progress, settings.verbose)
        self._checkpoint: Checkpoint | None = None
        with ExitStack() as stack:
            stack.callback(self.report.clear_bar)
            self.scratch = Scratch(settings.temp_dir)
            stack.callback(self.scratch.close)
            if settings.checkpoint:
                from fastwc.runtime import checkpoint

                self._checkpoint = checkpoint.Checkpoint(
                    settings.checkpoint, self.scratch, self.report
                )
                stack.callback(self._checkpoint.close)
            self.engine = self._open_engine(settings, inline)
            stack.callback(self.engine.close)
            self._resources = stack.pop_all()

    def _open_engine(self, settings: Settings, inline: bool) -> Engine:
        if settings.cluster is not None:
            from fastwc.runtime.cluster import ClusterEngine

            return ClusterEngine(settings, self.scratch)
        if inline:
            return InlineEngine(self.scratch)
        return PoolEngine(settings.workers or machine.cpus(), self.scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._resources.close()
        if is_full_disk(error):
            raise self.scratch.refusal(error) from error

    def settle(self, identity: object, plan: dict[str, Any]) -> dict[str, Any]:
        """Fix the choices that tasks depend on: `plan`, or those of the run being resumed.

        `identity` is JSON data that differs whenever the answer could. Call this before `run`.
        """
        return self._checkpoint.adopt(identity, plan) if self._checkpoint else plan

    def run(
        self,
        stage: str,
        tasks: Iterable[Task],
        *,
        total: int | None = None,
        live: bool = False,
        ahead: int | None = None,
    ) -> Generator[Outcome, None, None]:
        """Run a stage, yielding each task's outcome exactly once, in the order of the tasks.

        stage: a name; under a checkpoint, one lower-case word that the job uses once.
        total: the sum of the tasks' sizes, for the progress bar.
        live: `tasks` may block, so it is read in a thread of its own.
        ahead: how many tasks may be started beyond the outcomes that the caller has taken.
        """
        if total is None and isinstance(tasks, Sequence):
            total = sum(task.size for task in tasks)
        coordinator = Coordinator(stage, self.engine, self._checkpoint, self.report)
        return coordinator.outcomes(tasks, total, live, ahead)
