"""Names to sources: folders, globs and URLs are expanded."""

from __future__ import annotations

import errno
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, TypeAlias

from fastwc.errors import InputError, MissingInputError, UsageError, unreadable
from fastwc.inputs.sources import HEAD_BYTES, STDIN, Source, kind_of

Name: TypeAlias = "str | bytes | os.PathLike[str]"
Inputs: TypeAlias = "Name | Iterable[Name]"


def resolve(inputs: Inputs) -> list[Source]:
    """Find every input, in order. One that is missing or unreadable fails here, before any work."""
    return [source for name in names_in(inputs) for source in _expand(name)]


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
    if min(len(head), size) < HEAD_BYTES or kind_of(source.name, head) != "text":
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


def _expand(name: str) -> Iterator[Source]:
    if name == STDIN:
        yield Source("standard input", STDIN, "pipe")
    elif "://" in name and name.partition("://")[0].isalnum():
        from fastwc.inputs import remote

        yield from remote.resolve(name)
    elif os.path.lexists(name):
        yield from _at(name)
    else:
        import glob

        expanded = os.path.expanduser(name) if "\0" not in name else ""
        matches = [expanded] if os.path.lexists(expanded) else glob.glob(expanded, recursive=True)
        if not matches:
            raise _not_found(name)
        # `**` matches folders as well as what they hold: no file is taken twice for that.
        found: dict[str, Source] = {}
        for source in (source for match in sorted(matches) for source in _at(match)):
            found.setdefault(source.path, source)
        yield from found.values()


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


def _at(name: str) -> Iterator[Source]:
    try:
        mode = os.stat(name).st_mode
        path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        if stat.S_ISDIR(mode):
            yield from _walk(name, path)
        elif not stat.S_ISREG(mode):
            yield Source(name, path, "pipe")
        elif path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/"):
            yield Source(name, path, "pipe")  # Such as /dev/stdin: another file in each process.
        else:
            yield _file(name, path)
    except OSError as error:
        raise unreadable(name, error) from error


def _walk(name: str, path: str, below: str = "") -> Iterator[Source]:
    """Yield the files below a folder, without hidden entries and linked folders."""
    name, path = os.path.join(name, ""), os.path.join(path, "")
    for entry in sorted(os.scandir(path), key=attrgetter("name")):
        if entry.name.startswith("."):
            continue
        try:
            if entry.is_file():
                yield _file(name + entry.name, entry.path, below + entry.name)
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk(name + entry.name, entry.path, f"{below}{entry.name}/")
            elif entry.is_symlink():
                entry.stat()  # A broken link is a missing file.
        except InputError:
            raise
        except OSError as error:
            raise unreadable(name + entry.name, error) from error


def _file(name: str, path: str, below: str = "") -> Source:
    fd = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(fd)
        head = os.read(fd, HEAD_BYTES)
    finally:
        os.close(fd)
    size = status.st_size
    if len(head) < min(size, HEAD_BYTES) or (head and not size):
        return Source(name, path, "pipe")  # As in /proc and /sys, the size is not the content's.
    kind, crc = kind_of(name, head), zlib.crc32(head[:size])
    return Source(name, path, kind, size, status.st_mtime_ns, status.st_ino, crc, below)
