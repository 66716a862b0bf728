"""A vocabulary in rank order, held as pieces that are merged only as far as they are read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import neg

from fastwc.counting import rows
from fastwc.counting.rows import Rows

_BATCH_ROWS = 1 << 17
_BATCH_BYTES = 4 << 20


class Ranked:
    """Each piece is ranked, and no token is in two of them.

    If they are `consecutive`, every row of a piece ranks before those of the next. `files` are
    the memory maps that the pieces lie in: reading lets go of their pages as it moves on.
    """

    def __init__(
        self, pieces: Iterable[Rows], consecutive: bool = False, files: Sequence[memoryview] = ()
    ) -> None:
        self.pieces = [piece for piece in pieces if rows.length(piece)]
        self._consecutive = consecutive or len(self.pieces) < 2
        self._files = files

    def __len__(self) -> int:
        return sum(map(rows.length, self.pieces))

    def batches(self, limit: int | None = None) -> Iterator[Rows]:
        """Yield the first `limit` rows, or all, in rank order."""
        left = len(self) if limit is None else min(limit, len(self))
        for batch in self._in_turn() if self._consecutive else self._merged(left):
            if left <= 0:
                return
            yield rows.between(batch, 0, left)
            left -= rows.length(batch)
            self._release()

    def unordered(self) -> Iterator[Rows]:
        """Yield every row, without the cost of merging."""
        for piece in self.pieces:
            yield piece
            self._release()

    def pruned(self, k: int | None = None, min_count: int = 1) -> Ranked:
        """Keep the first `k` of the rows that have at least `min_count`."""
        pieces = [
            rows.between(piece, 0, bisect_right(piece[0], -min_count, key=neg))
            for piece in self.pieces
        ]
        kept = Ranked(pieces, self._consecutive, self._files)
        return kept if k is None else Ranked(kept.batches(k), consecutive=True)

    def _in_turn(self) -> Iterator[Rows]:
        for piece in self.pieces:
            yield from rows.slices(piece, _BATCH_ROWS)

    def _merged(self, left: int) -> Iterator[Rows]:
        from fastwc._native.rank import Merger

        merger = Merger(self.pieces)
        batch = merger.take(min(left, _BATCH_ROWS), _BATCH_BYTES)
        while left := left - rows.length(batch):
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(1) as thread:  # It merges on while the reader is busy.
                following = thread.submit(merger.take, min(left, _BATCH_ROWS), _BATCH_BYTES)
                yield batch
                batch = following.result()
        yield batch

    def _release(self) -> None:
        for file in filter(None, self._files):
            from fastwc._native.buffers import release_pages

            release_pages(file)
