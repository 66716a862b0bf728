"""How `memory` is shared among a job's processes."""

from __future__ import annotations

from fastwc.base.tuples import NamedTuple
from fastwc.runtime.machine import Machine
from fastwc.runtime.settings import Settings

MB = 1_000_000
# What a process takes before it holds any data, and what importing pyarrow adds.
CALLER_BYTES, WORKER_BYTES, ARROW_BYTES = 50 * MB, 25 * MB, 55 * MB
_LEAST_SHARE = 16 * MB


class Budget(NamedTuple):
    settings: Settings
    machine: Machine
    least: int  # the bytes that a task needs for its data
    worker: int = WORKER_BYTES
    caller: int = CALLER_BYTES

    def workers(self) -> int:
        """Unless told how many workers to start, start no more than the memory can hold."""
        room = self._for_workers // (self.worker + 2 * self.least)
        return self.settings.workers or max(1, min(self.machine.cpus, room))

    def share(self, workers: int) -> tuple[int, str]:
        """Return each task's share, and a warning if `--memory` leaves less than a task needs."""
        share = self._for_workers // workers - self.worker
        if share >= self.least or not self.settings.memory:
            return max(share, self.least), ""
        needed = (self.caller + workers * (self.worker + self.least)) // MB
        return (
            self.least,
            f"`--memory` is less than the processes themselves need; using {needed} MB",
        )

    @property
    def _for_workers(self) -> int:
        return total_memory(self.settings, self.machine) - self.caller


def caller_share(settings: Settings, machine: Machine | None = None) -> int:
    """The bytes that the caller may fill with the rows of saved counts, or with an index."""
    spare = total_memory(settings, machine or Machine()) - CALLER_BYTES - ARROW_BYTES
    return max(spare // 4, _LEAST_SHARE)


def total_memory(settings: Settings, machine: Machine) -> int:
    return settings.memory or machine.memory // 2
