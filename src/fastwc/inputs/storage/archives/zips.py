"""The members of a zip archive, from its directory.

`zipfile` would take longer to list small members than the workers take to count them. Nor does it
check their number, though damage can hide one from it.
"""

from __future__ import annotations

import os
import re
import stat
import struct
import zlib
from collections.abc import Iterator
from operator import itemgetter

from fastwc.errors import InputError
from fastwc.inputs.formats import HEAD_BYTES
from fastwc.inputs.sources import Member, Source
from fastwc.inputs.storage.archives.content import Read
from fastwc.inputs.storage.archives.members import METHODS, Entry, clean, symbolic_link
from fastwc.inputs.storage.locations import open_file

# Each opens with its mark. The directory has a listing for each member, and an end comes after it.
_HEADER = struct.Struct("<4s22xHH")  # before each member: the sizes of its name and its extras
_LISTING = struct.Struct("<4sxB2xHH4xLLLHHH4xLL")
_END = struct.Struct("<4s6xHLL2x")  # the number of members, and the directory's size and place
_WIDE_END = struct.Struct("<4s28xQQQ4s16x")  # the same in Zip64, and the record that points to it
_MARK, _LISTING_MARK, _END_MARK = b"PK\x03\x04", b"PK\x01\x02", b"PK\x05\x06"
_WIDE_MARKS = (b"PK\x06\x06", b"PK\x06\x07")
_SEE_EXTRAS, _WIDE_EXTRA, _PATH_EXTRA = 0xFFFFFFFF, 1, 0x7075
_ENCRYPTED = 1  # a flag
_DOS = 0
_OTHER_METHODS = {9: "deflate64", 93: "zstd", 98: "ppmd"}
_LONGEST_LINK = 4096
_LONGEST_END = 1 << 17  # the records after the directory, with the longest comment
_STEP = 1 << 20

# Its header's place, name, extras, system, flags, method, CRC, stored size, size and attributes.
_Listed = tuple[int, bytes, bytes, int, int, int, int, int, int, int]


def entries(archive: Source, read: Read) -> Iterator[Entry]:
    size = _measure(read) if archive.compression else archive.size
    try:
        total, start, end, shift = _find_directory(read, size)
        listed = sorted(_listings(read(start, end), shift), key=itemgetter(0))
    except (struct.error, ValueError) as error:
        raise _without_directory(archive, read, size) from error
    # The last member of a truncated archive may be a zip, whose directory then passes for its own.
    if (listed[0][0] if listed else -1) != read(0, HEAD_BYTES).find(_MARK):
        raise _without_directory(archive, read, size)
    if total not in (len(listed), len(listed) % (1 << 16)):
        raise InputError(f"{archive.name}: the archive is damaged: its directory lacks a member")
    return filter(None, (_entry(archive, read, listing) for listing in listed))


def _find_directory(read: Read, size: int) -> tuple[int, int, int, int]:
    """Return the number of members, the directory's range, and how far all places are off."""
    first = max(size - _LONGEST_END, 0)
    tail = read(first, size)
    end = tail.rindex(_END_MARK, 0, max(len(tail) - _END.size + len(_END_MARK), 0))
    _, total, length, start = _END.unpack_from(tail, end)
    if end >= _WIDE_END.size:
        mark, *figures, other_mark = _WIDE_END.unpack_from(tail, end - _WIDE_END.size)
        if (mark, other_mark) == _WIDE_MARKS:
            (total, length, start), end = figures, end - _WIDE_END.size
    if (found := first + end - length) < 0:
        raise ValueError
    return total, found, found + length, found - start


def _listings(directory: bytes, shift: int) -> Iterator[_Listed]:
    at = 0
    while at < len(directory):
        fields = _LISTING.unpack_from(directory, at)
        mark, system, flags, method, crc, stored, size, named, extras, comment, mode, place = fields
        if mark != _LISTING_MARK:
            raise ValueError
        name = directory[at + _LISTING.size : (at := at + _LISTING.size + named)]
        more = directory[at : at + extras]
        if _SEE_EXTRAS in (size, stored, place):
            size, stored, place = _widened(more, size, stored, place)
        at += extras + comment
        yield place + shift, name, more, system, flags, method, crc, stored, size, mode


def _extra(extras: bytes, wanted: int) -> bytes:
    """Return the data of one extra field, or nothing."""
    at = 0
    while at + 4 <= len(extras):
        kind, size = struct.unpack_from("<HH", extras, at)
        if kind == wanted:
            return extras[at + 4 : at + 4 + size]
        at += 4 + size
    return b""


def _widened(extras: bytes, *figures: int) -> list[int]:
    """Take from Zip64's extra field those figures that have no room in 32 bits."""
    wide = iter(struct.unpack_from(f"<{figures.count(_SEE_EXTRAS)}q", _extra(extras, _WIDE_EXTRA)))
    widened = [next(wide) if figure == _SEE_EXTRAS else figure for figure in figures]
    if min(widened) < 0:
        raise ValueError
    return widened


def _entry(archive: Source, read: Read, listing: _Listed) -> Entry | None:
    place, name, more, system, flags, method, crc, stored, size, mode = listing
    path = _decoded(name)
    # A Unicode Path field has a version, and the checksum of the name that it was written for.
    field = _extra(more, _PATH_EXTRA) if b"up" in more else b""
    if field[5:] and field[:5] == struct.pack("<BL", 1, zlib.crc32(name)):
        path = _decoded(field[5:])
    if system == _DOS:
        path = path.replace("\\", "/")
    start = place + _HEADER.size + len(name)
    header = read(place, start).ljust(_HEADER.size)
    mark, _, extras = _HEADER.unpack_from(header)
    if mark != _MARK or header[_HEADER.size :] != name:
        raise InputError(f"{archive.name}/{path}: the archive is damaged at this member's header")
    if path.endswith("/"):
        return None
    path = clean(path)
    if flags & _ENCRYPTED:
        return Entry(path, refusal="is encrypted")
    if method not in METHODS:
        known = _OTHER_METHODS.get(method, method)
        return Entry(path, refusal=f"has zip's compression method {known}, which is not supported")
    member = Member(archive, start + extras, stored, method, crc)
    if stat.S_ISLNK(mode >> 16) and size <= _LONGEST_LINK:
        link = Source(f"{archive.name}/{path}", archive.path, "text", size, member=member)
        return symbolic_link(path, os.fsdecode(open_file(link).read(0, link.size)))
    return Entry(path, size, member)


def _decoded(name: bytes) -> str:
    """Many programs write UTF-8 without its flag. The format's default is code page 437."""
    try:
        return name.decode()
    except UnicodeError:
        return name.decode("cp437")


def _measure(read: Read) -> int:
    size = 0
    while data := read(size, size + _STEP):
        size += len(data)
    return size


def _without_directory(archive: Source, read: Read, size: int) -> InputError:
    """Name the last member that begins in the file."""
    name, window = archive.name, _STEP + (1 << 17)
    for start in range(0, size, _STEP):
        data = read(start, start + window)
        for match in re.finditer(rb"PK\x03\x04.\0.{20}(..)..", data, re.DOTALL):
            end = match.end() + int.from_bytes(match[1], "little")
            if end <= len(data) and 0 not in data[match.end() : end]:
                name = f"{archive.name}/{_decoded(data[match.end() : end])}"
    where = "" if name == archive.name else " in or after this member"
    return InputError(f"{name}: the archive is truncated or damaged{where}: it has no directory")
