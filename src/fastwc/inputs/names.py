"""Names to sources: folders, globs, URLs and archives are expanded."""

from __future__ import annotations

import errno
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from fastwc.errors import InputError, MissingInputError, UsageError, unreadable, warn
from fastwc.inputs import walking
from fastwc.inputs.files import LocalFile
from fastwc.inputs.kinds import identify
from fastwc.inputs.picking import LeftOut, Picker
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import ARCHIVES, HEAD_BYTES, STDIN, Source, kind_of
from fastwc.inputs.streams import Stream

Name: TypeAlias = "str | bytes | os.PathLike[str]"
Inputs: TypeAlias = "Name | Iterable[Name]"


_ALL = Selection()


def resolve(inputs: Inputs, selection: Selection = _ALL) -> list[Source]:
    """Find every input, in order. One that is missing or unreadable fails here, before any work."""
    choice, left_out = selection.files, LeftOut()
    found = [s for name in names_in(inputs) for s in _expand(name, Picker(choice, left_out))]
    if choice.skip_binary:
        found = _without_binaries(found, selection.encoding, left_out)
    for message in left_out.warnings(is_all=not found):
        warn(message)
    return found


def as_file(source: Source) -> Source:
    """Take standard input as a file from its current offset, if it is one, and holds plain text.

    Workers on this machine can then map it. Its offset moves to its end, as if it had been read.
    """
    if source.path != STDIN:
        return source
    from fastwc.inputs.sharing import path_for_workers

    try:
        status = os.fstat(0)
        if not stat.S_ISREG(status.st_mode) or not (path := path_for_workers(0)):
            return source
        offset = os.lseek(0, 0, os.SEEK_CUR)
        head, size = os.pread(0, HEAD_BYTES, offset), status.st_size - offset
    except OSError as error:
        raise unreadable(source.name, error) from error
    # A short read is also how a file in /proc or /sys shows that its size is not its content's.
    if min(len(head), size) < HEAD_BYTES or kind_of(head) != "text":
        return source
    os.lseek(0, status.st_size, os.SEEK_SET)
    identity = (status.st_mtime_ns, status.st_ino, zlib.crc32(head))
    return Source(source.name, path, "text", size, *identity, offset=offset)


def names_in(inputs: Any) -> Iterator[str]:
    single = isinstance(inputs, str | bytes | os.PathLike) or not isinstance(inputs, Iterable)
    if hasattr(inputs, "read"):
        raise UsageError("inputs are paths, not open files; for lines of text use count_texts")
    for name in [inputs] if single else inputs:
        if not isinstance(name, str | bytes | os.PathLike):
            raise UsageError(f"an input must be a path, not {type(name).__name__}")
        yield os.fsdecode(name)


def _expand(name: str, picker: Picker) -> Iterator[Source]:
    if name == STDIN:
        yield Source("standard input", STDIN, "pipe")
    elif "://" in name and name.partition("://")[0].isalnum():
        from fastwc.inputs import remote

        for source, path in remote.resolve(name, picker):
            yield from _unpacked(source, path, picker)
    elif os.path.lexists(name):
        yield from _at(name, picker)
    elif "\0" not in name and os.path.lexists(expanded := os.path.expanduser(name)):
        yield from _at(expanded, picker)
    elif "\0" not in name and walking.WILDCARD.search(name):
        yield from _matches(name, picker)
    else:
        raise _not_found(name)


def _matches(glob: str, picker: Picker) -> Iterator[Source]:
    """A glob may match a folder as well as what that holds: no file is taken twice."""
    pattern = os.path.expanduser(glob)
    matches, start = walking.matches(pattern, picker), len(walking.fixed_folder(pattern))
    if not matches and not picker.left_out.by_option:
        raise _not_found(glob)
    seen: set[str] = set()
    for name in matches:
        if not os.path.isdir(name):
            if picker.opens(name[start:]):
                yield from _at(name, picker, name[start:], seen)
        elif picker.enters(path := os.path.join(name[start:], "")):
            yield from _at(name, picker, path, seen)


def _without_binaries(found: list[Source], encoding: str | None, left_out: LeftOut) -> list[Source]:
    """A pipe can be read only once, so it is judged when it is counted."""
    kept = [
        s
        for s in found
        if s.kind not in ("text", "compressed") or not Stream(s, encoding).is_binary()
    ]
    left_out.by_option["--skip-binary"] += len(found) - len(kept)
    return kept


def _not_found(name: str) -> InputError:
    try:
        os.lstat(name)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
            return unreadable(name, error)
    except ValueError:
        pass
    shown = name if len(name) <= 200 else name[:60] + "..."
    message = f"{shown}: No such file or directory"
    if len(name.split()) > 1 or len(name) > 200:
        message += "; to count a text rather than a file, use fastwc.count_texts([text])"
    return MissingInputError(message.replace("\n", "\\n"))


def _at(
    name: str, picker: Picker, start: str = "", seen: set[str] | None = None
) -> Iterator[Source]:
    """`start` is the picker's path for `name`. Names in `seen` are skipped; others are added."""
    try:
        mode = os.stat(name or os.curdir).st_mode
        path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        if stat.S_ISDIR(mode):
            name, path = os.path.join(name, ""), os.path.join(path, "")
            found = list(walking.files_below(name, picker, start))
        else:
            found = [""]
    except OSError as error:
        raise unreadable(name, error) from error
    if seen is not None:
        found = [below for below in found if name + below not in seen]
        seen.update(name + below for below in found)
    # Such as /dev/stdin, which is another file in each process.
    is_device = path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")
    for below in found:
        if not below and (is_device or not stat.S_ISREG(mode)):
            yield Source(name, path, "pipe")
        else:
            yield from _unpacked(_file(name + below, path + below, below), start + below, picker)


def _unpacked(source: Source, path: str, picker: Picker) -> list[Source]:
    """Return an archive's members, or else the file itself. One that the user named has no path."""
    if source.kind in ARCHIVES:
        from fastwc.inputs.archives.listing import members

        return members(source, path, picker)
    return [source] if not path or picker.includes(path) else []


def _file(name: str, path: str, below: str = "") -> Source:
    try:
        fd = os.open(path, os.O_RDONLY)
        try:
            status = os.fstat(fd)
            head = os.read(fd, HEAD_BYTES)
        finally:
            os.close(fd)
    except OSError as error:
        raise unreadable(name, error) from error
    size = status.st_size
    if len(head) < min(size, HEAD_BYTES) or (head and not size):
        return Source(name, path, "pipe")  # As in /proc and /sys, the size is not the content's.
    identity = (status.st_mtime_ns, status.st_ino, zlib.crc32(head[:size]))
    return identify(Source(name, path, "text", size, *identity, below), head, LocalFile)
