"""Parts as Dask data: a future for each, and the means to make it again.

Dask recomputes a part whose worker died. It does not regard a part on a frozen worker as lost, and
a request for that part hangs. So each part keeps its `Lineage`, to be run again elsewhere.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fastwc.runtime.cluster.connection import Connection, Future
from fastwc.runtime.cluster.roster import Placement, Roster
from fastwc.runtime.cluster.worker import entry_points
from fastwc.runtime.task import Part

_start, _pick = entry_points()
# The scheduler keeps a task for as long as its parts may have to be made again. The parts of a
# task larger than this go to the caller instead, or the scheduler would collect a whole stream.
_LARGE_TASK = 1 << 20


class Lineage:
    """How to make parts again: a pickled task and its inputs, or a file on the caller's disk."""

    placement: Placement  # of the futures

    def __init__(self, recipe: bytes | Path, needs: Sequence[RemotePart] = ()) -> None:
        self.recipe, self.needs = recipe, needs
        self.count = 1
        self.futures: dict[int, Future] = {}  # by part number, without those released


class RemotePart(NamedTuple):
    """A part on the cluster."""

    lineage: Lineage
    number: int


class ClusterParts:
    """Uploads, computes and releases parts. Use it only from the connection's event loop."""

    def __init__(self, connection: Connection, roster: Roster) -> None:
        self._connection, self._roster = connection, roster
        self._uploads: dict[str, Lineage] = {}

    def as_remote(self, part: Part) -> RemotePart:
        if isinstance(part, RemotePart):
            return part
        return RemotePart(self._uploads.setdefault(part, Lineage(Path(part))), 0)

    async def run(self, lineage: Lineage, placement: Placement) -> Future:
        """Submit a task. The future holds all of its result."""
        needs = [await self.future(need) for need in lineage.needs]
        assert isinstance(lineage.recipe, bytes)
        arguments = (lineage.recipe, self._connection.topic, len(lineage.recipe) > _LARGE_TASK)
        return self._connection.submit("task", placement, _start, *arguments, *needs)

    def split(self, lineage: Lineage, result: Future, placement: Placement) -> None:
        """Give each part a future of its own, so that a task receives only what it needs."""
        lineage.placement = placement
        lineage.futures = {
            number: self._connection.submit("part", placement, _pick, result, number, lineage.count)
            for number in range(lineage.count)
        }

    async def future(self, part: RemotePart) -> Future:
        """Return a part's future. Submit its work again if a setback may have blocked it."""
        lineage = part.lineage
        known = lineage.futures
        if (future := known.get(part.number)) and await self._is_safe(future, lineage.placement):
            return future
        placement = self._roster.place()
        if lineage.futures is not known:
            pass  # Another coroutine resubmitted the work during the `await` above.
        elif isinstance(lineage.recipe, Path):
            upload = self._connection.submit(
                "upload", placement, bytes, lineage.recipe.read_bytes()
            )
            lineage.placement, lineage.futures = placement, {0: upload}
        else:
            self.split(lineage, await self.run(lineage, placement), placement)
        return lineage.futures[part.number]

    async def _is_safe(self, future: Future, placement: Placement) -> bool:
        if self._roster.trusts(placement):
            return True
        holders = await self._connection.holders(future)
        return bool(holders) and self._roster.frozen.isdisjoint(holders)

    def release(self, part: Part) -> None:
        if isinstance(part, RemotePart):
            part.lineage.futures.pop(part.number, None)
        elif lineage := self._uploads.pop(part, None):
            # Keep the file while any lineage refers to it: a recomputation would upload it again.
            lineage.futures.clear()
            weakref.finalize(lineage, _remove, part)
        else:
            _remove(part)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
