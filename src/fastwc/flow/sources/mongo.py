"""The documents of a MongoDB collection, in ranges of its `_id` index.

The URI may hold a password, so it appears in no label and no message.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

from fastwc.errors import InputError, MissingInputError, UsageError, require
from fastwc.flow.pickling import pickled, unpickled
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput
from fastwc.flow.workspace import Workspace

_CONNECT_MILLISECONDS = 5000  # unless the URI sets serverSelectionTimeoutMS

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
            found = list(collection.database.list_collections(filter={"name": self._collection}))
            if not found:
                raise MissingInputError(f"{self.label}: no such collection")
            buckets = []
            if count > 1 and "idIndex" in found[0]:  # A view has no index, so it is not split.
                divide = {"$bucketAuto": {"groupBy": "$_id", "buckets": count}}
                buckets = list(
                    collection.aggregate([{"$match": self._query}, divide], allowDiskUse=True)
                )
        cuts: list[Bound] = [{"_id": bucket["_id"]["min"]} for bucket in buckets[1:]]
        partitions = [
            InputPartition(f"{self.label} range {number}", partial(_read, pickled((self, *bounds))))
            for number, bounds in enumerate(pairwise([None, *cuts, None]))
        ]
        return StageInput(partitions, len(partitions))

    def documents(self, start: Bound, end: Bound) -> Iterator[dict[str, Any]]:
        # Bounds on the index: a filter with $gte and $lt would miss every `_id` of another type.
        bounds = {name: bound for name, bound in (("min", start), ("max", end)) if bound}
        hint = [("_id", 1)] if bounds else None
        with self._connected() as collection:
            yield from collection.find(self._query, hint=hint, **bounds)

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        pymongo = require("pymongo", "mongodb")
        own_timeout = "serverselectiontimeoutms=" in self._uri.lower()
        options = {} if own_timeout else {"serverSelectionTimeoutMS": _CONNECT_MILLISECONDS}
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
        except pymongo.errors.PyMongoError as error:
            cause = str(error).partition(" (configured timeouts")[0].partition(", full error")[0]
            raise InputError(f"{self.label}: {cause}") from None


def _read(data: bytes, workspace: Workspace) -> Iterator[dict[str, Any]]:
    source, start, end = unpickled(data)
    yield from source.documents(start, end)
