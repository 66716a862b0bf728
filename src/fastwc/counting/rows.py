"""Counted tokens as three flat arrays, `(counts, offsets, data)`, and as a file of such batches.

Row i has the count `counts[i]` and the token `data[offsets[i]:offsets[i + 1]]`. This is Arrow's
layout, but nothing here needs pyarrow, whose import takes longer than most counts do.
"""

from __future__ import annotations

import mmap
import os
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from fastwc.tokens.text import decode

Rows: TypeAlias = tuple[memoryview, memoryview, memoryview]

_HEADER = struct.Struct("qq")  # of a batch in a file: its rows, and the bytes of their tokens


def from_pairs(pairs: Sequence[tuple[bytes, int]]) -> Rows:
    tokens = [token for token, _ in pairs]
    counts = array("q", [count for _, count in pairs])
    offsets = array("q", accumulate(map(len, tokens), initial=0))
    return memoryview(counts), memoryview(offsets), memoryview(b"".join(tokens))


def from_buffers(counts: Any, offsets: Any, data: Any) -> Rows:
    """View any three buffers as rows."""
    counts, offsets, data = (memoryview(held).cast("B") for held in (counts, offsets, data))
    return counts.cast("q"), offsets.cast("q"), data


def to_bytes(rows: Rows) -> tuple[bytes, bytes, bytes]:
    """Copy rows, for `from_buffers`."""
    counts, offsets, data = compact(rows)
    return bytes(counts), bytes(offsets), bytes(data)


def compact(rows: Rows) -> Rows:
    """Drop the data that belongs to other slices."""
    counts, offsets, data = rows
    if start := offsets[0]:
        offsets = memoryview(array("q", map((-start).__add__, offsets)))
    return counts, offsets, data[start : start + offsets[-1]]


def pairs(rows: Rows) -> Iterator[tuple[str, int]]:
    counts, offsets, data = rows
    return zip((decode(data[start:end]) for start, end in pairwise(offsets)), counts, strict=True)


def length(rows: Rows) -> int:
    return len(rows[0])


def size(rows: Rows) -> int:
    """The bytes that the rows take."""
    return 16 * length(rows) + rows[1][-1] - rows[1][0]


def between(rows: Rows, start: int, end: int) -> Rows:
    """Return a slice, without copying."""
    counts, offsets, data = rows
    return counts[start:end], offsets[start : end + 1], data


def slices(rows: Rows, step: int) -> Iterator[Rows]:
    return (between(rows, start, start + step) for start in range(0, length(rows), step))


def write(path: str, batches: Iterable[Rows]) -> None:
    with open(path, "wb") as file:
        for counts, offsets, data in map(compact, batches):
            header, padding = _HEADER.pack(len(counts), len(data)), bytes(-len(data) % 8)
            file.writelines([header, counts, offsets, data, padding])


def map_file(path: str) -> memoryview:
    """Map what `write` wrote. The mapping stays good when the file is removed."""
    with open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return memoryview(b"")
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def batches_in(file: memoryview) -> Iterator[Rows]:
    while file:
        rows, used = _HEADER.unpack_from(file)
        a, b, c, d = accumulate([_HEADER.size, 8 * rows, 8 * rows + 8, used])
        yield from_buffers(file[a:b], file[b:c], file[c:d])
        file = file[d + -used % 8 :]
