"""Operators that give one item for each key. A key's values keep their input order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from operator import iadd
from typing import Any

from _fastwc.flow.combine import PairTable
from fastwc.flow.operators.buckets import Add, SpillBuckets, tables
from fastwc.flow.operators.joining import Side
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import Pairs, paired, unpacked
from fastwc.flow.run.workspace import Workspace


def combine(step: Step, pairs: Pairs, workspace: Workspace) -> Pairs:
    """Reduce as far as memory allows: a key may come out more than once."""
    full = tables(pairs, _combining(step.function), step, workspace.budget)
    return chain.from_iterable(paired(entries) for entries, _ in full)


def reduce_by_key(step: Step, pairs: Pairs, workspace: Workspace) -> Pairs:
    add = _combining(step.function)
    return chain.from_iterable(_by_key(pairs, add, add, step, workspace))


def group_by_key(step: Step, pairs: Pairs, workspace: Workspace) -> Pairs:
    return chain.from_iterable(_by_key(pairs, PairTable.group, _combining(iadd), step, workspace))


def cogroup(step: Step, left: Side, right: Side, workspace: Workspace) -> Pairs:
    sides = enumerate((left.pairs, right.pairs))
    marked = ((key, (side, value)) for side, pairs in sides for key, value in pairs)
    for key, values in group_by_key(step, marked, workspace):
        both: tuple[list[Any], list[Any]] = [], []
        for side, value in values:
            both[side].append(value)
        yield key, both


def _combining(function: Any) -> Add:
    return lambda table, pairs, limit: table.combine(pairs, limit, function)


def _by_key(
    pairs: Pairs, add: Add, merge: Add, step: Step, workspace: Workspace, level: int = 0
) -> Iterator[Pairs]:
    """Yield tables that share no key. `add` takes the pairs, and `merge` what was spilled."""
    buckets = None
    for entries, last in tables(pairs, add, step, workspace.budget, level):
        if last and buckets is None:
            yield paired(entries)
        else:
            buckets = buckets or SpillBuckets(step, workspace, level + 1)
            buckets.add(paired(entries))
    if buckets is None:
        return
    for file in buckets.files:
        yield from _by_key(unpacked(file.drain()), merge, merge, step, workspace, level + 1)
