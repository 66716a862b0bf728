"""When to start a backup copy of a frozen or slow attempt (speculative execution).

The original attempt keeps running, and whichever finishes first gives the outcome.
"""

from __future__ import annotations

from fastwc.runtime.engine import Attempt

FROZEN_SECONDS = 2.0  # without a sign of life
LAGGING_SECONDS = 3.0  # the least time that a backup must be expected to save
LAGGING_RATIO = 4.0  # how many times slower than its peers
STUCK_SECONDS = 30.0  # alive but without progress, when no peer has finished


class Watch:
    """One attempt's progress over time. Time while the coordinator was paused is left out."""

    def __init__(self, index: int, attempt: Attempt, rivals: int) -> None:
        self.index = index
        self.attempt = attempt
        self.age = 0.0
        # Patience doubles with each copy, so an overloaded machine is not flooded with them.
        self._patience = FROZEN_SECONDS * (1 << rivals)
        self._pulse: object = None
        self._silent = 0.0
        self._done = 0
        self._stalled = 0.0

    def observe(self, seconds: float, pulse: object) -> None:
        self.age += seconds
        self._silent = self._silent + seconds if pulse == self._pulse else 0.0
        self._stalled = self._stalled + seconds if self.attempt.done == self._done else 0.0
        self._pulse, self._done = pulse, self.attempt.done

    def is_frozen(self) -> bool:
        return self._silent > self._patience

    def is_lagging(self, pace: Pace) -> bool:
        size = self.attempt.task.size
        usual = pace.usual_seconds(size)
        if usual is None:
            return self._stalled > STUCK_SECONDS
        allowed = max(LAGGING_RATIO * usual, usual + LAGGING_SECONDS)
        if self.age <= allowed:
            return False
        remaining = self.age * (size - self._done) / self._done if self._done else self.age
        return self._stalled > allowed or remaining > usual + LAGGING_SECONDS


class Pace:
    """How long the finished tasks of a stage took."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._size = 0
        self._longest = 0.0

    def add(self, seconds: float, size: int) -> None:
        self._seconds += seconds
        self._size += size
        self._longest = max(self._longest, seconds)

    def usual_seconds(self, size: int) -> float | None:
        return max(self._longest, self._seconds * size / self._size) if self._size else None
