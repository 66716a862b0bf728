"""Names to sources: folders, globs, URLs and archives are expanded."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from typing import Any, Protocol, TypeAlias

from fastwc.base.checks import is_table
from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, MissingInputError, UsageError, unreadable, warn
from fastwc.inputs.discover.bundles import Bundler
from fastwc.inputs.discover.duplicates import once_each
from fastwc.inputs.discover.file_filter import FileChoice, LeftOut, Picker
from fastwc.inputs.discover.kinds import identify
from fastwc.inputs.formats import HEAD_BYTES, TEXT, format_of
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import STDIN, Source, is_device
from fastwc.inputs.storage.compression.inflation import Inflation

Name: TypeAlias = "str | bytes | os.PathLike[str]"
Inputs: TypeAlias = "Name | Table | Iterable[Name | Table]"

_ALL = Selection()


class Table(Protocol):
    """A pandas, Polars or Arrow table, or a Hugging Face `Dataset`."""

    @property
    def shape(self) -> Any: ...


class _Found(NamedTuple):
    """A file that may be an archive, and has yet to meet `--include`."""

    source: Source
    path: str  # as the picker knows it; one that the user named has none
    picker: Picker
    head: bytes = b""  # its first bytes, if they have yet to tell its format

    def identified(self) -> _Found:
        return _Found(identify(self.source, self.head, self.picker.choice), self.path, self.picker)


def resolve(
    inputs: Inputs,
    selection: Selection = _ALL,
    scanner: Scanner | None = None,
    inflation: Callable[[], Inflation] = Inflation,
) -> list[Source]:
    """Find every input, in order. One that is missing or unreadable fails here, before any work.

    Given a scanner, it bundles small files. `inflation` is for compressed archives.
    """
    choice, left_out = selection.files, LeftOut()
    choice = choice._replace(takes_any=selection.encoding == "utf-8" and not choice.skip_binary)
    bundler = Bundler(scanner if selection.is_utf8 else None)
    files: list[Source | _Found] = []
    for are_names, run in groupby(names_in(inputs), lambda each: isinstance(each, str)):
        given: list[Any] = [*run]
        for each in bundler.among(given) if are_names else given:
            files += _expand(each, choice, left_out, bundler) if isinstance(each, str) else [each]
    found: list[Source] = []
    inflation = cache(inflation)
    for file in _identified(files):
        found += [file] if isinstance(file, Source) else _unpacked(file, bundler, inflation)
    found = once_each(found)
    for message in left_out.warnings(is_all=not found):
        warn(message)
    return found


def as_file(source: Source) -> Source:
    """Take standard input as a file from its current offset, if it is one, and holds plain text.

    Workers on this machine can then map it. Its offset moves to its end, as if it had been read.
    """
    if source.path != STDIN:
        return source
    from fastwc.inputs.storage.shared_memory import path_for_workers

    try:
        status = os.fstat(0)
        if not stat.S_ISREG(status.st_mode) or not (path := path_for_workers(0)):
            return source
        offset = os.lseek(0, 0, os.SEEK_CUR)
        head, size = os.pread(0, HEAD_BYTES, offset), status.st_size - offset
    except OSError as error:
        raise unreadable(source.name, error) from error
    # A short read is also how a file in /proc or /sys shows that its size is not its content's.
    if min(len(head), size) < HEAD_BYTES or format_of(head) is not TEXT:
        return source
    os.lseek(0, status.st_size, os.SEEK_SET)
    return Source.of_file(source.name, path, size, status, head)._replace(offset=offset)


def names_in(inputs: Any) -> Iterator[str | Source]:
    """Yield each path, and a source for each table in memory."""
    single = isinstance(inputs, str | bytes | os.PathLike | Source) or is_table(inputs)
    if hasattr(inputs, "read") and not single:
        raise UsageError("inputs are paths, not open files; for lines of text use count_texts")
    single = single or not isinstance(inputs, Iterable)
    for number, each in enumerate([inputs] if single else inputs, 1):
        if isinstance(each, str | bytes | os.PathLike):
            yield os.fsdecode(each)
        elif isinstance(each, Source):
            yield each
        elif is_table(each):
            from fastwc.inputs.records.arrow.held import source_of

            kind = type(each).__name__
            yield source_of(each, f"the {kind}" if single else f"{kind} {number}")
        else:
            cure = "" if single else "; for a column of texts use count_texts"
            raise UsageError(f"an input must be a path or a table, not {type(each).__name__}{cure}")


def _expand(
    name: str, choice: FileChoice, left_out: LeftOut, bundler: Bundler
) -> Iterator[Source | _Found]:
    picker = partial(Picker, choice, left_out)
    if name == STDIN:
        yield Source("standard input", STDIN, "pipe")
    elif "://" in name and name.partition("://")[0].isalnum():
        from fastwc.inputs.discover import globs
        from fastwc.inputs.storage import remote

        judge = picker(globs.fixed_folder(f"{name}/"))
        for source, path, head in remote.resolve(name, judge):
            yield _Found(source, path, judge, head)
    elif os.path.lexists(name):
        yield from _at(name, picker(name), bundler)
    elif "\0" not in name and os.path.lexists(expanded := os.path.expanduser(name)):
        yield from _at(expanded, picker(expanded), bundler)
    else:
        from fastwc.inputs.discover import globs

        if "\0" in name or not globs.WILDCARD.search(name):
            raise _not_found(name)
        yield from _matches(name, picker(globs.fixed_folder(os.path.expanduser(name))), bundler)


def _matches(glob: str, picker: Picker, bundler: Bundler) -> Iterator[Source | _Found]:
    """A glob may match a folder as well as what that holds: no file is opened twice for that."""
    from fastwc.inputs.discover import folders, globs

    pattern = os.path.expanduser(glob)
    start = len(root := globs.fixed_folder(pattern))
    matches = globs.matches(root, pattern[start:], folders.LocalTree(root, picker))
    if not matches and not picker.left_out.by_option:
        raise _not_found(glob)
    seen: set[str] = set()
    for are_folders, run in groupby(matches, os.path.isdir):
        if are_folders:
            for name in run:
                if picker.enters(path := os.path.join(name[start:], "")):
                    yield from _at(name, picker, bundler, path, seen)
            continue
        files = [name for name in dict.fromkeys(run) if picker.opens(name[start:])]
        seen.update(files := [name for name in files if name not in seen])
        for each in bundler.among(files, picker):
            yield from _at(each, picker, bundler, each[start:]) if isinstance(each, str) else [each]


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
    name: str, picker: Picker, bundler: Bundler, start: str = "", seen: set[str] | None = None
) -> Iterator[Source | _Found]:
    """`start` is the picker's path for `name`. Names in `seen` are skipped; others are added."""
    try:
        mode = os.stat(name or os.curdir).st_mode
        path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        if stat.S_ISDIR(mode):
            from fastwc.inputs.discover import folders

            name, path = os.path.join(name, ""), os.path.join(path, "")
            found = list(folders.files_below(name, picker, start))
        else:
            found = [""]
    except OSError as error:
        raise unreadable(name, error) from error
    if seen is not None:
        found = [below for below in found if name + below not in seen]
        seen.update(name + below for below in found)
    for below in bundler.below(Source(name, path, "text", below=os.curdir), found, picker):
        if isinstance(below, Source):
            yield below
        elif not below and (is_device(path) or not stat.S_ISREG(mode)):
            yield Source(name, path, "pipe")
        else:
            source, head = _file(name + below, path + below, below)
            file = _Found(source, start + below, picker, head)
            yield file if format_of(head).name == "bzip2" else file.identified()


def _identified(files: list[Source | _Found]) -> list[Source | _Found]:
    """Threads look into remote files, and into bzip2, which gives nothing before a whole block."""
    slow = {n: file for n, file in enumerate(files) if isinstance(file, _Found) and file.head}
    if not slow:
        return files
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as threads:
        done = dict(zip(slow, threads.map(_Found.identified, slow.values()), strict=True))
    return [done.get(n, file) for n, file in enumerate(files)]


def _unpacked(file: _Found, bundler: Bundler, inflation: Callable[[], Inflation]) -> list[Source]:
    """Return an archive's members, or else the file itself."""
    source, path, picker, _ = file
    if source.kind == "archive":
        from fastwc.inputs.storage.archives.directory import members

        return members(source, path, picker, bundler.takes_members, inflation())
    return [source] if not path or picker.includes(path) else []


def _file(name: str, path: str, below: str) -> tuple[Source, bytes]:
    """Take a file for text, and also return its first bytes."""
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
        # As in /proc and /sys, the size is not the content's.
        return Source(name, path, "pipe"), b""
    return Source.of_file(name, path, size, status, head)._replace(below=below), head
