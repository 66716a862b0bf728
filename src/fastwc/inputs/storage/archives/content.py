"""An archive's bytes by range, after any compression of the archive as a whole.

Members are many, small and read in order. So those of one archive share a buffer, or the place that
decompression has reached.
"""

from __future__ import annotations

import io
import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from operator import attrgetter

from fastwc.errors import InputError
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.compression.inflation import Inflation, WindowError, inflate
from fastwc.inputs.storage.files import File

Opener = Callable[[Source], File]
Read = Callable[[int, int], bytes]  # of (start, end); it gives less only at the end

_LOOK_BACK = 1 << 16
_MOST_CURSORS = 32
_FIRST_READ = 1 << 14


class _Recent(threading.local):
    """The archive that this thread read last, after the archives around it."""

    def __init__(self) -> None:
        self.chain: list[tuple[Source, Read]] = []


_recent = _Recent()


def reader_of(archive: Source, open_file: Opener) -> Read:
    """Archives are told apart by identity: an equal source of a later job may have other bytes."""
    for known, read in _recent.chain:
        if known is archive:
            return read
    return _new_reader(archive, open_file, Inflation())


@contextmanager
def reading(archive: Source, open_file: Opener, inflation: Inflation) -> Iterator[None]:
    """Say how this thread inflates an archive. The codec's threads end with the block."""
    chain = _recent.chain  # Another thread may close the generator that holds the block.
    _new_reader(archive, open_file, inflation)
    try:
        yield
    finally:
        del chain[_depth(archive) :]


def _new_reader(archive: Source, open_file: Opener, inflation: Inflation) -> Read:
    if archive.member:  # It keeps the reader of its own archive, and with that its place.
        file = open_file(archive)
        read = _of_file(archive, lambda _: file, inflation)
    else:
        read = _of_file(archive, open_file, inflation)
    _recent.chain[_depth(archive) :] = [(archive, read)]
    return read


def _depth(source: Source) -> int:
    return 1 + _depth(source.member.archive) if source.member else 0


def _of_file(archive: Source, open_file: Opener, inflation: Inflation) -> Read:
    if not archive.compression:
        return _Buffer(archive, open_file).read
    # Only the first cursor has threads, since each would hold as much text.
    inflations = iter([copy(inflation)])
    return Cursors(lambda: _inflated(archive, open_file, next(inflations, inflation.alone()))).read


def cause_of(error: InputError, archive: Source) -> str:
    """Return what an error says of an archive, to be said of the member that it hit."""
    return str(error.args[0]).removeprefix(f"{archive.name}: ")


class Tape(io.BufferedIOBase):
    """Gives a reader the interface that `tarfile` expects."""

    def __init__(self, read: Read, position: int) -> None:
        self._read, self._position = read, position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position)[whence], 0)
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        data = self._read(self._position, self._position + max(size or 0, 0))
        self._position += len(data)
        return data


class _Buffer:
    """It reads further ahead for as long as what it has read is wanted, and holds no file open."""

    def __init__(self, archive: Source, open_file: Opener) -> None:
        self._archive, self._open_file = archive, open_file
        self._held = (0, b"")

    def read(self, start: int, end: int) -> bytes:
        first, data = self._held
        if not first <= start <= end <= first + len(data):
            size = self._archive.size
            if start >= size:
                return b""
            with self._open_file(self._archive) as file:
                goes_on = first <= start <= first + 2 * len(data)
                ahead = min(max(2 * len(data) * goes_on, _FIRST_READ), file.read_size)
                first, data = start, file.read(start, min(max(end, start + ahead), size))
            self._held = (first, data)
        return data[start - first : end - first]


def _growing_pieces(source: Source, open_file: Opener) -> Iterator[bytes]:
    """Yield a file's bytes, for a reader that may want only the first few."""
    read = _Buffer(source, open_file).read
    position, size = 0, _FIRST_READ
    while piece := read(position, position + size):
        yield piece
        position, size = position + len(piece), min(2 * size, File.read_size)


def _inflated(archive: Source, open_file: Opener, first: Inflation) -> Iterator[bytes]:
    """Before an error, yield all that precedes the damage: that tells which member has it."""

    def pieces(inflation: Inflation, slow_from: float = math.inf) -> Iterator[bytes]:
        inflation.name = archive.name
        stored = _growing_pieces(archive, open_file)
        return inflate(stored, archive.compression, inflation, slow_from)

    done = 0
    try:
        for piece in pieces(first):
            done += len(piece)
            yield piece
    except WindowError:
        raise
    except InputError:
        for piece in pieces(first.alone(), done):
            yield piece[done:]
            done = max(done - len(piece), 0)
        raise


class Cursors:
    """Reads ranges of bytes that come only in order.

    A step back starts another cursor from the beginning, and the first stays where it is. So time
    stays linear for a reader that moves through several places at once, as through the columns and
    the footer of Parquet.
    """

    def __init__(self, begin: Callable[[], Iterator[bytes]]) -> None:
        self._begin = begin
        self._cursors: list[_Cursor] = []  # the last to be used comes last
        self._lock = threading.Lock()

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            if behind := [cursor for cursor in self._cursors if cursor.start <= start]:
                self._cursors.remove(cursor := max(behind, key=attrgetter("start")))
            else:
                cursor = _Cursor(self._begin())
            data = cursor.read(start, end)
            self._cursors = [*self._cursors[1 - _MOST_CURSORS :], cursor]
        return data


class _Cursor:
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self.start, self._data = 0, bytearray()

    def read(self, start: int, end: int) -> bytes:
        data = self._data
        while self.start + len(data) < end and (piece := next(self._pieces, None)) is not None:
            passed = max(min(start - self.start, len(data)) - _LOOK_BACK, 0)
            del data[:passed]
            self.start += passed
            data += piece
        return bytes(memoryview(data)[start - self.start : end - self.start])
