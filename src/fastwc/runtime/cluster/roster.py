"""Which workers a cluster has, and which of them show signs of life."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

_SILENT_SECONDS = 3.0
_SECONDS_PER_WORKER = 0.04  # Dask spaces heartbeats further apart as a cluster grows.


class Placement(NamedTuple):
    """Where some work was sent, and when."""

    workers: list[str] | None  # those that may run it; `None` leaves the choice to Dask
    setbacks: int  # the roster's count of setbacks at that time


class Roster:
    """Counts *setbacks*: events after which Dask may never finish work that it already has.

    One is a worker that freezes. The other is a worker that dies once any work has been pinned to
    certain workers, because Dask will not move that work to others.
    """

    def __init__(self) -> None:
        self.awake = self.frozen = frozenset[str]()
        self.threads = 0
        self._setbacks = 0
        self._has_pinned = False

    def update(self, workers: dict[str, dict[str, Any]]) -> None:
        """`workers` is as the scheduler describes them.

        Silence is measured against the latest heartbeat of any worker. So clocks need not agree,
        and a pause of the scheduler marks no worker as frozen.
        """
        latest = max((worker["last_seen"] for worker in workers.values()), default=0)
        earliest = latest - _SILENT_SECONDS - _SECONDS_PER_WORKER * len(workers)
        frozen = frozenset(a for a, its in workers.items() if its["last_seen"] < earliest)
        awake = frozenset(workers) - frozen
        if frozen - self.frozen or (self._has_pinned and self.awake - awake):
            self._setbacks += 1
        self.awake, self.frozen = awake, frozen
        self.threads = sum(workers[address]["nthreads"] for address in awake)

    def place(self, avoid: Iterable[str | None] = ()) -> Placement:
        """Keep new work off frozen workers, and if possible off those in `avoid`."""
        chosen = self.awake.difference(avoid) or self.awake
        if chosen == self.awake and not self.frozen:
            return Placement(None, self._setbacks)
        self._has_pinned = True
        return Placement(sorted(chosen), self._setbacks)

    def trusts(self, placement: Placement) -> bool:
        """Whether no setback has happened since the placement, so Dask will finish the work."""
        return placement.setbacks == self._setbacks
