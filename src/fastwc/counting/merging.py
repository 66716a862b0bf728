"""Any number of runs to one, in pieces of bounded size, with no Python loop over tokens."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fastwc._native.rows import take, unequal
from fastwc.counting import rows, runs
from fastwc.counting.hashes import divide
from fastwc.counting.rows import Rows
from fastwc.counting.runs import MappedRuns, Run
from fastwc.runtime.task import Context

_FAN_IN = 128  # the most files mapped at once
_PIECE_BYTES = 8 << 20
_COPIES = 8  # Merging and ranking a piece takes up to this many times its size.


def merged(context: Context, hashes: range, seed: int, budget: int) -> Iterator[Rows]:
    """Yield each distinct token of a task's runs once, with its total."""
    piece_bytes = min(_PIECE_BYTES, budget // _COPIES)
    paths, ours = deque(context.inputs), list[str]()
    while len(paths) > _FAN_IN:
        group = [paths.popleft() for _ in range(_FAN_IN)]
        ours.append(context.private_file(f"merged-{len(ours)}"))
        runs.write(ours[-1], _pieces(MappedRuns(group, seed), hashes, piece_bytes), seed)
        paths.append(ours[-1])
        context.advance(1)
    mapped = MappedRuns(paths, seed)
    for path in ours:
        os.unlink(path)
    for piece in _pieces(mapped, hashes, piece_bytes):
        yield piece.rows
        context.advance(rows.length(piece.rows))


def _pieces(mapped: MappedRuns, hashes: range, piece_bytes: int) -> Iterator[Run]:
    ranges = divide(hashes, 1 + mapped.size // piece_bytes)
    starts = np.array([part.start for part in ranges], np.uint64)
    slices: list[list[Run]] = [[] for _ in ranges]
    for run in mapped.runs:
        edges = np.append(run.hashes.searchsorted(starts), len(run.hashes))
        for piece in np.flatnonzero(np.diff(edges)):
            start, end = edges[piece : piece + 2]
            slices[piece].append(Run(run.hashes[start:end], rows.between(run.rows, start, end)))
        mapped.release()
    for its_slices in filter(None, slices):
        piece_run = merge(its_slices)
        mapped.release()
        yield piece_run


def merge(slices: Sequence[Run]) -> Run:
    """Add up the counts of equal tokens."""
    hashes, joined = _concatenate(slices)
    order = hashes.argsort(kind="stable")  # This finds the runs, and merges them.
    hashes = hashes[order]
    is_first = np.append(True, hashes[1:] != hashes[:-1])
    if len(collisions := _collisions(joined, order, is_first)):
        _sort_by_bytes(joined, order, hashes, hashes[collisions])
        is_first[_collisions(joined, order, is_first)] = True
    firsts = np.flatnonzero(is_first)
    counts = np.add.reduceat(np.asarray(joined[0])[order], firsts)
    _, offsets, data = take(joined, order[firsts].data)
    return Run(hashes[firsts], rows.from_buffers(counts, offsets, data))


def _concatenate(slices: Sequence[Run]) -> Run:
    hashes, all_rows = zip(*slices, strict=True)
    counts = np.concatenate([counts for counts, _, _ in all_rows])
    sizes = np.concatenate([[0], *(np.diff(offsets) for _, offsets, _ in all_rows)])
    data = b"".join(data[offsets[0] : offsets[-1]] for _, offsets, data in all_rows)
    return Run(np.concatenate(hashes), rows.from_buffers(counts, sizes.cumsum(), data))


def _collisions(
    joined: Rows, order: NDArray[np.intp], is_first: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Return the places in `order` where the hash repeats, but the token does not."""
    repeats = np.flatnonzero(~is_first)
    different = unequal(joined, order[repeats].data, order[repeats - 1].data)
    return repeats[np.frombuffer(different, np.intp)]


def _sort_by_bytes(
    joined: Rows, order: NDArray[np.intp], hashes: NDArray[np.uint64], shared: NDArray[np.uint64]
) -> None:
    """Bring equal tokens together where different ones share a hash, which is very rare."""
    _, offsets, data = joined
    for value in np.unique(shared):
        group = slice(hashes.searchsorted(value), hashes.searchsorted(value, "right"))
        order[group] = sorted(order[group], key=lambda i: bytes(data[offsets[i] : offsets[i + 1]]))
