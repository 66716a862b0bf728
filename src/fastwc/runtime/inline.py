"""The engines for jobs too small to repay a pool: each task runs in the caller, at once."""

from __future__ import annotations

import io
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import IO

from fastwc.runtime.engine import Attempt, Engine
from fastwc.runtime.task import Context, Outcome, Part, Task


class InlineEngine(Engine):
    """Parts are files, in folders that `new_path` names."""

    name = "inline"
    slots = 1

    def __init__(self, new_path: Callable[[], str]) -> None:
        self._new_path = new_path

    def start(self, attempt: Attempt) -> None:
        attempt.end(self._run(attempt.task))

    def _run(self, task: Task) -> Outcome:
        context = self._context(task.needs)
        return Outcome(task.run(context), context.commit())

    def _context(self, needs: Sequence[Part]) -> Context:
        return Context(needs, self._new_path(), lambda _: None, in_worker=False)

    def cancel(self, attempt: Attempt) -> None:
        """An attempt is over by the time `start` returns."""

    def pulse(self, attempt: Attempt) -> object:
        return object()

    def close(self) -> None:
        """Nothing outlives `start`."""


class MemoryEngine(InlineEngine):
    """Parts are `bytes`, so the job needs no disk. Its tasks must open files by their context."""

    name = "memory"

    def __init__(self) -> None:
        """There is no folder."""

    def run_all(self, tasks: Iterable[Task]) -> Generator[Outcome, None, None]:
        """Run a stage with no coordinator."""
        yield from map(self._run, tasks)

    def _context(self, needs: Sequence[Part]) -> Context:
        return _MemoryContext(needs)

    def view(self, part: Part) -> memoryview:
        return memoryview(part)

    def release(self, parts: Iterable[Part]) -> None:
        """A part is freed with the last reference to it."""


class _MemoryContext(Context):
    def __init__(self, needs: Sequence[Part]) -> None:
        super().__init__(needs, "", lambda _: None, in_worker=False)
        self._created: list[_MemoryPart] = []

    def create_part(self) -> IO[bytes]:
        self.parts += 1
        self._created.append(_MemoryPart())
        return self._created[-1]

    def open_input(self, number: int) -> IO[bytes]:
        return io.BytesIO(self.inputs[number])

    def temporary_file(self) -> IO[bytes]:
        return io.BytesIO()

    def commit(self) -> list[Part]:
        return [part.getvalue() for part in self._created]


class _MemoryPart(io.BytesIO):
    def close(self) -> None:
        """The content has to outlive the task's `with` block."""
