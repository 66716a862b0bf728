"""The file systems that a URL may name, with what fsspec leaves open for each put right.

Whatever cannot be listed or read raises, and no request waits for ever. One whose failure may pass
is made again.
"""

from __future__ import annotations

import os
import random
import socket
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from http.client import IncompleteRead
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from fastwc.errors import require

T = TypeVar("T")

_HTTP_SECONDS = (5, 30)  # to connect, and between the bytes of an answer
_MOST_REDIRECTS = 30  # that are asked for, to be sent to a DataNode that is not known to be down
_PAUSES = (0.0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # the most seconds before each further try
_PATIENCE = 60.0  # no try begins later than this many seconds after the first


class Unavailable(OSError):
    """The server has answered, but says to come back, or stops short."""


def retried(request: Callable[[], T], may_pass: Callable[[BaseException], bool]) -> T:
    """`may_pass` is asked about an error and each of its causes."""
    deadline = time.monotonic() + _PATIENCE
    for pause in _PAUSES:
        try:
            return request()
        except Exception as error:
            if time.monotonic() > deadline or not any(map(may_pass, causes(error))):
                raise
        # A random pause keeps the workers from retrying all at once.
        time.sleep(pause * random.SystemRandom().uniform(0.5, 1))
    return request()


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """A network's failure comes wrapped in several others."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


class RemoteEntry(NamedTuple):
    """A file or a folder."""

    path: str  # from the root of its store, which is ""; each part follows a slash
    is_folder: bool
    size: int
    modified: int  # in nanoseconds
    identity: int  # differs once the content is replaced

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


Children = Callable[[str], list[RemoteEntry]]  # lists a folder


def walk(folder: str, children: Children) -> Iterator[RemoteEntry]:
    """fsspec's own `walk`, `find` and `glob` pass over a folder that they cannot list."""
    waiting = [folder]
    while waiting:
        entries = [e for e in children(waiting.pop()) if not e.is_folder or e.name[:1] != "."]
        yield from entries
        waiting += [entry.path for entry in entries if entry.is_folder]


def _in_order(files: Iterable[RemoteEntry]) -> list[RemoteEntry]:
    """Sort files as a walk of a local folder would give them."""
    return sorted(files, key=lambda entry: entry.path.split("/"))


class RemoteStore:
    def __init__(self, origin: str) -> None:
        fsspec = require("fsspec", "remote")
        self._system, root = fsspec.url_to_fs(
            f"{origin}/", skip_instance_cache=True, use_listings_cache=False
        )
        self._root: str = root.rstrip("/")
        self._has_answered = False

    def find(self, path: str) -> RemoteEntry:
        return self._entry(self._ask(self._system.info, self._root + path or "/"))

    def children(self, folder: str) -> list[RemoteEntry]:
        listing = self._ask(self._system.ls, self._root + folder or "/", detail=True)
        return sorted(entry for entry in map(self._entry, listing) if entry.path != folder)

    def named(self, path: str) -> RemoteEntry:
        """Return what the user means by a path, which may end in slashes."""
        return self.find(path.rstrip("/"))

    def files_below(self, folder: str, children: Children) -> list[RemoteEntry]:
        """Return a folder's files at any depth. Those in hidden folders may be missing."""
        return _in_order(entry for entry in walk(folder, children) if not entry.is_folder)

    def read(self, path: str, start: int, end: int) -> bytes:
        """Return exactly these bytes."""

        def whole() -> bytes:
            if len(data := self._read(path, start, end)) != end - start:
                raise Unavailable(f"sent {len(data)} bytes for {start}-{end}")
            return data

        return self._ask(whole)

    def _ask(self, request: Callable[..., T], *arguments: Any, **options: Any) -> T:
        answer = retried(partial(request, *arguments, **options), self._may_pass)
        self._has_answered = True
        return answer

    def _may_pass(self, error: BaseException) -> bool:
        """If the very first connection is refused, the address is more likely wrong."""
        if isinstance(error, ConnectionRefusedError | socket.gaierror):
            return self._has_answered
        return isinstance(error, Unavailable | ConnectionError | TimeoutError | IncompleteRead)

    def _read(self, path: str, start: int, end: int) -> bytes:
        # A block size of 1 keeps fsspec from reading ahead.
        with self._system.open(self._root + path, block_size=1) as file:
            file.seek(start)
            return bytes(file.read(end - start))

    def _entry(self, info: dict[str, Any]) -> RemoteEntry:
        path = info["name"].removeprefix(self._root).removesuffix("/")
        if info["type"] == "directory":
            return RemoteEntry(path, True, 0, 0, 0)
        return RemoteEntry(path, False, info["size"], *self._version(info))

    def _version(self, info: dict[str, Any]) -> tuple[int, int]:
        """Return a file's time and identity."""
        modified = int(info["mtime"].timestamp() * 1e9)
        return modified, modified


class _Hdfs(RemoteStore):
    def __init__(self, origin: str) -> None:
        try:
            super().__init__(origin)
        except OSError as error:
            raise OSError(
                "hdfs:// needs Hadoop's libhdfs and a NameNode that answers; webhdfs:// with the "
                f"NameNode's HTTP port (usually 9870) needs no library: {error}"
            ) from error


class _WebHdfs(RemoteStore):
    def __init__(self, origin: str) -> None:
        require("requests", "remote")
        super().__init__(origin)
        session = self._system.session
        self._send = partial(session.request, timeout=_HTTP_SECONDS)
        session.request = self._request
        session.hooks["response"].append(_check_status)
        self._down: set[str] = set()  # each HOST:PORT whose last request failed

    def _request(self, method: str, url: str, **options: Any) -> Any:
        server = urlsplit(url).netloc
        try:
            response = self._send(method, url, **options)
        except OSError as error:
            if any(map(self._may_pass, causes(error))):
                self._down.add(server)
            raise
        self._down.discard(server)
        self._has_answered = True  # A first read may yet be sent on to a dead DataNode.
        return self._past_dead_nodes(response, method, url, options)

    def _past_dead_nodes(self, response: Any, method: str, url: str, options: Any) -> Any:
        """The NameNode goes on naming a dead DataNode for ten minutes, so ask it for another."""
        for _ in range(_MOST_REDIRECTS):
            if urlsplit(response.headers.get("Location", "")).netloc not in self._down:
                break
            hosts = ",".join(server.rpartition(":")[0] for server in self._down.copy())
            params = (options.get("params") or {}) | {"excludedatanodes": hosts}
            with suppress(OSError):  # Those hosts may have every replica.
                response = self._send(method, url, **options | {"params": params})
        return response

    def _version(self, info: dict[str, Any]) -> tuple[int, int]:
        return info["modificationTime"] * 10**6, info.get("fileId", info["modificationTime"])


def _check_status(response: Any, **options: object) -> None:
    """Without this, fsspec takes a DataNode's error message for the content of the file."""
    if response.ok:
        return
    try:
        told = response.json()["RemoteException"]
        kind, reason = told.get("exception"), told["message"]
    except (ValueError, LookupError, TypeError):
        kind, reason = None, f"the server answers {response.status_code} {response.reason}"
    if _is_busy(response.status_code) or kind in ("RetriableException", "SafeModeException"):
        raise Unavailable(reason) from None
    raise (FileNotFoundError if kind and response.status_code == 404 else OSError)(reason) from None


def _is_busy(status: int) -> bool:
    return status in (408, 429, 500, 502, 503, 504)


class _S3(RemoteStore):
    def __init__(self, origin: str) -> None:
        require("s3fs", "remote")
        super().__init__(origin)
        # botocore's default goes on trying a server that is down for a quarter of a minute.
        retries = {"mode": "standard", "total_max_attempts": 3}
        self._system.config_kwargs = {"retries": retries, **self._system.config_kwargs}

    def named(self, path: str) -> RemoteEntry:
        """A key may also be the start of others. A slash means those, and so does an empty key."""
        entry = super().named(path)
        if entry.is_folder or (entry.size and not path.endswith("/")):
            return entry
        return RemoteEntry(entry.path, True, 0, 0, 0) if self.children(entry.path) else entry

    def files_below(self, folder: str, children: Children) -> list[RemoteEntry]:
        # S3 has only keys, so one listing gives them all. One that ends in a slash marks a folder.
        listing = self._ask(self._system.find, self._root + folder, detail=True)
        return _in_order(
            self._entry(info) for key, info in listing.items() if not key.endswith("/")
        )

    def _may_pass(self, error: BaseException) -> bool:
        from aiohttp import ClientPayloadError
        from botocore.exceptions import ClientError, HTTPClientError, IncompleteReadError

        if isinstance(error, ClientError):
            return _is_busy(error.response["ResponseMetadata"]["HTTPStatusCode"])
        is_cut = isinstance(error, ClientPayloadError | HTTPClientError | IncompleteReadError)
        return is_cut or super()._may_pass(error)

    def _read(self, path: str, start: int, end: int) -> bytes:
        return bytes(self._system.cat_file(self._root + path, start=start, end=end))

    def _version(self, info: dict[str, Any]) -> tuple[int, int]:
        return int(info["LastModified"].timestamp()) * 10**9, zlib.crc32(info["ETag"].encode())


STORES: dict[str, type[RemoteStore]] = {"webhdfs": _WebHdfs, "hdfs": _Hdfs, "s3": _S3}


@cache
def store_at(origin: str) -> RemoteStore:
    """Connect to `scheme://host:port` or `s3://bucket`, once in a process."""
    return STORES[origin.partition(":")[0]](origin)


os.register_at_fork(after_in_child=store_at.cache_clear)  # The connections are the parent's.
