"""What the coordinator asks of a place where tasks run, and when a worker's death is final."""

from __future__ import annotations

import os
import signal
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from fastwc.base.tuples import NamedTuple
from fastwc.errors import JobError
from fastwc.runtime.task import Outcome, Part, Task


class Death(NamedTuple):
    """The worker ended before the task did."""

    status: int  # the exit status, or minus the signal
    began: bool  # whether the task had reached it


Ending = Outcome | Death | BaseException


class Attempt:
    """One try at a task. The engine raises `done` and calls `end` once, from any thread."""

    def __init__(self, task: Task, end: Callable[[Attempt, Ending], None]) -> None:
        self.task = task
        self.done = 0
        self.warnings: list[str] = []  # The engine appends them, and the coordinator takes them.
        self._end = end

    def end(self, ending: Ending) -> None:
        self._end(self, ending)


class Engine(ABC):
    """Starts attempts, reports how they end, and holds their parts."""

    name: str
    slots: int  # how many attempts run well at once

    @abstractmethod
    def start(self, attempt: Attempt) -> None:
        """Start an attempt now, even if every slot is held by a frozen one."""

    @abstractmethod
    def cancel(self, attempt: Attempt) -> None:
        """Stop an attempt, if this engine can. Whatever it reports later is ignored."""

    @abstractmethod
    def pulse(self, attempt: Attempt) -> object:
        """Return a value that keeps changing while the attempt's worker is alive."""

    def fetch(self, part: Part) -> str:
        """Return a path to a part on the caller's disk, good until the engine closes."""
        return str(part)

    def prepare(self) -> None:  # noqa: B027
        """Start any workers, unless that is done."""

    def view(self, part: Part) -> memoryview:
        """Return a part's content. The view stays good when the part is released."""
        from _fastwc.mapped import MappedFile

        return memoryview(MappedFile(self.fetch(part)))

    def release(self, parts: Iterable[Part]) -> None:
        """Free parts that no task will need again."""
        for part in parts:
            with suppress(FileNotFoundError):
                os.unlink(part)

    @abstractmethod
    def close(self) -> None:
        """Stop all attempts."""


_STRIKES = 3  # deaths after which a task is not tried again
_FALSE_STARTS = 100  # workers killed before their task began, after which the job fails
_FROM_OUTSIDE = {-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP}
_CAUSES = {
    -signal.SIGKILL: "likely out of memory: try a lower `--memory` or fewer `--workers`",
    -signal.SIGBUS: "likely the file was truncated while it was read",
    -signal.SIGSEGV: "likely a crash in native code",
    -signal.SIGABRT: "likely a crash in native code",
    -signal.SIGXCPU: "the CPU time limit was reached",
}


def describe(death: Death) -> str:
    if death.status >= 0:
        return f"exit status {death.status}"
    names = {member.value: member.name for member in signal.Signals}
    return names.get(-death.status, f"signal {-death.status}")


class Strikes:
    """Counts deaths against tasks.

    A crash always counts. A kill from outside may have hit the task by chance, so the count of
    kills is reset whenever another task finishes: a job that makes progress survives any number.
    """

    def __init__(self) -> None:
        self._crashes = Counter[int]()
        self._kills = Counter[int]()
        self._false_starts = 0

    def forgive(self) -> None:
        self._kills.clear()
        self._false_starts = 0

    def record(self, index: int, label: str, death: Death) -> None:
        """Raise if the task should not be tried again."""
        if death.status not in _FROM_OUTSIDE:
            self._crashes[index] += 1
        elif death.began:
            self._kills[index] += 1
        else:
            self._false_starts += 1
        out = self._crashes[index] + self._kills[index] >= _STRIKES
        if not death.began and (out or self._false_starts >= _FALSE_STARTS):
            raise JobError(f"workers keep ending before their task starts ({describe(death)})")
        if out:
            otherwise = "the task ended its process" if death.status >= 0 else "sent from outside"
            cause = _CAUSES.get(death.status, otherwise)
            raise JobError(f"{label}: killed {_STRIKES} workers ({describe(death)}); {cause}")
