"""When a worker's death is the task's fault, and what to tell the user."""

from __future__ import annotations

import signal
from collections import Counter

from fastwc.errors import JobError
from fastwc.runtime.engine import Death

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
