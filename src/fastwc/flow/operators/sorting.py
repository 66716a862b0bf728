"""Operators that order keyed items: pairs of a sort key and an item. All of them are stable."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from numbers import Number
from operator import itemgetter
from typing import Any

from fastwc.errors import UsageError
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import BATCH_BYTES, Batch, FrameFile, Pairs, batches
from fastwc.flow.run.workspace import Workspace

key_of, item_of = itemgetter(0), itemgetter(1)

_MISSING_TIMES = ("datetime64", "NaTType")  # NumPy's and pandas' types that can be NaT


def sort(reverse: bool, step: Step, keyed: Pairs, workspace: Workspace) -> Iterator[Any]:
    """Yield the items in order, by way of sorted runs on disk if they do not fit."""
    runs: list[FrameFile] = []
    held: Batch = []
    held_weight, frame_weight = 0, BATCH_BYTES

    def spill(ordered: Pairs) -> FrameFile:
        workspace.spills += 1
        run = workspace.new_spill()
        run.extend(ordered)
        return run

    for batch, weight in batches(keyed):
        held += batch
        held_weight, frame_weight = held_weight + weight, max(frame_weight, weight)
        if held_weight > workspace.budget:
            runs.append(spill(in_order(held, step, reverse)))
            held, held_weight = [], 0
    if not runs:
        yield from map(item_of, in_order(held, step, reverse))
        return
    runs.append(spill(in_order(held, step, reverse)))
    held.clear()
    width = max(workspace.budget // frame_weight, 4)  # A merge holds a frame of each run.
    while len(runs) > width:
        groups = [runs[start : start + width] for start in range(0, len(runs), width)]
        runs = [spill(merged(map(FrameFile.drain, group), step, reverse)) for group in groups]
    yield from map(item_of, merged(map(FrameFile.drain, runs), step, reverse))


def largest(number: int, step: Step, keyed: Pairs) -> Batch:
    best: Batch = []
    for batch, _ in batches(keyed):
        best += batch
        if len(best) > 2 * number:
            del in_order(best, step, reverse=True)[number:]
    return in_order(best, step, reverse=True)[:number]


def in_order(keyed: Batch, step: Step, reverse: bool) -> Batch:
    """Sort a list in place, and return it."""
    _check_total_order(list(map(key_of, keyed)), step)
    with comparing(step):
        keyed.sort(key=key_of, reverse=reverse)
    return keyed


def merged(runs: Iterable[Pairs], step: Step, reverse: bool = False) -> Iterator[Any]:
    with comparing(step):
        yield from heapq.merge(*runs, key=key_of, reverse=reverse)


@contextmanager
def comparing(step: Step) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise UsageError(f"{step}: cannot order the keys: {error}") from error


def _check_total_order(keys: Batch, step: Step) -> None:
    """Refuse keys that `<` accepts but does not order: the result would depend on the plan."""
    for kind in set(map(type, keys)):
        of_kind: Iterator[Any] = (key for key in keys if type(key) is kind)
        if issubclass(kind, set | frozenset):
            raise UsageError(f"{step}: cannot order the keys: a {kind.__name__} has no order")
        if kind is not int and (issubclass(kind, Number) or kind.__name__ in _MISSING_TIMES):
            for key in of_kind:
                if key != key:
                    raise UsageError(
                        f"{step}: cannot order the keys: the {kind.__name__} {key} has no order"
                    )
        if issubclass(kind, tuple | list):
            # Check only the first member: the rest is mostly payload.
            _check_total_order(list(chain.from_iterable(key[:1] for key in of_kind)), step)
