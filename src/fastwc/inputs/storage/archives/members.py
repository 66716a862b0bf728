"""An archive's entries, and a member as a file. A zip member's checksum is checked at its end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from posixpath import dirname, join, normpath
from typing import Any, NamedTuple

from zlib_ng import zlib_ng as zlib

from fastwc.errors import FastwcError, InputError
from fastwc.inputs.formats import HEAD_BYTES
from fastwc.inputs.sources import SMALL_FILE, Member, Source
from fastwc.inputs.storage.archives.content import Cursors, Opener, Read, cause_of, reader_of
from fastwc.inputs.storage.files import File

STORED, DEFLATE, BZIP2, LZMA, XZ = METHODS = (0, 8, 12, 14, 95)  # zip's numbers for them


class Entry(NamedTuple):
    """A file, or a link. Folders and devices have none."""

    path: str
    size: int = 0
    member: Member | None = None
    link: str | None = None  # the path, from the archive's root, of what it stands for
    refusal: str = ""  # why it cannot be read, should it be wanted


def clean(path: str) -> str:
    """Return a path without empty parts and `.`.

    >>> clean("./logs//a.txt")
    'logs/a.txt'
    """
    if "//" not in (whole := f"/{path}/") and "/./" not in whole:
        return path
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def symbolic_link(path: str, target: str) -> Entry:
    return Entry(path, link=normpath(join(dirname(path), target)))


class MemberFile(File):
    def __init__(self, source: Source, open_file: Opener) -> None:
        super().__init__(source)
        assert source.member
        self._member = source.member
        self._read = reader_of(self._member.archive, open_file)

    def read(self, start: int, end: int) -> bytes:
        if self._member.method is None:
            return self._stored(start, end)
        if self.source.size <= SMALL_FILE:
            return self._whole[start:end]
        return self._cursors.read(start, end)

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        if self._member.method is None or (start, end) != (0, self.source.size):
            return super().pieces(start, end)
        return self._checked()

    def held(self) -> Source:
        """Return the source with its stored bytes, for a task that need not open the archive."""
        member = self._member._replace(held=self._stored(0, self._member.stored))
        return self.source._replace(member=member)

    def check(self) -> None:
        """The archive is checked each time that more of it is read."""

    def close(self) -> None:
        """The archive's reader stays, for the next member."""

    @cached_property
    def _whole(self) -> bytes:
        return b"".join(self._checked())

    @cached_property
    def _cursors(self) -> Cursors:
        """A copy inflates, since a circle of references would hold each codec's memory long."""
        return Cursors(copy(self)._checked)

    def _stored(self, start: int, end: int) -> bytes:
        member = self._member
        if member.held is not None:
            return member.held[start:end]
        try:
            data = self._read(member.start + start, member.start + end)
        except InputError as error:
            raise type(error)(f"{self.source.name}: {cause_of(error, member.archive)}") from error
        if len(data) < end - start:
            raise InputError(f"{self.source.name}: the archive is truncated")
        return data

    def _checked(self) -> Iterator[bytes]:
        """Hold the last piece back until the checksum is known: a reader may ask for no more."""
        left, crc, last = self.source.size, 0, b""
        try:
            for piece in self._inflated():
                left, crc = left - len(piece), zlib.crc32(piece, crc)
                if left < 0:
                    break
                if left:
                    yield piece
                else:
                    last += piece
        except (FastwcError, MemoryError):
            raise
        except Exception as error:  # Each codec has an exception of its own.
            raise _damaged(self.source.name, error) from error
        if left or crc != self._member.crc:
            raise _damaged(self.source.name, "its checksum does not match")
        yield last

    def _inflated(self) -> Iterator[bytes]:
        method, stored, step = self._member.method, self._member.stored, self.read_size
        pieces = (self._stored(at, min(at + step, stored)) for at in range(0, stored, step))
        if method == STORED:
            yield from pieces
        elif method == DEFLATE:
            inflater = zlib.decompressobj(-zlib.MAX_WBITS)
            for data in pieces:
                while piece := inflater.decompress(data, step):
                    yield piece
                    data = inflater.unconsumed_tail
        else:
            decompressor = None
            for data in pieces:
                if decompressor is None:
                    decompressor, data = _decompressor(method, data)
                while not decompressor.eof and (data or not decompressor.needs_input):
                    yield decompressor.decompress(data, step)
                    data = b""


def contents(
    archive: Source, stamps: Iterable[tuple[Any, ...]], open_file: Opener
) -> Iterator[bytes | None]:
    """Yield the members of a bundle. Give None for one that a `MemberFile` must read, or blame."""
    read = reader_of(archive, open_file)
    for size, start, stored, method, crc in stamps:
        data = _start_of(read, start, stored, method, size + 1)
        yield data if len(data) == size and (method is None or zlib.crc32(data) == crc) else None


def head_of(entry: Entry, read: Read) -> bytes | None:
    """Return the first bytes of a small member, or None if a `MemberFile` must read them."""
    _, size, member, _, _ = entry
    if not member or size > SMALL_FILE or member.stored > SMALL_FILE:
        return None
    head = _start_of(read, member.start, min(member.stored, 2 * HEAD_BYTES), member.method)
    return head if len(head) >= min(size, HEAD_BYTES) else None


def _start_of(
    read: Read, start: int, stored: int, method: int | None, most: int = HEAD_BYTES
) -> bytes:
    """Inflate some stored bytes in one call. A fault or a rare method gives nothing."""
    with suppress(InputError, zlib.error):  # type: ignore[arg-type]  # Its stub is wrong.
        if method == DEFLATE:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(read(start, start + stored), most)
        return b"" if method else read(start, start + stored)
    return b""


def _damaged(name: str, cause: object) -> InputError:
    return InputError(f"{name}: this member of the archive is damaged: {cause}")


def _decompressor(method: int | None, first: bytes) -> tuple[Any, bytes]:
    """Also return what to give it in the place of the first piece."""
    if method == BZIP2:
        import bz2

        return bz2.BZ2Decompressor(), first
    import lzma

    if method == XZ:
        return lzma.LZMADecompressor(lzma.FORMAT_XZ), first
    # zip has a version and a length before the five bytes of properties; `.lzma` has a size after.
    return lzma.LZMADecompressor(lzma.FORMAT_ALONE), first[4:9] + b"\xff" * 8 + first[9:]
