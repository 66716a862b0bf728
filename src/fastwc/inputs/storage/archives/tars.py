"""The members of a tar archive.

`tarfile` parses the headers. It takes a damaged or missing one for the end of the archive, so the
end is checked here.
"""

from __future__ import annotations

import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress

from fastwc.errors import InputError
from fastwc.inputs.formats import HEAD_BYTES, format_of
from fastwc.inputs.sources import Member, Source
from fastwc.inputs.storage.archives.content import Read, Tape, cause_of
from fastwc.inputs.storage.archives.members import Entry, clean, symbolic_link
from fastwc.inputs.storage.compression.inflation import WindowError

_STEP = 1 << 16
_LONGEST_HEADERS = 4 << 20  # of one member, with its long name and its extended attributes
_SPARSE = "is a sparse file in the archive; pack it without --sparse"


def entries(archive: Source, read: Read) -> Iterator[Entry]:
    """Read to the very end: archives may have been joined by `cat`, and a checksum may follow."""
    path, end = "", 0  # of the last member
    start: int | None = 0
    left = _LONGEST_HEADERS

    def limited(first: int, stop: int) -> bytes:
        """`tarfile` would read as much as a header says, and any number of headers in a row."""
        nonlocal left
        if (left := left - (stop - first)) < 0:
            limit = f"the limit of {_LONGEST_HEADERS >> 20} MiB"
            raise InputError(f"{archive.name}: a member's headers are longer than {limit}")
        return read(first, stop)

    try:
        while start is not None:
            tar = tarfile.TarFile(fileobj=Tape(limited, start))
            while info := tar.next():
                if info.size < 0:
                    raise tarfile.ReadError
                path, end = clean(_name(info, read)), tar.offset
                left = _LONGEST_HEADERS
                tar.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
                if entry := _entry(archive, info, path):
                    yield entry
            start = _next_archive(read, tar.offset)
    except WindowError:
        raise
    except InputError as error:
        raise _blame(archive, path, end, read, cause_of(error, archive)) from error
    except (tarfile.TarError, ValueError, RecursionError) as error:
        state = "damaged" if _has(read, end + 2 * tarfile.BLOCKSIZE) else "truncated"
        raise _blame(archive, path, end, read, f"the archive is {state}") from error


def _name(info: tarfile.TarInfo, read: Read) -> str:
    """GNU's incremental archives hold a time where `tarfile` expects the start of a name."""
    if time := re.match("[0-7]{11}/", info.name):
        header = read(info.offset_data - tarfile.BLOCKSIZE, info.offset_data)
        if header.startswith(tarfile.GNU_MAGIC, 257) and header[345:356] == time[0][:-1].encode():
            return info.name[time.end() :]
    return info.name


def _entry(archive: Source, info: tarfile.TarInfo, path: str) -> Entry | None:
    if info.issym():
        return symbolic_link(path, info.linkname)
    if info.islnk():
        return Entry(path, link=clean(info.linkname))
    if info.issparse():
        return Entry(path, refusal=_SPARSE)
    if info.type == b"M":
        return Entry(path, refusal="goes on from another volume; unpack them with tar -M first")
    if info.isreg():
        return Entry(path, info.size, Member(archive, info.offset_data, info.size))
    return None


def _next_archive(read: Read, end: int) -> int | None:
    """Pass over the zeros that end an archive, and return the place of whatever follows."""
    position = end
    while (data := read(position, position + _STEP)) and not data.strip(b"\0"):
        position += len(data)
    position += len(data) - len(data.lstrip(b"\0"))
    if position < end + tarfile.BLOCKSIZE * (2 if data else 1):
        raise tarfile.ReadError
    if data and format_of(read(position, position + HEAD_BYTES)).name != "tar":
        raise tarfile.ReadError
    return position if data else None


def _has(read: Read, size: int) -> bool:
    with suppress(InputError):
        return bool(read(size - 1, size))
    return False


def _blame(archive: Source, path: str, end: int, read: Read, cause: str) -> InputError:
    if not path:
        return InputError(f"{archive.name}: {cause}")
    where = " (found after this member)" if _has(read, end) else ""
    return InputError(f"{archive.name}/{path}: {cause}{where}")
