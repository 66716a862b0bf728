"""A hash join: the smaller (build) side goes into a table, and the larger (probe) side streams."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from fastwc._ext.flow.combine import PairTable
from fastwc.flow.frames import Pairs, batches, paired
from fastwc.flow.operators.buckets import Buckets, fill
from fastwc.flow.step import Step
from fastwc.flow.workspace import Workspace

# Whether the left side's and the right side's pairs are kept when they find no match.
KEEPS_UNMATCHED = {
    "inner": (False, False),
    "left": (True, False),
    "right": (False, True),
    "outer": (True, True),
}


class Side(NamedTuple):
    """One of the two inputs of a step."""

    pairs: Pairs
    size: int  # in bytes, of the files that the pairs are read from


def join(
    how: str, step: Step, left: Side, right: Side, workspace: Workspace, level: int = 0
) -> Pairs:
    builds_left = left.size < right.size
    build, probe = (left, right) if builds_left else (right, left)
    table, rest = PairTable(step), iter(build.pairs)
    if fill(table, PairTable.group, rest, workspace.budget, level):
        yield from _match(table, probe.pairs, builds_left, how)
        return

    first, second = (Buckets(step, workspace, level + 1) for _ in range(2))
    first.add((key, value) for key, values in paired(table.entries) for value in values)
    del table
    first.add(rest)
    second.add(probe.pairs)
    lefts, rights = (first, second) if builds_left else (second, first)
    for files in zip(lefts.files, rights.files, strict=True):
        left, right = (Side(paired(file.drain()), file.size) for file in files)
        yield from join(how, step, left, right, workspace, level + 1)


def _match(table: PairTable, probe: Pairs, builds_left: bool, how: str) -> Iterator[Any]:
    keeps_left, keeps_right = KEEPS_UNMATCHED[how]
    keeps_build = keeps_left if builds_left else keeps_right
    keeps_probe = keeps_right if builds_left else keeps_left
    entries = table.entries
    matched = bytearray(len(entries) + 1)
    no_match = [None] if keeps_probe else []
    for batch, _ in batches(probe):
        for at, (key, value) in zip(table.locate(batch), batch, strict=True):
            matched[at] = True
            for other in entries[at] if at else no_match:
                yield key, ((other, value) if builds_left else (value, other))
    if not keeps_build:
        return
    for at in range(1, len(entries), 2):
        if matched[at]:
            continue
        for other in entries[at]:
            yield entries[at - 1], ((other, None) if builds_left else (None, other))
