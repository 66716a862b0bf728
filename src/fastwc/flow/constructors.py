"""The functions that start a flow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import length_hint
from typing import Any, TypeVar

from fastwc._ext.flow.peritem import FlatMap
from fastwc.errors import UsageError, whole_number
from fastwc.flow import nodes
from fastwc.flow.dataset import Dataset
from fastwc.flow.sources.files import TextFiles
from fastwc.flow.sources.iterables import ItemCollection, ItemStream
from fastwc.flow.sources.mongo import MongoCollection
from fastwc.flow.step import brief, user_step
from fastwc.inputs.names import Inputs

T = TypeVar("T")


def text(
    inputs: Inputs, partitions: int | None = None, encoding: str | None = None
) -> Dataset[str]:
    """The lines of files, folders, globs or URLs, compressed or not, without their ends."""
    return Dataset(nodes.Read(TextFiles(inputs, _checked(partitions), encoding)))


def items(iterable: Iterable[T], partitions: int | None = None) -> Dataset[T]:
    """The items of a collection, or of an iterator, which is read once and as it comes.

    >>> items(range(4)).map(lambda n: n * n).collect()
    [0, 1, 4, 9]
    """
    if not isinstance(iterable, Iterable):
        raise UsageError(f"items needs an iterable, not {brief(iterable)}")
    if isinstance(iterable, Iterator) or length_hint(iterable, -1) < 0:
        return Dataset(nodes.Read(ItemStream(iterable, _checked(partitions))))
    label = f"items({type(iterable).__name__})"
    return Dataset(nodes.Read(ItemCollection(iterable, _checked(partitions), label)))


def source(fn: Callable[[int], Iterable[T]], partitions: int) -> Dataset[T]:
    """The items of `fn(0)`, `fn(1)` and so on, each called on a worker."""
    count = whole_number("partitions", partitions)
    indexes = nodes.Read(ItemCollection(range(count), count, f"{count} indexes"))
    return Dataset(nodes.Local((indexes,), user_step("source", FlatMap, fn)))


def mongodb(
    uri: str,
    database: str,
    collection: str,
    query: Mapping[str, Any] | None = None,
    partitions: int | None = None,
) -> Dataset[dict[str, Any]]:
    """The documents of a MongoDB collection that match `query`, read in parallel."""
    found = MongoCollection(uri, database, collection, query, _checked(partitions))
    return Dataset(nodes.Read(found))


def _checked(partitions: int | None) -> int | None:
    return None if partitions is None else whole_number("partitions", partitions)
