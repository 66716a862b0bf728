"""Spilling: a table that outgrows its budget is split by hash into buckets, handled one by one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from _fastwc.flow.combine import PairTable
from _fastwc.flow.packing import Packer
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import BATCH_BYTES, Batch, FrameFile, Pairs
from fastwc.flow.run.workspace import Workspace

_BUCKETS = 32
_DEEPEST = 6  # Keys still together at this level have equal hashes, so spilling cannot help.

# `PairTable.group` or `index`, or `PairTable.combine` with its function.
Add = Callable[[PairTable, Iterator[Any], int], bool]


def fill(table: PairTable, add: Add, pairs: Iterator[Any], budget: int, level: int = 0) -> bool:
    """Add pairs to a table until it is full. Return whether they all went in."""
    limit = budget if level < _DEEPEST else sys.maxsize
    while not add(table, pairs, limit):
        if len(table) == 1:  # A single key cannot be split among buckets.
            limit = table.weight + budget
            continue
        table.reweigh()
        if table.weight > budget // 2:  # With less room, `reweigh` would run too often.
            return False
    return True


def scatter_by_key(
    pairs: Pairs, files: list[FrameFile], level: int, step: Step, workspace: Workspace
) -> None:
    """Write pairs in their packed form. A shuffle is level 0, and each spill is one deeper."""
    packer, pairs, is_over = Packer(len(files), level, step), iter(pairs), False
    while not is_over:
        is_over = packer.fill(pairs, min(workspace.budget, 2 * BATCH_BYTES * len(files)))
        for number, file in enumerate(files):
            if pack := packer.take(number):
                file.append([pack])


class SpillBuckets:
    def __init__(self, step: Step, workspace: Workspace, level: int) -> None:
        self.files = [workspace.new_spill() for _ in range(_BUCKETS)]
        self._step, self._workspace, self._level = step, workspace, level

    def add(self, pairs: Pairs) -> None:
        scatter_by_key(pairs, self.files, self._level, self._step, self._workspace)
        self._workspace.spills += 1


def tables(
    pairs: Iterable[Any], add: Add, step: Step, budget: int, level: int = 0
) -> Iterator[tuple[Batch, bool]]:
    """Yield the entries of one full table after another, and whether each is the last.

    Each list of entries is cleared when the caller asks for the next.
    """
    pairs, last = iter(pairs), False
    while not last:
        table = PairTable(step)
        last = fill(table, add, pairs, budget, level)
        yield table.entries, last
        table.entries.clear()
