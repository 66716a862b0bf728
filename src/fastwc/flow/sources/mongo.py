"""The documents of a MongoDB collection, in ranges of its `_id` index.

The URI may hold a password, so it appears in no label and no message.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

from fastwc.errors import InputError, MissingInputError, UsageError, require
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput
from fastwc.shipping.pickling import pickled, unpickled

# The URI overrides these options. A date that `datetime` cannot hold becomes a `bson.DatetimeMS`.
_DEFAULTS = {"serverSelectionTimeoutMS": 5000, "datetime_conversion": "DATETIME_AUTO"}
# These operators need an index of their own, or are barred from the pipeline that finds ranges.
_UNDIVIDED = ("$text", "$near", "$nearSphere", "$where")

Bound = dict[str, Any] | None  # as a cursor's `min` and `max` take it


class MongoCollection(ItemSource):
    def __init__(
        self,
        uri: str,
        database: str,
        collection: str,
        query: Mapping[str, Any] | None,
        partitions: int | None,
    ) -> None:
        for name, value in {"uri": uri, "database": database, "collection": collection}.items():
            if not isinstance(value, str) or not value:
                raise UsageError(f"mongodb: {name} must be text, and not empty")
        if not isinstance(query, Mapping | None):
            raise UsageError(f"mongodb: query must be a mapping, not {query!r}")
        self._uri, self._database, self._collection = uri, database, collection
        self._query, self._partitions = dict(query or {}), partitions
        self.label = f"mongodb({database}.{collection})"

    def open(self, request: PartitionRequest) -> StageInput:
        count = self._partitions or request.partitions
        with self._connected() as collection:
            # With these options, a user who has only the `find` privilege may list collections.
            listed = {"nameOnly": True, "authorizedCollections": True}
            found = list(
                collection.database.list_collections(filter={"name": self._collection}, **listed)
            )
            if not found:
                raise MissingInputError(f"{self.label}: no such collection")
            buckets = []
            has_index = found[0]["type"] == "collection"  # A view has no index.
            if count > 1 and has_index and _can_be_divided(self._query):
                divide = {"$bucketAuto": {"groupBy": "$_id", "buckets": count}}
                buckets = list(
                    collection.aggregate([{"$match": self._query}, divide], allowDiskUse=True)
                )
        firsts = [bucket["_id"]["min"] for bucket in buckets[1:]]
        cuts: list[Bound] = [{"_id": first} for first in firsts if type(first).__name__ != "MaxKey"]
        partitions = [
            InputPartition(f"{self.label} range {number}", partial(_read, pickled((self, *bounds))))
            for number, bounds in enumerate(pairwise([None, *cuts, None]))
        ]
        return StageInput(partitions, len(partitions))

    def documents(self, start: Bound, end: Bound, spool: str) -> Iterator[dict[str, Any]]:
        bson = require("bson", "mongodb")
        with self._connected() as collection:
            batches = _spooled(self._raw_batches(collection, start, end), spool)
            with closing(batches):
                for batch in batches:
                    yield from bson.decode_iter(batch, collection.codec_options)

    def _raw_batches(
        self, collection: Any, start: Bound, end: Bound
    ) -> Generator[bytes, None, None]:
        # Bounds on the index: a filter with $gte and $lt would miss every `_id` of another type.
        bounds = {name: bound for name, bound in (("min", start), ("max", end)) if bound}
        hint = [("_id", 1)] if bounds else None
        with collection.find_raw_batches(self._query, hint=hint, **bounds) as cursor:
            yield from cursor
        if start and not end:  # A scan with bounds stops just before the greatest of all keys.
            greatest = {"_id": require("bson", "mongodb").MaxKey()}
            yield from collection.find_raw_batches({"$and": [greatest, self._query]})

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        pymongo = require("pymongo", "mongodb")
        uri = self._uri.lower()
        options = {
            name: value for name, value in _DEFAULTS.items() if f"{name.lower()}=" not in uri
        }
        try:
            client = pymongo.MongoClient(self._uri, **options)
        except (ValueError, pymongo.errors.ConfigurationError):  # These may quote the password.
            raise UsageError(
                f"{self.label}: the URI is not valid; "
                "in a password, write @ : / % as %40 %3A %2F %25"
            ) from None
        try:
            with client:
                yield client[self._database][self._collection]
        except (pymongo.errors.PyMongoError, require("bson", "mongodb").errors.BSONError) as error:
            cause = str(error).partition(" (configured timeouts")[0].partition(", full error")[0]
            raise InputError(f"{self.label}: {cause}") from None


def _can_be_divided(query: Any) -> bool:
    if isinstance(query, Mapping):
        return not any(name in query for name in _UNDIVIDED) and _can_be_divided([*query.values()])
    return not isinstance(query, list | tuple) or all(map(_can_be_divided, query))


def _spooled(batches: Generator[bytes, None, None], path: str) -> Generator[bytes, None, None]:
    """Read ahead into a file, in a thread: the server drops a cursor that is left waiting."""
    sizes, stopped = SimpleQueue[int | None](), threading.Event()

    def fetch() -> None:
        try:
            with closing(batches):
                for batch in batches:
                    size = writer.write(batch)
                    writer.flush()
                    sizes.put(size)
                    if stopped.is_set():
                        break
        finally:
            sizes.put(None)

    with open(path, "wb") as writer, open(path, "rb") as reader, ThreadPoolExecutor(1) as thread:
        os.unlink(path)
        fetching = thread.submit(fetch)
        try:
            yield from map(reader.read, iter(sizes.get, None))
        finally:
            stopped.set()
        fetching.result()


def _read(data: bytes, workspace: Workspace) -> Iterator[dict[str, Any]]:
    source, start, end = unpickled(data)
    yield from source.documents(start, end, workspace.new_spill().path)
