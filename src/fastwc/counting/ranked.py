"""A vocabulary in rank order, as consecutive pieces."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import neg

from fastwc.rows import Rows

_BATCH_ROWS = 1 << 17

Plain = list[tuple[bytes, ...]]


class Ranked:
    """Every row of a piece ranks before those of the next.

    `files` are the buffers that the pieces lie in. Reading lets go of the pages of those that are
    a `MappedFile`, so that a vocabulary of any size can be read in little memory.

    A `guard` is for a file that others may write to, and raises once they have.
    """

    def __init__(
        self,
        pieces: Iterable[Rows],
        files: Sequence[memoryview] = (),
        guard: Callable[[], None] | None = None,
    ) -> None:
        self._pieces = [piece for piece in pieces if len(piece)]
        self._files, self._guard = files, guard

    def __len__(self) -> int:
        return sum(map(len, self._pieces))

    @property
    def pieces(self) -> list[Rows]:
        self.check()
        return self._pieces

    @property
    def nbytes(self) -> int:
        size = 0
        for piece in self.pieces:
            size += piece.nbytes
            self._release_pages()
        return size

    def check(self) -> None:
        """Call this before each use of pieces that were taken earlier."""
        if self._guard:
            self._guard()

    def batches(self) -> Iterator[Rows]:
        """Yield rows that stay good, whatever becomes of their file."""
        for piece in self._pieces:
            for batch in piece.slices(_BATCH_ROWS):
                self.check()
                yield batch.copy() if self._guard else batch
                self._release_pages()

    def to_plain(self) -> Plain:
        """Copy the rows as a pickle holds them. Every later release must read this form."""
        return [tuple(map(bytes, rows.buffers())) for rows in self.batches()]

    @classmethod
    def from_plain(cls, batches: Plain) -> Ranked:
        return cls(Rows(*batch) for batch in batches)

    def _release_pages(self) -> None:
        for file in self._files:
            if hasattr(file.obj, "release_pages"):
                file.obj.release_pages()

    def after(self, count: int) -> Ranked:
        """Leave out the first rows."""
        kept = []
        for piece in self.pieces:
            kept.append(piece[count:])
            count = max(count - len(piece), 0)
        return Ranked(kept, self._files, self._guard)

    def pruned(self, k: int | None = None, min_count: int = 1) -> Ranked:
        """Keep the first `k` of the rows that have at least `min_count`."""
        kept, left = [], len(self) if k is None else k
        for piece in self.pieces:
            length = min(left, len(piece))
            if min_count > 1:
                length = bisect_right(piece.counts, -min_count, hi=length, key=neg)
                self._release_pages()
            kept.append(piece[:length])
            left -= length
            if length < len(piece):
                break
        return Ranked(kept, self._files, self._guard)
