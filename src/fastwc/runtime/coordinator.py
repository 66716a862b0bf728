"""Runs a stage. It retries a task whose worker died, backs up a slow one, and keeps one outcome.

All state belongs to the thread that iterates `outcomes`. Engines and the feed only post events.
"""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Generator, Iterable
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, warn
from fastwc.runtime.engine import Attempt, Death, Ending, Engine, Strikes, describe
from fastwc.runtime.feed import Feed, LiveFeed
from fastwc.runtime.report import Report
from fastwc.runtime.stragglers import Pace, Watch
from fastwc.runtime.task import Outcome, Task

if TYPE_CHECKING:
    from fastwc.runtime.checkpoint import Checkpoint

_TICK_SECONDS = 0.1


class StageSpec(NamedTuple):
    """See `Job.run`."""

    name: str
    total: int | None
    done: int
    basis: int


class Coordinator:
    def __init__(
        self, stage: StageSpec, engine: Engine, checkpoint: Checkpoint | None, report: Report
    ) -> None:
        self._stage, self._total, self._done, self._basis = stage
        self._engine = engine
        self._checkpoint = checkpoint
        self._report = report
        self._events = SimpleQueue[tuple[Attempt, Ending] | None]()
        self._retries = deque[tuple[int, Task]]()
        self._running: dict[Attempt, Watch] = {}
        self._finished: dict[int, Outcome] = {}
        # A fault waits for its task's turn, so that the first one in the input is raised.
        self._faults: dict[int, InputError] = {}
        self._unsaved: list[int] = []
        self._warned: set[str] = set()
        self._strikes = Strikes()
        self._pace = Pace()
        self._taken = self._reused = 0
        self._watched_at = time.monotonic()

    def outcomes(
        self, tasks: Iterable[Task], live: bool, ahead: int | None
    ) -> Generator[Outcome, None, None]:
        """Yield each task's outcome once, in the order of the tasks."""
        began = time.monotonic()
        feed = LiveFeed(tasks, lambda: self._events.put(None)) if live else Feed(tasks)
        given = 0
        try:
            self._report.show_bar(self._stage, self._done, self._total)
            while True:
                self._fill_slots(feed, None if ahead is None else given + ahead)
                # Saving waits for the disk, so the workers get their next tasks first.
                self._save()
                if given in self._faults:
                    raise self._faults[given]
                if given in self._finished:
                    yield self._finished.pop(given)
                    given += 1
                    self._handle_events(wait=False)
                elif feed.exhausted and given == self._taken:
                    break
                else:
                    self._handle_events(wait=True)
                    self._watch()
        finally:
            feed.close()
            for attempt in self._running:
                self._engine.cancel(attempt)
            self._report.clear_bar()
        tasks_run = "1 task" if given == 1 else f"{given} tasks"
        reused = f", {self._reused} reused from the checkpoint" if self._checkpoint else ""
        self._report.tell(f"{self._stage}: {tasks_run}{reused}, {time.monotonic() - began:.2f} s")

    def _fill_slots(self, feed: Feed, limit: int | None) -> None:
        """Give free slots to retries first, then to new tasks, then to backups."""
        copies = Counter(watch.index for watch in self._running.values())
        awake = [watch for watch in self._running.values() if not watch.is_frozen()]
        free = self._engine.slots - len(awake)
        # A frozen attempt holds no slot, so its backup always has one.
        frozen = {watch.index: watch for watch in self._running.values()}
        for index in frozen.keys() - {watch.index for watch in awake}:
            self._back_up(frozen[index], "its worker is frozen")
            free -= 1
        while free > 0 and self._retries:
            self._start(*self._retries.popleft())
            free -= 1
        while free > 0 and not feed.exhausted and (limit is None or self._taken < limit):
            if self._faults or (task := feed.take()) is None:
                break
            free -= self._admit(task)
        for watch in awake:
            if free > 0 and copies[watch.index] == 1 and watch.is_lagging(self._pace):
                self._back_up(watch, "it is far behind")
                free -= 1

    def _admit(self, task: Task) -> bool:
        """Start a new task, unless the checkpoint has its outcome. Return whether it started."""
        index, self._taken = self._taken, self._taken + 1
        kept = self._checkpoint and self._checkpoint.load(self._stage, index, self._basis)
        if kept:
            self._finished[index] = kept
            self._reused += 1
            self._done += task.size
        else:
            self._start(index, task)
        return not kept

    def _start(self, index: int, task: Task) -> None:
        attempt = Attempt(task, lambda *event: self._events.put(event))
        self._running[attempt] = Watch(index, attempt, len(self._attempts_at(index)))
        self._engine.start(attempt)

    def _attempts_at(self, index: int) -> list[Attempt]:
        return [attempt for attempt, watch in self._running.items() if watch.index == index]

    def _back_up(self, watch: Watch, reason: str) -> None:
        self._report.tell(f"{self._stage}: backup of {watch.attempt.task.label}: {reason}")
        self._start(watch.index, watch.attempt.task)

    def _handle_events(self, wait: bool) -> None:
        while True:
            try:
                event = self._events.get(wait, _TICK_SECONDS)
            except Empty:
                return
            wait = False
            if event and event[0] in self._running:
                self._end(*event)

    def _end(self, attempt: Attempt, ending: Ending) -> None:
        watch, task = self._running.pop(attempt), attempt.task
        self._pass_on_warnings(attempt)
        rivals = self._attempts_at(watch.index)
        if isinstance(ending, BaseException) and not isinstance(ending, InputError):
            raise ending
        if isinstance(ending, Death):
            self._strikes.record(watch.index, task.label, ending)
            if not rivals:
                self._retries.append((watch.index, task))
                cause = f"its worker died ({describe(ending)})"
                self._report.tell(f"{self._stage}: retry of {task.label}: {cause}")
            return
        for rival in rivals:
            del self._running[rival]
            self._engine.cancel(rival)
        if isinstance(ending, InputError):
            self._faults[watch.index] = ending
            return
        self._finished[watch.index] = ending
        if self._checkpoint:
            self._unsaved.append(watch.index)
        self._done += task.size
        self._pace.add(watch.age, task.size)
        self._strikes.forgive()

    def _pass_on_warnings(self, attempt: Attempt) -> None:
        while attempt.warnings:
            if (text := attempt.warnings.pop(0)) not in self._warned:
                self._warned.add(text)
                self._report.clear_bar()
                warn(text)

    def _save(self) -> None:
        while self._checkpoint and self._unsaved:
            index = self._unsaved.pop(0)
            value, parts = self._finished[index]
            paths = [*map(self._engine.fetch, parts)]
            self._checkpoint.save(self._stage, index, self._basis, value, paths)

    def _watch(self) -> None:
        now = time.monotonic()
        if now - self._watched_at < _TICK_SECONDS:
            return
        # Time that we spent suspended, or waiting for our consumer, is not held against a task.
        seconds, self._watched_at = min(now - self._watched_at, 5 * _TICK_SECONDS), now
        furthest: dict[int, int] = {}
        for attempt, watch in self._running.items():
            self._pass_on_warnings(attempt)
            watch.observe(seconds, self._engine.pulse(attempt))
            done = min(attempt.done, attempt.task.size)
            furthest[watch.index] = max(done, furthest.get(watch.index, 0))
        self._report.show_bar(self._stage, self._done + sum(furthest.values()), self._total)
