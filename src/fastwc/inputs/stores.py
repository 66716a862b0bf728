"""The file systems that a URL may name, with what fsspec leaves open for each put right.

Whatever cannot be listed or read raises, and no request waits for ever.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from fastwc.errors import require

_HTTP_SECONDS = (5, 30)  # to connect, and between the bytes of an answer


class Entry(NamedTuple):
    """A file or a folder."""

    path: str  # from the root of its store, which is ""; each part follows a slash
    is_folder: bool
    size: int
    modified: int  # in nanoseconds
    identity: int  # differs once the content is replaced

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class RemoteStore:
    def __init__(self, origin: str) -> None:
        fsspec = require("fsspec", "remote")
        self._system, root = fsspec.url_to_fs(
            f"{origin}/", skip_instance_cache=True, use_listings_cache=False
        )
        self._root: str = root.rstrip("/")

    def find(self, path: str) -> Entry:
        return self._entry(self._system.info(self._root + path or "/"))

    def children(self, folder: str) -> list[Entry]:
        listing = map(self._entry, self._system.ls(self._root + folder or "/", detail=True))
        return sorted(entry for entry in listing if entry.path != folder)

    def files_below(self, folder: str) -> Iterator[Entry]:
        """Yield a folder's files at any depth, without hidden entries."""
        # fsspec's own `walk`, `find` and `glob` pass over a folder that they cannot list.
        for entry in self.children(folder):
            if not entry.name.startswith("."):
                yield from self.files_below(entry.path) if entry.is_folder else [entry]

    def read(self, path: str, start: int, end: int) -> bytes:
        with self._system.open(self._root + path, block_size=1) as file:  # No reading ahead.
            file.seek(start)
            return bytes(file.read(end - start))

    def _entry(self, info: dict[str, Any]) -> Entry:
        path = info["name"].removeprefix(self._root).removesuffix("/")
        if info["type"] == "directory":
            return Entry(path, True, 0, 0, 0)
        return Entry(path, False, info["size"], *self._version(info))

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
        session.request = partial(session.request, timeout=_HTTP_SECONDS)
        session.hooks["response"].append(_check_status)

    def _version(self, info: dict[str, Any]) -> tuple[int, int]:
        return info["modificationTime"] * 10**6, info.get("fileId", info["modificationTime"])


def _check_status(response: Any, **options: object) -> None:
    """Without this, fsspec takes a DataNode's error message for the content of the file."""
    if not response.ok:
        try:
            reason = response.json()["RemoteException"]["message"]
        except (ValueError, LookupError, TypeError):
            raise OSError(f"the server answers {response.status_code} {response.reason}") from None
        raise (FileNotFoundError if response.status_code == 404 else OSError)(reason)


class _S3(RemoteStore):
    def __init__(self, origin: str) -> None:
        require("s3fs", "remote")
        super().__init__(origin)
        # botocore's default goes on trying a server that is down for a quarter of a minute.
        retries = {"mode": "standard", "total_max_attempts": 3}
        self._system.config_kwargs = {"retries": retries, **self._system.config_kwargs}

    def files_below(self, folder: str) -> Iterator[Entry]:
        # S3 has only keys, so one listing gives them all. One that ends in a slash marks a folder.
        listing = self._system.find(self._root + folder, detail=True)
        entries = [self._entry(info) for key, info in listing.items() if not key.endswith("/")]
        visible = (entry for entry in entries if "/." not in entry.path.removeprefix(folder))
        return iter(sorted(visible, key=lambda entry: entry.path.split("/")))

    def read(self, path: str, start: int, end: int) -> bytes:
        return bytes(self._system.cat_file(self._root + path, start=start, end=end))

    def _version(self, info: dict[str, Any]) -> tuple[int, int]:
        return int(info["LastModified"].timestamp()) * 10**9, zlib.crc32(info["ETag"].encode())


STORES: dict[str, type[RemoteStore]] = {"webhdfs": _WebHdfs, "hdfs": _Hdfs, "s3": _S3}


@cache
def store_at(origin: str) -> RemoteStore:
    """Connect to `scheme://host:port` or `s3://bucket`, once in a process."""
    return STORES[origin.partition(":")[0]](origin)


os.register_at_fork(after_in_child=store_at.cache_clear)  # The connections are the parent's.
