"""A vocabulary in rank order, as consecutive pieces."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import neg

from fastwc.rows import Rows

_BATCH_ROWS = 1 << 17


class Ranked:
    """Every row of a piece ranks before those of the next.

    `files` are the buffers that the pieces lie in. Reading lets go of the pages of those that are
    a `MappedFile`, so that a vocabulary of any size can be read in little memory.
    """

    def __init__(self, pieces: Iterable[Rows], files: Sequence[memoryview] = ()) -> None:
        self.pieces = [piece for piece in pieces if len(piece)]
        self._files = files

    def __len__(self) -> int:
        return sum(map(len, self.pieces))

    def batches(self) -> Iterator[Rows]:
        for piece in self.pieces:
            for batch in piece.slices(_BATCH_ROWS):
                yield batch
                for file in self._files:
                    if hasattr(file.obj, "release_pages"):
                        file.obj.release_pages()

    def after(self, count: int) -> Ranked:
        """Leave out the first rows."""
        kept = []
        for piece in self.pieces:
            kept.append(piece[count:])
            count = max(count - len(piece), 0)
        return Ranked(kept, self._files)

    def pruned(self, k: int | None = None, min_count: int = 1) -> Ranked:
        """Keep the first `k` of the rows that have at least `min_count`."""
        kept, left = [], len(self) if k is None else k
        for piece in self.pieces:
            length = min(left, bisect_right(piece.counts, -min_count, key=neg))
            kept.append(piece[:length])
            left -= length
            if length < len(piece):
                break
        return Ranked(kept, self._files)
