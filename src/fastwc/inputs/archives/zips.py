"""The members of a zip archive. `zipfile` parses its directory."""

from __future__ import annotations

import os
import re
import stat
import struct
import zipfile
from collections.abc import Iterator
from operator import attrgetter

from fastwc.errors import InputError
from fastwc.inputs.archives.content import Read, Tape
from fastwc.inputs.archives.entries import Entry, clean, symbolic_link
from fastwc.inputs.archives.members import METHODS
from fastwc.inputs.opening import open_file
from fastwc.inputs.sources import Member, Source

_HEADER = struct.Struct("<4s22xHH")  # before each member: a mark, and the sizes of name and extras
_MARK = b"PK\x03\x04"
_ENCRYPTED, _UTF8 = 1 << 0, 1 << 11  # flags
_DOS = 0
_LONGEST_LINK = 4096
_LONGEST_END = 1 << 17  # the records after the directory, with the longest comment
_STEP = 1 << 20


def entries(archive: Source, read: Read) -> Iterator[Entry]:
    size = _measure(read) if archive.compression else archive.size
    try:
        infos = zipfile.ZipFile(Tape(read, size=size)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _without_directory(archive, read, size) from error
    infos.sort(key=attrgetter("header_offset"))
    # The last member of a truncated archive may be a zip, whose directory then passes for its own.
    if (infos[0].header_offset if infos else read(0, 4).count(_MARK)) not in (0, len(_MARK)):
        raise _without_directory(archive, read, size)
    if not _is_total(len(infos), read(max(size - _LONGEST_END, 0), size)):
        raise InputError(f"{archive.name}: the archive is damaged: its directory lacks a member")
    for info in infos:
        if entry := _entry(archive, read, info):
            yield entry


def _is_total(count: int, tail: bytes) -> bool:
    """`zipfile` never checks the number of members, though damage can hide one from it."""
    end = tail.rfind(b"PK\x05\x06")
    if (total := int.from_bytes(tail[end + 10 : end + 12], "little")) == count % (1 << 16):
        return True
    wide = tail.rfind(b"PK\x06\x06", 0, end)
    return (total if wide < 0 else int.from_bytes(tail[wide + 32 : wide + 40], "little")) == count


def _entry(archive: Source, read: Read, info: zipfile.ZipInfo) -> Entry | None:
    is_utf8 = info.flag_bits & _UTF8 or info.orig_filename.isascii()
    name = info.orig_filename.encode("utf-8" if is_utf8 else "cp437")
    path = _decoded(name)
    if info.create_system == _DOS:
        path = path.replace("\\", "/")
    start = info.header_offset + _HEADER.size + len(name)
    header = read(info.header_offset, start).ljust(_HEADER.size)
    mark, _, extras = _HEADER.unpack_from(header)
    if mark != _MARK or header[_HEADER.size :] != name:
        raise InputError(f"{archive.name}/{path}: the archive is damaged at this member's header")
    if path.endswith("/"):
        return None
    path, method = clean(path), info.compress_type
    if info.flag_bits & _ENCRYPTED:
        return Entry(path, refusal="is encrypted")
    if method not in METHODS:
        known = zipfile.compressor_names.get(method, method)  # type: ignore[attr-defined]
        return Entry(path, refusal=f"has zip's compression method {known}, which is not supported")
    member = Member(archive, start + extras, info.compress_size, method, info.CRC)
    if stat.S_ISLNK(info.external_attr >> 16) and info.file_size <= _LONGEST_LINK:
        link = Source(f"{archive.name}/{path}", archive.path, "text", info.file_size, member=member)
        return symbolic_link(path, os.fsdecode(open_file(link).read(0, link.size)))
    return Entry(path, info.file_size, member)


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
