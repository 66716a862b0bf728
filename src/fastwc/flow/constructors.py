"""The functions that start a flow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import length_hint
from typing import Any, Literal, TypeVar, overload

from _fastwc.flow.peritem import FlatMap
from fastwc.base.checks import whole_number
from fastwc.errors import UsageError
from fastwc.flow.dataset import Dataset
from fastwc.flow.plan import nodes
from fastwc.flow.plan.step import brief, user_step
from fastwc.flow.sources import specs
from fastwc.flow.sources.files import FileItems
from fastwc.flow.sources.iterables import ItemCollection, ItemStream
from fastwc.flow.sources.mongo import MongoCollection
from fastwc.inputs.discover.names import Inputs

T = TypeVar("T")

_OF_A_TABLE = "flow.items of a table would give its columns; for its rows use flow.frame"
_OF_A_STR = "flow.items of a str would give its characters; use flow.text for a file, or a list"


@overload
def text(
    inputs: Inputs,
    partitions: int | None = ...,
    encoding: str | None = ...,
    *,
    with_path: Literal[False] = ...,
    **options: Any,
) -> Dataset[str]: ...
@overload
def text(
    inputs: Inputs,
    partitions: int | None = ...,
    encoding: str | None = ...,
    *,
    with_path: Literal[True],
    **options: Any,
) -> Dataset[tuple[str, str]]: ...
def text(
    inputs: Inputs,
    partitions: int | None = None,
    encoding: str | None = None,
    *,
    with_path: bool = False,
    **options: Any,
) -> Dataset[Any]:
    """The lines of files, folders, globs or URLs, without their ends; or `(path, line)`.

    The options are those of `fastwc.count` that pick text, such as `column`, `where` and `grep`.
    """
    spec = specs.for_lines({**options, "encoding": encoding})
    return Dataset(nodes.Read(FileItems(inputs, spec, _checked(partitions), bool(with_path))))


def records(
    inputs: Inputs,
    columns: str | int | Iterable[str | int] | None = None,
    records: str | None = None,
    where: str | Iterable[str] | None = None,
    *,
    partitions: int | None = None,
    **options: Any,
) -> Dataset[dict[str, Any]]:
    """A dict for each record of JSON, CSV, Parquet, Arrow or a log, with the format's own types.

    `where` and `columns` apply before Python sees a record. The other options are those of `text`.
    """
    spec = specs.for_dicts(columns, {**options, "records": records, "where": where})
    return Dataset(nodes.Read(FileItems(inputs, spec, _checked(partitions))))


def frame(table: object, partitions: int | None = None) -> Dataset[dict[str, Any]]:
    """A dict for each row of a pandas, Polars or Arrow table. A missing value is `None`."""
    from fastwc.flow.sources.dataframes import DataFrameItems

    return Dataset(nodes.Read(DataFrameItems(table, _checked(partitions))))


def items(iterable: Iterable[T], partitions: int | None = None) -> Dataset[T]:
    """The items of a collection, or of an iterator, which is read once and as it comes.

    >>> items(range(4)).map(lambda n: n * n).collect()
    [0, 1, 4, 9]
    """
    is_table = hasattr(type(iterable), "columns") and hasattr(type(iterable), "shape")
    if not isinstance(iterable, Iterable):
        hint = "; for a table's rows use flow.frame" if is_table else ""
        raise UsageError(f"items needs an iterable, not {brief(iterable)}{hint}")
    if is_table or isinstance(iterable, str):
        raise UsageError(_OF_A_TABLE if is_table else _OF_A_STR)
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
