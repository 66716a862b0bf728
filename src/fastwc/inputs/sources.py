"""A source is one input as it was when the job began. Its first bytes tell its format."""

from __future__ import annotations

import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.formats import FORMATS, Format, Kind

STDIN = "-"
SMALL_FILE = 1 << 15  # Only files of up to this size are bundled.
LARGE_WINDOW = 16 << 20  # Any process has room for a codec that holds less.
MANY_FILES = 32  # An input with fewer files has no bundles.
# The names of entries that tell what the files of their folder are. See `discover.markers`.
SIGN = (
    r"(?s).*/(?:(?:state|dataset_info)\.json$|(?:_delta_log|\.hoodie)(?=/)"
    r"|metadata(?=/[^/]*\.metadata\.json$))"
)
FILE_STAMP = struct.Struct("qqQ")  # size, time and inode
_MEMBER_STAMP, _NO_METHOD = struct.Struct("5q"), -1  # size, and the numbers of a `Member`


class Member(NamedTuple):
    """Where a source lies in an archive, after any compression of the archive as a whole."""

    archive: Any  # a Source
    start: int
    stored: int  # the bytes that it takes there
    method: int | None = None  # zip's number for its compression; None in tar
    crc: int = 0  # in zip
    held: bytes | None = None  # the stored bytes, if the caller has read them for the task

    def stamp(self, size: int) -> bytes:
        method = _NO_METHOD if self.method is None else self.method
        return _MEMBER_STAMP.pack(size, self.start, self.stored, method, self.crc)


class Bundle(NamedTuple):
    """Small files of text. The name, path and `below` of its source are those of their folder.

    It has few objects, since a job may have to send many thousand files to its workers.
    """

    paths: tuple[str, ...]
    stamps: bytes  # for each a FILE_STAMP, or what `Member.stamp` gives
    heads: tuple[int, ...] = ()  # of local files

    @property
    def sizes(self) -> list[int]:
        numbers = memoryview(self.stamps).cast("q")
        return numbers[:: len(numbers) // len(self.paths)].tolist()

    def part(self, start: int, end: int) -> Self:
        width = len(self.stamps) // len(self.paths)
        stamps = self.stamps[start * width : end * width]
        return type(self)(self.paths[start:end], stamps, self.heads[start:end])


class Source(NamedTuple):
    """Every source but a pipe can be read again."""

    name: str  # as the user knows it
    path: str  # absolute, or a URL, or STDIN; for a member, that of its archive
    format: str  # the name of its row in FORMATS; text and records of any format are "text"
    size: int = 0
    modified: int = 0
    inode: int = 0
    head: int = 0  # CRC-32 of the first HEAD_BYTES
    below: str = ""  # its path within the folder that the user named, if it was found in one
    offset: int = 0  # of its first byte in the file: standard input may have been read in part
    member: Member | None = None
    compression: str = ""  # of an archive as a whole
    window: int = 0  # the bytes of text that its codec holds, if that is a LARGE_WINDOW
    bundle: Bundle | None = None
    signs: tuple[str, ...] = ()  # the names in its archive that `SIGN` matches
    opening: str = ""  # the first character of its text that is not white space, if that is known
    is_plain: bool = False  # whether it is read as plain text, even if others are records
    stream: Any = None  # for a pipe: the `Stream` to go on with, if its start may have been read
    held: Any = None  # for a table in memory: its `HeldTable`

    @classmethod
    def of_file(cls, name: str, path: str, size: int, status: os.stat_result, head: bytes) -> Self:
        """Describe a local file as text. `head` is its first HEAD_BYTES."""
        identity = status.st_mtime_ns, status.st_ino, zlib.crc32(head[:size])
        return cls(name, path, "text", size, *identity)

    @property
    def row(self) -> Format:
        row = FORMATS[self.format]
        return row._replace(title="a table") if self.held else row

    @property
    def kind(self) -> Kind:
        return FORMATS[self.format].kind

    @property
    def table_format(self) -> str | None:
        """For a table: its format, as `--records` spells it."""
        return self.format.removesuffix("-stream") if self.kind == "table" else None

    @property
    def is_named(self) -> bool:
        """Whether the user named it, and not the folder or the archive that holds it."""
        return not (self.below or self.member)

    @property
    def is_remote(self) -> bool:
        return not self.path.startswith("/") and self.path != STDIN

    @property
    def is_local_file(self) -> bool:
        return self.member is None and not self.is_remote

    @property
    def is_sequential(self) -> bool:
        """Whether an archive gives its bytes only in order: to inflate them, or to check them."""
        member = self.member
        return member is not None and (member.method is not None or member.archive.is_solid)

    @property
    def is_solid(self) -> bool:
        """For an archive: whether a member can be reached only by way of those before it."""
        return bool(self.compression) or self.is_sequential


def unbundled(sources: Iterable[Source]) -> Iterator[Source]:
    """Yield a source for each file."""
    for source in sources:
        name, folder, bundle, plain = source.name, source.path, source.bundle, source.is_plain
        if not bundle:
            yield source
        elif source.member:
            for path, (size, *place) in zip(bundle.paths, member_stamps(bundle), strict=True):
                member, below = Member(source.member.archive, *place), source.below + path
                yield Source(
                    name + path, folder, "text", size, below=below, member=member, is_plain=plain
                )
        else:
            files = zip(
                bundle.paths, FILE_STAMP.iter_unpack(bundle.stamps), bundle.heads, strict=True
            )
            for path, (size, modified, inode), head in files:
                whole, below = os.path.join(folder, path), source.below and path
                yield Source(
                    name + path, whole, "text", size, modified, inode, head, below, is_plain=plain
                )


def member_stamps(bundle: Bundle) -> Iterator[tuple[Any, ...]]:
    for size, start, stored, method, crc in _MEMBER_STAMP.iter_unpack(bundle.stamps):
        yield size, start, stored, None if method == _NO_METHOD else method, crc


def is_device(path: str) -> bool:
    """Such as /dev/stdin, which is another file in each process."""
    return path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")
