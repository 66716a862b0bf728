"""What saved counts must satisfy besides their checksums, which any faulty writer gets right.

Each check raises `ValueError`, with what is wrong.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from _fastwc.count.lookup import hash_rows
from _fastwc.rows import total, verify
from fastwc.counting.pipeline import new_seed
from fastwc.results.provenance import Provenance
from fastwc.rows import Rows
from fastwc.runtime.scratch import temporary_file
from fastwc.tokens.text import as_text

_RANGE_STARTS = np.arange(1024, dtype=np.uint64) << np.uint64(54)
_MOST_SUSPECTS = 1000  # Chance never gives so many equal hashes.

Hashes = NDArray[np.uint64]


class RowChecks:
    """Checks that rows are in order, and agree with the header's total and pruning."""

    def __init__(self, provenance: Provenance) -> None:
        self._provenance = provenance
        self._last: list[tuple[bytes, int]] = []
        self._rows = self._total = 0

    def add(self, batch: Rows) -> None:
        """Until this has returned, the batch is not safe for native code to read."""
        if not (verify(batch) and verify(Rows.from_pairs([*self._last, _row(batch, 0)]))):
            raise ValueError("its rows are not in rank order")
        self._last = [_row(batch, len(batch) - 1)]
        self._rows += len(batch)
        may_overflow = batch.counts[0] * len(batch) >> 63
        self._total += sum(batch.counts) if may_overflow else total(batch)
        # This cannot wait for the end: only the headers' totals are held to the limit of a sum.
        if self._total > self._provenance.tokens:
            raise ValueError("its counts add up to more than its header says")
        if batch.counts[0] > self._provenance.whole:
            raise ValueError("it has a token in more documents than its header says there are")

    def finish(self) -> None:
        stated, found = self._provenance, self._total
        if found < stated.tokens and not stated.pruning:
            raise ValueError(f"its counts add up to {found:,}, and not to {stated.tokens:,}")
        if stated.tokens >> 63:
            raise ValueError("its total is above 2**63 - 1")
        is_long = stated.k is not None and self._rows > stated.k
        if is_long or any(count < stated.min_count for _, count in self._last):
            raise ValueError("it has rows that its pruning would have left out")


class Repeats:
    """Finds a token that has two rows. Their counts differ, so they may be far apart.

    The tokens' hashes are sorted, in runs that go to disk if there are several.
    """

    def __init__(self, run_length: int, temp_dir: str | None) -> None:
        self._seed, self._temp_dir = new_seed(), temp_dir
        self._run: Hashes = np.empty(run_length, np.uint64)
        self._held = 0
        self._resources = ExitStack()
        self._file: IO[bytes] | None = None
        self._places: list[list[int]] = []  # of each range of hashes in the file, for each run

    def add(self, batch: Rows) -> None:
        hashes = self._hashes(batch)
        while len(hashes):
            if self._held == len(self._run):
                self._write_run()
            taken, hashes = np.split(hashes, [len(self._run) - self._held])
            self._run[self._held : self._held + len(taken)] = taken
            self._held += len(taken)

    def finish(self, again: Callable[[], Iterable[Rows]]) -> None:
        """`again` gives the same rows. It is called only to compare tokens with equal hashes."""
        for hashes in self._ranges():
            hashes.sort()
            if len(suspects := hashes[1:][hashes[1:] == hashes[:-1]]):
                self._compare(again(), suspects)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *ending: Any) -> None:
        self._resources.__exit__(*ending)

    def _hashes(self, batch: Rows) -> Hashes:
        return np.frombuffer(hash_rows(batch, self._seed), np.uint64)

    def _write_run(self) -> None:
        if self._file is None:
            self._file = self._resources.enter_context(temporary_file(self._temp_dir))
        file, run = self._file, self._run[: self._held]
        run.sort()
        ends = [*np.searchsorted(run, _RANGE_STARTS).tolist(), len(run)]
        self._places.append([file.tell() + 8 * end for end in ends])
        file.write(run.data)
        file.flush()
        self._held = 0

    def _ranges(self) -> Iterator[Hashes]:
        """Yield all hashes, with equal ones in the same array."""
        if not self._file:
            yield self._run[: self._held]
            return
        self._write_run()
        fd = self._file.fileno()
        for spans in zip(*map(pairwise, self._places), strict=True):
            pieces = (os.pread(fd, end - start, start) for start, end in spans)
            yield np.frombuffer(bytearray().join(pieces), np.uint64)

    def _compare(self, batches: Iterable[Rows], suspects: Hashes) -> None:
        seen, suspects = set(), suspects[:_MOST_SUSPECTS]
        for batch in batches:
            for row in np.flatnonzero(np.isin(self._hashes(batch), suspects)).tolist():
                if (token := batch.token(row)) in seen:
                    raise ValueError(f"it has two rows for {as_text(token[:60])!r}")
                seen.add(token)


def _row(batch: Rows, index: int) -> tuple[bytes, int]:
    return batch.token(index), batch.counts[index]
