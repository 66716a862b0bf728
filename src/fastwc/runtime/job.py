"""A job: the engine, scratch folder and checkpoint that its stages share."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from fastwc.errors import hide_our_frames, is_full_disk
from fastwc.runtime.engine import Engine
from fastwc.runtime.inline import InlineEngine, MemoryEngine
from fastwc.runtime.machine import cpus
from fastwc.runtime.report import Report
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Outcome, Task

if TYPE_CHECKING:
    from fastwc.runtime.checkpoint import Checkpoint
    from fastwc.runtime.scratch import Scratch


class Job:
    """Use it in a `with` block: leaving stops every task and removes every temporary file.

    Tasks run on the cluster if the settings name one, and else on `engine`: "pool", "inline" or
    "memory". A job imports only what its engine needs, since a small one is mostly start-up.
    """

    def __init__(self, settings: Settings, engine: str = "pool", waits: bool = False) -> None:
        """If it `waits`, the workers start only with the first stage."""
        self.report = Report(settings.progress, settings.verbose)
        self._scratch: Scratch | None = None
        self._checkpoint: Checkpoint | None = None
        with ExitStack() as stack:
            stack.callback(self.report.clear_bar)
            self.engine = (
                MemoryEngine() if engine == "memory" else self._open(settings, engine, stack)
            )
            stack.callback(self.engine.close)
            if not waits:
                self.engine.prepare()
            self._resources = stack.pop_all()

    def _open(self, settings: Settings, engine: str, stack: ExitStack) -> Engine:
        from fastwc.runtime.scratch import Scratch

        scratch = self._scratch = Scratch(settings.temp_dir)
        stack.callback(scratch.close)
        if settings.checkpoint:
            from fastwc.runtime.checkpoint import Checkpoint

            self._checkpoint = Checkpoint(settings.checkpoint, scratch, self.report)
            stack.callback(self._checkpoint.close)
        if settings.cluster is not None:
            from fastwc.runtime.cluster import ClusterEngine

            return ClusterEngine(settings, scratch)
        if engine == "inline":
            return InlineEngine(scratch.new_path)
        from fastwc.runtime.pool.engine import PoolEngine

        return PoolEngine(settings.workers or cpus(), scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._resources.close()
        if error:
            hide_our_frames(error)
        if self._scratch and is_full_disk(error):
            raise self._scratch.refusal(error) from error

    def new_path(self) -> str:
        """Name a temporary file of the job's. Local workers can read it."""
        assert self._scratch, "the memory engine has no files"
        return self._scratch.new_path()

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
        done: int = 0,
        live: bool = False,
        ahead: int | None = None,
        basis: int = 0,
    ) -> Generator[Outcome, None, None]:
        """Run a stage, yielding each task's outcome exactly once, in the order of the tasks.

        stage: a name; under a checkpoint, one lower-case word that the job uses once.
        total: the sum of the tasks' sizes, for the progress bar.
        done: how much of `total` an earlier call has covered.
        live: `tasks` may block, so it is read in a thread of its own.
        ahead: how many tasks may be started beyond the outcomes that the caller has taken.
        basis: a checksum of any choice since `settle` that the tasks depend on. A checkpoint's
            tasks are reused only if they had the same.
        """
        # No task in the caller's memory needs a retry, a backup or a progress bar.
        if isinstance(self.engine, MemoryEngine):
            return self.engine.run_all(tasks)
        from fastwc.runtime.coordinator import Coordinator, StageSpec

        self.engine.prepare()
        if total is None and isinstance(tasks, Sequence):
            total = sum(task.size for task in tasks)
        described = StageSpec(stage, total, done, basis)
        coordinator = Coordinator(described, self.engine, self._checkpoint, self.report)
        return coordinator.outcomes(tasks, live, ahead)
