"""URLs as sources, read by byte range. Folders and globs mean what they do on a local disk."""

from __future__ import annotations

import os
import re
import socket
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from fastwc.errors import FastwcError, InputError, MissingInputError
from fastwc.inputs.discover.file_filter import IGNORE_FILE, Picker
from fastwc.inputs.discover.folders import WILDCARD, fixed_folder
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.sources import HEAD_BYTES, Source
from fastwc.inputs.storage.files import File
from fastwc.inputs.storage.retries import causes
from fastwc.inputs.storage.stores import STORES, Children, RemoteEntry, RemoteStore, store_at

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
        """A request is worth far more than fits in the CPU's cache."""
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


def _files(store: RemoteStore, path: str, picker: Picker) -> list[_Found]:
    root = path.rstrip("/") + "/"
    ignore_files: set[RemoteEntry] = set()

    def read_ignore_file(entry: RemoteEntry) -> None:
        if picker.reads_ignore_files and entry.name == IGNORE_FILE and entry not in ignore_files:
            ignore_files.add(entry)
            text = store.read(entry.path, 0, entry.size) if entry.size else b""
            picker.add_ignore_file(entry.path[len(root) : -len(IGNORE_FILE)], text)

    def children(folder: str) -> list[RemoteEntry]:
        if not picker.enters(f"{folder}/"[len(root) :]):
            return []
        for entry in (entries := store.children(folder)):
            read_ignore_file(entry)
        return entries

    try:
        matches = [store.named(path)]
    except FileNotFoundError:
        if not WILDCARD.search(path):
            raise
        root = fixed_folder(path)
        matches = _matches([store.named(root)], path[len(root) :].rstrip("/").split("/"), children)
        if not matches and not picker.left_out.by_option:
            raise
    # `**` matches folders as well as what they hold: no file is taken twice for that.
    files: dict[RemoteEntry, _Found] = {}
    for match in matches:
        entries = store.files_below(match.path, children) if match.is_folder else [match]
        for entry in sorted(entries, key=lambda entry: entry.path.count("/")):
            read_ignore_file(entry)  # S3 has listed them all at once.
        for entry in entries:
            found = _Found(entry, entry.path[len(match.path) + 1 :], entry.path[len(root) :])
            if "/." not in f"/{found.below}" and (not found.path or picker.opens(found.path)):
                files.setdefault(entry, found)
    return list(files.values())


def _matches(found: list[RemoteEntry], parts: list[str], children: Children) -> list[RemoteEntry]:
    """Return what the parts of a glob lead to from some entries."""
    for part in parts:
        folders = [entry for entry in found if entry.is_folder]
        found = []
        for folder in folders:  # For `**` it grows on the way.
            shown = [c for c in children(folder.path) if part[:1] == "." or c.name[:1] != "."]
            if part == "**":
                found.append(folder)
                folders += [child for child in shown if child.is_folder]
            else:
                found += [child for child in shown if fnmatchcase(child.name, part)]
    return sorted(set(found))


def _source(origin: str, found: _Found) -> tuple[Source, str, bytes]:
    entry, url = found.entry, origin + found.entry.path
    source = Source(_shown(url), url, "text", entry.size, entry.modified, entry.identity)
    head = RemoteFile(source).read(0, min(HEAD_BYTES, entry.size))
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
