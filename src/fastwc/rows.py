"""Counted tokens as three flat arrays, and a file of such batches.

The layout is Arrow's, but nothing here needs pyarrow, whose import takes longer than most counts.
"""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import IO, Any

_HEADER = struct.Struct("qq")  # of a batch in a file: its rows, and the bytes of their tokens


class Rows:
    """Row i has the count `counts[i]` and the token `data[offsets[i]:offsets[i + 1]]`.

    >>> rows = Rows.from_pairs([(b"elm", 2), (b"oak", 1)])
    >>> len(rows), rows.token(1), list(rows[:1].pairs())
    (2, b'oak', [('elm', 2)])
    """

    __slots__ = ("counts", "data", "offsets")

    def __init__(self, counts: Any, offsets: Any, data: Any) -> None:
        """View any three contiguous buffers. The numbers have 64 bits."""
        self.counts = memoryview(counts).cast("B").cast("q")
        self.offsets = memoryview(offsets).cast("B").cast("q")
        self.data = memoryview(data).cast("B")

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[bytes, int]]) -> Rows:
        tokens = [token for token, _ in pairs]
        counts = array("q", [count for _, count in pairs])
        return cls(counts, array("q", accumulate(map(len, tokens), initial=0)), b"".join(tokens))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: slice) -> Rows:
        """Return consecutive rows, without copying."""
        start, end, _ = rows.indices(len(self))
        return Rows(self.counts[start:end], self.offsets[start : end + 1], self.data)

    @property
    def nbytes(self) -> int:
        return 16 * len(self) + self.offsets[-1] - self.offsets[0]

    def token(self, row: int) -> bytes:
        return bytes(self.data[self.offsets[row] : self.offsets[row + 1]])

    def pairs(self) -> Iterator[tuple[str, int]]:
        """Yield `(token, count)`. A byte that is not UTF-8 becomes a surrogate escape."""
        data, spans = self.data, pairwise(self.offsets)
        tokens = (str(data[start:end], "utf-8", "surrogateescape") for start, end in spans)
        return zip(tokens, self.counts, strict=True)

    def slices(self, step: int) -> Iterator[Rows]:
        return (self[start : start + step] for start in range(0, len(self), step))

    def buffers(self) -> tuple[memoryview, memoryview, memoryview]:
        """Return the three arrays, without the data that belongs to other slices."""
        offsets, start, end = self.offsets, self.offsets[0], self.offsets[-1]
        if start:
            offsets = memoryview(array("q", [offset - start for offset in offsets]))
        return self.counts, offsets, self.data[start:end]

    def copy(self) -> Rows:
        return Rows(*map(bytes, self.buffers()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, tuple(map(bytes, self.buffers()))

    def write(self, file: IO[bytes]) -> None:
        """Append these rows to a file, as a batch for `batches_in`."""
        counts, offsets, data = self.buffers()
        header, padding = _HEADER.pack(len(counts), len(data)), bytes(-len(data) % 8)
        file.writelines([header, counts, offsets, data, padding])


def batches_in(file: memoryview) -> Iterator[Rows]:
    """View the batches that `Rows.write` wrote."""
    while file:
        length, used = _HEADER.unpack_from(file)
        counts, offsets, data, end = accumulate([_HEADER.size, 8 * length, 8 * length + 8, used])
        yield Rows(file[counts:offsets], file[offsets:data], file[data:end])
        file = file[end + -used % 8 :]
