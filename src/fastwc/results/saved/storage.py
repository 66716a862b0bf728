"""Where the rows of saved counts are kept, once they have been read and found whole."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Iterator

from _fastwc.mapped import MappedFile
from fastwc.counting.ranked import Ranked
from fastwc.errors import InputError
from fastwc.inputs.sources import Source
from fastwc.rows import Rows, batches_in
from fastwc.runtime.scratch import temporary_file


class Unchanged:
    """Raises if a file has been written to. Reading its map would give other rows, or SIGBUS.

    Renaming or removing the file does no harm, and neither does moving another to its name.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._fd = source, os.open(source.path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._fd)

    def __call__(self) -> None:
        source, status = self._source, os.fstat(self._fd)
        if (status.st_size, status.st_mtime_ns) != (source.size, source.modified):
            raise InputError(f"{source.name}: changed since it was loaded; load it again")

    def map(self) -> MappedFile:
        self()
        return MappedFile(os.dup(self._fd))


def first_rows(batches: Iterable[Rows], k: int | None, min_count: int) -> Iterator[Rows]:
    """Prune some batches. All of them are read, since damage may show only in the last."""
    for batch in batches:
        for kept in Ranked([batch]).pruned(k, min_count).pieces:
            k = None if k is None else k - len(kept)
            yield kept


def on_disk(batches: Iterable[Rows], temp_dir: str | None) -> Ranked:
    """Keep rows in a temporary file."""
    with temporary_file(temp_dir) as file:
        for batch in batches:
            batch.write(file)
        file.flush()
        mapped = MappedFile(file.name)
    view, pieces = memoryview(mapped), []
    for piece in batches_in(view):
        pieces.append(piece)
        mapped.release_pages()
    return Ranked(pieces, [view])
