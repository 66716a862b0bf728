"""Which workers a cluster has, and which of them show signs of life."""

from __future__ import annotations

from typing import Any, TypeAlias

# The addresses of the workers that may run something; `None` leaves the choice to Dask.
Placement: TypeAlias = frozenset[str] | None

_SILENT_SECONDS = 3.0
_SECONDS_PER_WORKER = 0.04  # Dask spaces heartbeats further apart as a cluster grows.


class Roster:
    def __init__(self, workers: dict[str, dict[str, Any]]) -> None:
        """`workers` is as the scheduler describes them.

        Silence is measured against the latest heartbeat of any worker. So clocks need not agree,
        and a pause of the scheduler freezes nobody.
        """
        latest = max((worker["last_seen"] for worker in workers.values()), default=0)
        earliest = latest - _SILENT_SECONDS - _SECONDS_PER_WORKER * len(workers)
        self.frozen = frozenset(a for a, its in workers.items() if its["last_seen"] < earliest)
        self.awake = frozenset(workers) - self.frozen
        self.threads: int = sum(workers[address]["nthreads"] for address in self.awake)

    def place(self, avoid: frozenset[str | None] = frozenset()) -> Placement:
        """Keep new work off frozen workers, and if possible off those in `avoid`."""
        return (self.awake - avoid or self.awake) if self.frozen or avoid else None

    def trusts(self, placement: Placement) -> bool:
        """Whether work that was placed so is sure to be with a worker that is awake."""
        if placement is None:
            return not self.frozen
        return bool(placement & self.awake) and not placement & self.frozen
