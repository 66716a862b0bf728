"""URLs as sources, read by byte range. Folders and globs mean what they do on a local disk."""

from __future__ import annotations

import os
import re
import socket
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial

from fastwc.errors import FastwcError, InputError, MissingInputError
from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.files import File
from fastwc.inputs.sources import HEAD_BYTES, Source, kind_of
from fastwc.inputs.stores import STORES, Entry, RemoteStore, store_at

_WILDCARD = re.compile(r"[*?[]")
_REQUESTS_AT_ONCE = 8


def resolve(url: str) -> Iterator[Source]:
    origin, path = _split(url)
    if origin.partition(":")[0] not in STORES or origin.endswith("//"):
        raise InputError(
            f"{_shown(url)}: a URL must start with webhdfs://HOST:PORT, hdfs://HOST:PORT or "
            "s3://BUCKET; anything else can be piped in"
        )
    with _restating(url):
        entries = _files(store_at(origin), path)
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        yield from threads.map(partial(_source, origin), entries, entries.values())


class RemoteFile(File):
    read_size = 4 << 20

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._origin, self._path = _split(source.path)

    def read(self, start: int, end: int) -> bytes:
        if start >= end:
            return b""
        with _restating(self.source.path):
            data = store_at(self._origin).read(self._path, start, end)
        if len(data) != end - start:
            raise InputError(f"{self.source.name}: sent {len(data)} bytes for {start}-{end}")
        return data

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
    return f"{scheme.lower()}://{authority}", (slash + path).rstrip("/")


def _shown(url: str) -> str:
    return re.sub(r"(://[^/:]*):[^/]*@", r"\1:***@", url, count=1)


def _files(store: RemoteStore, path: str) -> dict[Entry, str]:
    """Return each file, with its path within the folder that the URL names, if there is one."""
    try:
        matches = [store.find(path)]
    except FileNotFoundError:
        if not (wildcard := _WILDCARD.search(path)):
            raise
        folder = path[: wildcard.start()].rpartition("/")[0]
        parts = path.removeprefix(folder).split("/")[1:]
        if not (matches := sorted(_matches(store, store.find(folder), parts))):
            raise
    # `**` matches folders as well as what they hold: no file is taken twice for that.
    files: dict[Entry, str] = {}
    for match in matches:
        for entry in store.files_below(match.path) if match.is_folder else [match]:
            files.setdefault(entry, entry.path[len(match.path) + 1 :])
    return files


def _matches(store: RemoteStore, entry: Entry, parts: list[str]) -> Iterator[Entry]:
    """Yield what the parts of a glob lead to from `entry`."""
    if not parts:
        yield entry
    elif entry.is_folder:
        part, *rest = parts
        if part == "**":
            yield from _matches(store, entry, rest)
        for child in store.children(entry.path):
            visible = part.startswith(".") or not child.name.startswith(".")
            if visible and fnmatchcase(child.name, part):
                yield from _matches(store, child, parts if part == "**" else rest)


def _source(origin: str, entry: Entry, below: str) -> Source:
    url = origin + entry.path
    source = Source(_shown(url), url, "text", entry.size, entry.modified, entry.identity)
    head = RemoteFile(source).read(0, min(HEAD_BYTES, entry.size))
    return source._replace(kind=kind_of(source.name, head), head=zlib.crc32(head), below=below)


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
    """A network's failure comes wrapped in several others, which say less at greater length."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TimeoutError):
            return "the server does not answer: timed out"
        if isinstance(cause, ConnectionError | socket.gaierror) and cause.errno:
            reason = os.strerror(cause.errno) if cause.errno > 0 else cause.strerror
            return f"the server does not answer: {reason}"
        cause = cause.__cause__ or cause.__context__
    return str(error).partition("\n")[0] or type(error).__name__
