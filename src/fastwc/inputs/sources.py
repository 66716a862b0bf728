"""Names to sources: folders and globs are expanded, and each file is told by its first bytes."""

from __future__ import annotations

import errno
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from fastwc.errors import InputError, MissingInputError, UsageError, unreadable
from fastwc.inputs.compression import SIGNATURES, compression_of

Name: TypeAlias = "str | bytes | os.PathLike[str]"
Inputs: TypeAlias = "Name | Iterable[Name]"
Kind = Literal["text", "compressed", "parquet", "arrow", "pipe"]

STDIN = "-"
HEAD_BYTES = 512

_ZIP = b"PK\x03\x04"
_TAR, _TAR_AT = (b"ustar\0", b"ustar  \0"), 257
_KNOWN = (*chain(*SIGNATURES.values()), _ZIP, b"PAR1\x15", b"ARROW1\0\0")


class Source(NamedTuple):
    """One input as it was when the job began. Only a pipe cannot be read twice."""

    name: str  # as the user knows it
    path: str  # absolute, or a URL, or STDIN
    kind: Kind
    size: int = 0
    modified: int = 0
    inode: int = 0
    head: int = 0  # CRC-32 of the first HEAD_BYTES

    @property
    def is_remote(self) -> bool:
        return not self.path.startswith("/") and self.path != STDIN


def resolve(inputs: Inputs) -> list[Source]:
    """Find every input, in order. One that is missing or unreadable fails here, before any work."""
    return [source for name in names_in(inputs) for source in _expand(name)]


def kind_of(name: str, head: bytes) -> Kind:
    if head.startswith(_TAR, _TAR_AT):
        raise InputError(f"{name}: is a tar archive; unpack it, and name the folder")
    if not head.startswith(_KNOWN):
        return "text"
    if head.startswith(_ZIP):
        raise InputError(f"{name}: is a zip archive; unpack it, or pipe it through unzip -p")
    if compression_of(head):
        return "compressed"
    return "parquet" if head.startswith(b"PAR1") else "arrow"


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
        found = (source for match in sorted(matches) for source in _at(match))
        yield from {source.path: source for source in found}.values()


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


def _walk(name: str, path: str) -> Iterator[Source]:
    """Yield the files below a folder, without hidden entries and linked folders."""
    name, path = os.path.join(name, ""), os.path.join(path, "")
    for entry in sorted(os.scandir(path), key=attrgetter("name")):
        if entry.name.startswith("."):
            continue
        try:
            if entry.is_file():
                yield _file(name + entry.name, entry.path)
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk(name + entry.name, entry.path)
            elif entry.is_symlink():
                entry.stat()  # A broken link is a missing file.
        except InputError:
            raise
        except OSError as error:
            raise unreadable(name + entry.name, error) from error


def _file(name: str, path: str) -> Source:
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
    return Source(name, path, kind, size, status.st_mtime_ns, status.st_ino, crc)
