"""URLs as sources, read by byte range. Folders and globs mean what they do on a local disk."""

from __future__ import annotations

import os
import re
import socket
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from fastwc.errors import FastwcError, InputError, MissingInputError
from fastwc.inputs.discover import globs
from fastwc.inputs.discover.file_filter import IGNORE_FILE, Picker
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.files import File
from fastwc.inputs.storage.stores import STORES, RemoteEntry, RemoteStore, causes, store_at, walk

_REQUESTS_AT_ONCE = 8


class _Found(NamedTuple):
    entry: RemoteEntry
    below: str  # its path within the folder that the URL names or matches, if there is one
    path: str  # the same, but from where a glob's wildcards begin


def resolve(url: str, picker: Picker) -> Iterator[tuple[Source, str, bytes]]:
    """Yield each file as if it were text, with its path as the picker knows it, and its head."""
    origin, path = _split(url)
    if origin.partition(":")[0] not in STORES or origin.endswith("//"):
        raise InputError(
            f"{_shown(url)}: a URL must start with webhdfs://HOST:PORT, hdfs://HOST:PORT or "
            "s3://BUCKET; anything else can be piped in"
        )
    with _restating(url):
        found = _files(store_at(origin), path, picker)
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        yield from threads.map(partial(_source, origin), found)


def find(url: str, suffix: str = "") -> bool:
    """Whether a URL names an entry that may be seen or, given a suffix, a folder with one."""
    origin, path = _split(url)
    with _restating(url), suppress(OSError):
        entry = (store := store_at(origin)).named(path)
        return not suffix or any(c.name.endswith(suffix) for c in store.children(entry.path))
    return False


class RemoteFile(File):
    read_size = 4 << 20

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._origin, self._path = _split(source.path)

    def read(self, start: int, end: int) -> bytes:
        if start >= end:
            return b""
        with _restating(self.source.path):
            return store_at(self._origin).read(self._path, start, end)

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        """Divide each large response into pieces that fit in the CPU's cache."""
        for piece in super().pieces(start, end):
            for position in range(0, len(piece), BLOCK):
                yield piece[position : position + BLOCK]

    def check(self) -> None:
        with _restating(self.source.path):
            now = store_at(self._origin).find(self._path)
        if now.identity != self.source.inode or now.size < self.source.size:
            raise InputError(f"{self.source.name}: changed or replaced during the job")

    def close(self) -> None:
        """The connection stays, for the next file."""


def _split(url: str) -> tuple[str, str]:
    """Return the origin and the path. In a path, `?`, `#` and `%` are only characters."""
    scheme, _, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme.lower()}://{authority}", slash + path


def _shown(url: str) -> str:
    return re.sub(r"(://[^/:]*):[^/]*@", r"\1:***@", url, count=1)


class _RemoteTree(globs.Tree[RemoteEntry]):
    """A store's folders, as far as the picker enters them. Its paths start after `root`."""

    def __init__(self, store: RemoteStore, root: str, picker: Picker) -> None:
        self._store, self.start, self._picker = store, len(root), picker
        self._ignore_files: set[RemoteEntry] = set()

    def is_folder(self, entry: RemoteEntry) -> bool:
        return entry.is_folder

    def children(self, folder: RemoteEntry) -> Iterator[tuple[str, RemoteEntry]]:
        return ((entry.name, entry) for entry in self.listed(folder.path))

    def with_subfolders(self, folder: RemoteEntry) -> list[RemoteEntry]:
        return [folder, *filter(self.is_folder, walk(folder.path, self.listed))]

    def listed(self, folder: str) -> list[RemoteEntry]:
        if not self._picker.enters(f"{folder}/"[self.start :]):
            return []
        self.read_ignore_files(entries := self._store.children(folder))
        return entries

    def read_ignore_files(self, entries: list[RemoteEntry]) -> None:
        for entry in entries if self._picker.reads_ignore_files else ():
            if entry.name == IGNORE_FILE and entry not in self._ignore_files:
                self._ignore_files.add(entry)
                text = self._store.read(entry.path, 0, entry.size) if entry.size else b""
                self._picker.add_ignore_file(entry.path[self.start : -len(IGNORE_FILE)], text)


def _files(store: RemoteStore, path: str, picker: Picker) -> list[_Found]:
    try:
        matches, tree = [store.named(path)], _RemoteTree(store, path.rstrip("/") + "/", picker)
    except FileNotFoundError:
        if not globs.WILDCARD.search(path):
            raise
        tree = _RemoteTree(store, root := globs.fixed_folder(path), picker)
        matches = globs.matches(store.named(root), path[len(root) :], tree)
        if not matches and not picker.left_out.by_option:
            raise
    # `**` matches folders as well as what they hold: no file is taken twice for that.
    files: dict[RemoteEntry, _Found] = {}
    for match in matches:
        entries = store.files_below(match.path, tree.listed) if match.is_folder else [match]
        # S3 lists all depths at once, and an outer folder's patterns must come first.
        tree.read_ignore_files(sorted(entries, key=lambda entry: entry.path.count("/")))
        for entry in entries:
            found = _Found(entry, entry.path[len(match.path) + 1 :], entry.path[tree.start :])
            if "/." not in f"/{found.below}" and (not found.path or picker.opens(found.path)):
                files.setdefault(entry, found)
    return list(files.values())


def _source(origin: str, found: _Found) -> tuple[Source, str, bytes]:
    entry, url = found.entry, origin + found.entry.path
    source = Source(_shown(url), url, "text", entry.size, entry.modified, entry.identity)
    head = RemoteFile(source).head()
    return source._replace(head=zlib.crc32(head), below=found.below), found.path, head


@contextmanager
def _restating(url: str) -> Iterator[None]:
    try:
        yield
    except (FastwcError, MemoryError):
        raise
    except FileNotFoundError as error:
        raise MissingInputError(f"{_shown(url)}: No such file or directory") from error
    except Exception as error:  # Each client library has exceptions of its own.
        store_at.cache_clear()  # The next try may come with other credentials.
        raise InputError(f"{_shown(url)}: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    """The errors around a network's failure say less, at greater length."""
    for cause in causes(error):
        if isinstance(cause, TimeoutError):
            return "the server does not answer: timed out"
        if isinstance(cause, ConnectionError | socket.gaierror) and cause.errno:
            reason = os.strerror(cause.errno) if cause.errno > 0 else cause.strerror
            return f"the server does not answer: {reason}"
    return str(error).partition("\n")[0] or type(error).__name__
