"""Where a stage's tasks come from."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

from fastwc.runtime.task import Task


class Feed:
    """Tasks that are made on demand, in the caller's thread."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._tasks = iter(tasks)
        self.exhausted = False

    def take(self) -> Task | None:
        """Return the next task, if one is ready."""
        task = next(self._tasks, None)
        self.exhausted = task is None
        return task

    def close(self) -> None:
        self.exhausted = True


class LiveFeed(Feed):
    """Tasks from an iterator that may block, as on a pipe. A thread reads one task ahead."""

    def __init__(self, tasks: Iterable[Task], wake: Callable[[], None]) -> None:
        super().__init__(())
        self._ready = SimpleQueue[Task | BaseException | None]()
        self._room = threading.Semaphore(1)
        threading.Thread(target=self._make, args=(iter(tasks), wake), daemon=True).start()

    def _make(self, tasks: Iterator[Task], wake: Callable[[], None]) -> None:
        more = True
        while more and self._room.acquire() and not self.exhausted:
            try:
                made: Task | BaseException | None = next(tasks, None)
            except BaseException as error:
                made = error
            more = isinstance(made, Task)
            self._ready.put(made)
            del made
            wake()

    def take(self) -> Task | None:
        if self._ready.empty():
            return None
        made = self._ready.get()
        if isinstance(made, BaseException):
            raise made
        self.exhausted = made is None
        self._room.release()
        return made

    def close(self) -> None:
        super().close()
        self._room.release()
