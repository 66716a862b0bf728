"""What the coordinator asks of a place where tasks run."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from fastwc.runtime.task import Outcome, Part, Task


class Death(NamedTuple):
    """The worker ended before the task did."""

    status: int  # the exit status, or minus the signal
    began: bool  # whether the task had reached it


Ending = Outcome | Death | BaseException


class Attempt:
    """One try at a task. The engine raises `done` and calls `end` once, from any thread."""

    def __init__(self, task: Task, end: Callable[["Attempt", Ending], None]) -> None:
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
