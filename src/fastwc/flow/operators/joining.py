"""A hash join: the smaller (build) side goes into a table, and the larger (probe) side streams."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from _fastwc.flow.combine import Matches, PairTable, Several
from fastwc.flow.operators.buckets import SpillBuckets, fill
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import Pairs, paired, unpacked
from fastwc.flow.run.workspace import Workspace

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


def join(how: str, step: Step, left: Side, right: Side, workspace: Workspace) -> Pairs:
    return chain.from_iterable(_in_pieces(how, step, left, right, workspace))


def _in_pieces(
    how: str, step: Step, left: Side, right: Side, workspace: Workspace, level: int = 0
) -> Iterator[Pairs]:
    builds_left = left.size < right.size
    build, probe = (left, right) if builds_left else (right, left)
    table, rest = PairTable(step), iter(build.pairs)
    if fill(table, PairTable.index, rest, workspace.budget, level):
        yield from _match(table, probe.pairs, builds_left, how)
        return

    first, second = (SpillBuckets(step, workspace, level + 1) for _ in range(2))
    first.add((key, value) for key, held in paired(table.entries) for value in _values(held))
    del table
    first.add(rest)
    second.add(probe.pairs)
    lefts, rights = (first, second) if builds_left else (second, first)
    for files in zip(lefts.files, rights.files, strict=True):
        left, right = (Side(unpacked(file.drain()), file.size) for file in files)
        yield from _in_pieces(how, step, left, right, workspace, level + 1)


def _match(table: PairTable, probe: Pairs, builds_left: bool, how: str) -> Iterator[Pairs]:
    keeps_left, keeps_right = KEEPS_UNMATCHED[how]
    matches = Matches(table, probe, builds_left, keeps_right if builds_left else keeps_left)
    yield from matches
    if keeps_left if builds_left else keeps_right:
        yield _unmatched(table, matches.matched, builds_left)


def _values(held: Any) -> list[Any]:
    return held if type(held) is Several else [held]


def _unmatched(table: PairTable, matched: bytearray, is_left: bool) -> Pairs:
    entries = table.entries
    for at in range(1, len(entries), 2):
        if not matched[at]:
            for value in _values(entries[at]):
                yield entries[at - 1], ((value, None) if is_left else (None, value))
