"""A source's bytes, by range, for as long as the file is still the one that the job began with."""

from __future__ import annotations

import io
import mmap
import os
import time
import zlib
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from fastwc.errors import InputError, MissingInputError, unreadable
from fastwc.inputs.formats import HEAD_BYTES
from fastwc.inputs.sources import Source

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class File(ABC):
    """An open source. Leaving its `with` block checks that what was read can be trusted."""

    read_size = 1 << 18  # a good amount to ask for at once

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def read(self, start: int, end: int) -> bytes:
        """Return exactly these bytes, or raise an `InputError`."""

    @abstractmethod
    def check(self) -> None:
        """Raise an `InputError` if the file has changed, other than by growing."""

    @abstractmethod
    def close(self) -> None: ...

    def head(self, size: int = HEAD_BYTES) -> bytes:
        return self.read(0, min(size, self.source.size))

    def windows(self, starts: range, width: int) -> list[bytes]:
        """Return up to `width` bytes from each of many places."""
        return [self.read(start, min(start + width, self.source.size)) for start in starts]

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        for position in range(start, end, self.read_size):
            yield self.read(position, min(position + self.read_size, end))

    def stream(self) -> io.BufferedReader[Window]:
        """The bytes that the file had at the start, as a seekable file object."""
        return io.BufferedReader(Window(self), self.read_size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None or issubclass(kind, InputError):
                self.check()
        finally:
            self.close()


class LocalFile(File):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        try:
            self._fd = os.open(source.path, os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError as error:
            raise MissingInputError(
                f"{source.name}: deleted during the job, or missing on worker {os.uname().nodename}"
            ) from error
        except OSError as error:
            raise unreadable(source.name, error) from error

    def read(self, start: int, end: int) -> bytes:
        try:
            data = os.pread(self._fd, end - start, self.source.offset + start)
        except OSError as error:
            raise unreadable(self.source.name, error) from error
        if len(data) < end - start:
            raise self._differs("truncated")
        return data

    def windows(self, starts: range, width: int) -> list[bytes]:
        """There may be tens of thousands, so each takes as few calls as it can."""
        fd, offset, size = self._fd, self.source.offset, self.source.size
        with suppress(OSError, AttributeError):  # A disk then fetches many at once, not in turn.
            for at in () if self._is_cached(starts[:: len(starts) // 32 + 1]) else starts:
                os.posix_fadvise(fd, offset + at, width, os.POSIX_FADV_WILLNEED)
        whole = starts[: bisect_right(starts, size - width)]
        try:
            windows = [os.pread(fd, width, offset + at) for at in whole]
        except OSError as error:
            raise unreadable(self.source.name, error) from error
        return windows + super().windows(starts[len(whole) :], width)

    def _is_cached(self, places: range) -> bool:
        with suppress(OSError, AttributeError):
            for at in places:
                os.preadv(self._fd, [bytearray(1)], self.source.offset + at, os.RWF_NOWAIT)
            return True
        return False

    def map(self, start: int, end: int) -> tuple[mmap.mmap, int] | None:
        """Map a range, from the page that it starts in. Also return the position of that page.

        Return None if the system refuses, as some FUSE and network file systems do.
        If the file shrinks, touching the map is a SIGBUS. So only workers call this.
        """
        offset = self.source.offset
        base = start - (offset + start) % mmap.ALLOCATIONGRANULARITY
        try:
            mapped = mmap.mmap(self._fd, end - base, offset=offset + base, access=mmap.ACCESS_READ)
            return mapped, base
        except ValueError:
            raise self._differs("truncated") from None
        except OSError:
            return None

    def check(self) -> None:
        source, status = self.source, os.fstat(self._fd)
        size = source.offset + source.size
        if status.st_size == size and status.st_mtime_ns != source.modified:
            time.sleep(0.05)  # An append sets the time just before it sets the size.
            status = os.fstat(self._fd)
        if status.st_size < size:
            raise self._differs("truncated")
        # On another host the inode may differ, but a true copy has the same size and time.
        same = status.st_size == size and status.st_mtime_ns == source.modified
        grown = status.st_size > size and status.st_ino == source.inode
        if same and status.st_ino == source.inode:
            return
        if not (same or grown) or zlib.crc32(self.head()) != source.head:
            raise self._differs("changed or replaced")

    def close(self) -> None:
        os.close(self._fd)

    def _differs(self, how: str) -> InputError:
        name, host = self.source.name, os.uname().nodename
        return InputError(f"{name}: {how} during the job, or different on worker {host}")


class Window(io.RawIOBase):
    """Gives a `File` the interface that Parquet readers expect."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._file.source.size)[whence]
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        view = memoryview(buffer).cast("B")
        size = max(min(len(view), self._file.source.size - self._position), 0)
        if size:
            view[:size] = self._file.read(self._position, self._position + size)
            self._position += size
        return size
