"""Sinks write a task's items to its output parts. Some return a sample or a list of classes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from _fastwc.flow.weights import weigh
from fastwc.errors import InputError
from fastwc.flow.operators.buckets import scatter_by_key
from fastwc.flow.operators.sorting import comparing, in_order, key_of
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import BATCH_BYTES, Batch, Pairs, batches, scatter
from fastwc.flow.run.output import write_lines
from fastwc.flow.run.workspace import Workspace
from fastwc.inputs.read.objects import from_objects
from fastwc.shipping.pickling import pickled, unpickled

Sink = Callable[[Iterable[Any], Workspace], Any]

_SAMPLES = 64  # A task samples at least this many sort keys, if it has that many small ones.
_KEY_BYTES = 1024  # The caller holds every task's sample, so a larger key is cut.


def keep(items: Iterable[Any], workspace: Workspace) -> None:
    workspace.new_part().extend(items)


def keep_and_list_classes(items: Iterable[Any], workspace: Workspace) -> bytes:
    part = workspace.new_part()
    part.extend(items)
    return pickled(part.classes)


def as_lines(step: Step, items: Iterable[Any], workspace: Workspace) -> None:
    write_lines(workspace.new_part().path, items, step)


def as_texts(needs_characters: str, items: Iterable[Any], workspace: Workspace) -> None:
    """Write items as `fastwc.count_texts` reads them. An option may forbid stray bytes."""
    with open(workspace.new_part().path, "wb") as file:
        for block in from_objects(iter(items)):
            if needs_characters and not block.isascii():
                _refuse_stray_bytes(block, needs_characters)
            file.write(block)


def _refuse_stray_bytes(block: bytes, option: str) -> None:
    try:
        block.decode()
    except UnicodeDecodeError as error:
        near = block[max(error.start - 20, 0) : error.end].splitlines()[-1]
        raise InputError(
            f"the flow's text is not UTF-8 at {near!r}, and {option} must know its characters; "
            "name the source's `--encoding`, such as cp1252, or `--encoding utf-8` for its bytes"
        ) from None


def by_key(count: int, step: Step, pairs: Pairs, workspace: Workspace) -> None:
    scatter_by_key(pairs, [workspace.new_part() for _ in range(count)], 0, step, workspace)


def in_turn(count: int, items: Iterable[Any], workspace: Workspace) -> None:
    turn = workspace.partition

    def distribute(batch: Batch, outputs: list[Batch]) -> None:
        nonlocal turn
        for offset in range(min(count, len(batch))):
            outputs[(turn + offset) % count] += batch[offset::count]
        turn += len(batch)

    scatter(items, [workspace.new_part() for _ in range(count)], distribute, workspace.budget)


def keep_and_sample(keyed: Pairs, workspace: Workspace) -> bytes:
    """Return evenly spaced sort keys, each with the number of items that it stands for."""
    part = workspace.new_part()
    sample: Batch = []
    stride, seen = 1, 0
    for batch, _ in batches(keyed):
        part.append(batch)
        sample += (_start_of(key) for key, _ in batch[-seen % stride :: stride])
        seen += len(batch)
        while len(sample) >= 2 * _SAMPLES or (len(sample) > 1 and weigh(sample) > 4 * BATCH_BYTES):
            sample, stride = sample[::2], 2 * stride
    return pickled([(key, stride) for key in sample])


def _start_of(key: Any) -> Any:
    """Shorten a long key to a prefix, which bounds a range almost as well as the whole key."""
    kind = type(key)
    if kind in (str, bytes):
        return key[:_KEY_BYTES]
    if kind in (tuple, list) and weigh(key) > _KEY_BYTES:
        for at, weight in enumerate(accumulate(map(weigh, key))):
            if weight > _KEY_BYTES:
                can_be_cut = at == 0 or type(key[at]) in (str, bytes, tuple, list)
                return kind([*key[:at], _start_of(key[at])]) if can_be_cut else key[:at]
    return key


def choose_bounds(samples: Sequence[bytes], count: int, step: Step) -> bytes:
    """Return the keys that divide the sampled items into `count` ranges of like size."""
    keyed = in_order(
        [pair for sample in samples for pair in unpickled(sample)], step, reverse=False
    )
    if not keyed:
        return pickled([])
    ranks = list(accumulate(stride for _, stride in keyed))
    cuts = [bisect_right(ranks, ranks[-1] * n // count) for n in range(1, count)]
    return pickled([key_of(keyed[cut]) for cut in cuts])


def by_range(
    count: int, bounds: bytes, reverse: bool, step: Step, keyed: Pairs, workspace: Workspace
) -> None:
    keys = unpickled(bounds)

    def distribute(batch: Batch, outputs: list[Batch]) -> None:
        with comparing(step):
            for pair in batch:
                outputs[bisect_right(keys, pair[0])].append(pair)

    parts = [workspace.new_part() for _ in range(count)]
    scatter(keyed, parts[::-1] if reverse else parts, distribute, workspace.budget)
