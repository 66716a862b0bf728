"""The engine for jobs too small to repay a pool: each task runs in the caller, at once."""

from __future__ import annotations

from fastwc.runtime.engine import Attempt, Engine
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.task import Context, Outcome


class InlineEngine(Engine):
    slots = 1

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch

    def start(self, attempt: Attempt) -> None:
        context = Context(attempt.task.needs, self._scratch.new_path(), lambda _: None, False)
        value = attempt.task.run(context)
        attempt.end(Outcome(value, context.commit()))

    def cancel(self, attempt: Attempt) -> None:
        """An attempt is over by the time `start` returns."""

    def pulse(self, attempt: Attempt) -> object:
        return object()

    def close(self) -> None:
        """Nothing outlives `start`."""
