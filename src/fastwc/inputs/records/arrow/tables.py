"""Parquet files, Arrow files and Arrow streams, as Arrow batches of a bounded size."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.context import ReadContext
from fastwc.inputs.records.arrow import arrays, nesting, pages, wide_integers
from fastwc.inputs.records.arrow.nesting import Path
from fastwc.inputs.storage.files import File

_BATCH_BYTES = 1 << 20
_FEW_PAGES = 8 << 20  # bytes that fit in any task's memory
_SHORT_ROW = 64  # bytes; a batch of such rows may have `_MOST_VALUES`, to spread its fixed costs
_MOST_ROWS, _MOST_VALUES = 1 << 14, 3 << 17
_GROUPS_PER_LAST = 8  # Every task reads the last row group, if it is at most this share of a file.
_GROWTH = 8
_INDEX_BYTES = 3
_MOST_INDICES = 1 << 21  # that are held at once
_READ_AS_BYTES = ("Interval", "BSON", "Geometry", "Geography")  # logical types of Parquet
_MOST_MICROSECONDS = 2**63 // 1000 - 1  # that 64 bits of nanoseconds can hold


class TableRows(NamedTuple):
    rows: Any  # a `pyarrow.RecordBatch`
    stored: int  # roughly, the bytes of the file that they stand for


class TableFile(Protocol):
    schema: Any

    def read(self, start: int, end: int, paths: Sequence[Path]) -> Iterator[TableRows]:
        """Yield the rows that a range of the file's bytes stands for, with the columns on `paths`.

        Ranges that make up the file give each row once.
        """

    def last_row(self, paths: Sequence[Path]) -> Any:
        """Return a batch of the file's last row, or None if that would take long to reach."""

    def rows_before(self, start: int) -> int:
        """Count the rows of the ranges before this one."""


def open_table(file: File, context: ReadContext) -> TableFile:
    source, data = file.source, pa.PythonFile(file.stream())
    if context.may_map and source.is_local_file:
        with suppress(OSError):  # Some file systems cannot be mapped.
            data = pa.memory_map(os.fsencode(source.path))
    try:
        return _open(data, {}, file, context)
    except pa.ArrowNotImplementedError:
        return _open(*wide_integers.as_binary(file), file, context)


def _open(data: Any, types: dict[int, str], file: File, context: ReadContext) -> TableFile:
    """`types` names those that `data` shows as others, by the numbers of their leaf columns."""
    if file.source.format == "parquet":
        return _Parquet(data, types, file, context)
    return _Arrow(data, types, file.source.size, is_stream=file.source.format == "arrow-stream")


class _Parquet:
    """A range of bytes stands for the row groups that start in the same share of the rows."""

    def __init__(self, data: Any, types: dict[int, str], file: File, context: ReadContext) -> None:
        from pyarrow import parquet

        self._open = partial(
            parquet.ParquetFile,
            data,
            buffer_size=_BATCH_BYTES,
            pre_buffer=False,
            arrow_extensions_enabled=True,
            page_checksum_verification=True,
        )
        # A part opens its file more than once, and a footer of many row groups is slow to parse.
        footer = context.latest("footer", (file.source, types), lambda: self._open().metadata)
        self._reopen = cache(partial(self._open, metadata=footer))
        self._file = self._reopen()
        self._size, self.schema = file.source.size, self._file.schema_arrow
        self._stored, self._admit, self._types = file, context.admit_pages, types
        self._flat = {each.name: each.type for each in self.schema if not each.type.num_fields}
        self._wants_dictionaries = not context.spec.gives_dicts
        self._decodes = context.spec.scanner.records.is_native

    def read(self, start: int, end: int, paths: Sequence[Path]) -> Iterator[TableRows]:
        leaves, total = nesting.leaves_on(self.schema, paths), max(self._file.metadata.num_rows, 1)
        marks = self._marks(leaves)
        for group, count in self._groups(start, end):
            for rows in self._batches(group, leaves) if leaves else _without_columns(count):
                yield TableRows(
                    rows.replace_schema_metadata(marks), rows.num_rows * self._size // total
                )

    def rows_before(self, start: int) -> int:
        return sum(count for _, count in self._groups(0, start))

    def last_row(self, paths: Sequence[Path]) -> Any:
        leaves, groups = nesting.leaves_on(self.schema, paths), [*self._groups(0, self._size)]
        if (
            not leaves
            or not groups
            or _GROUPS_PER_LAST * groups[-1][1] > self._file.metadata.num_rows
        ):
            return None
        [rows] = deque(self._batches(groups[-1][0], leaves), maxlen=1)
        return rows.slice(rows.num_rows - 1).replace_schema_metadata(self._marks(leaves))

    def _marks(self, leaves: list[int]) -> dict[str, str]:
        """Name the types of those columns that pyarrow reads as bytes, though they are no text."""
        shapes: Any = ()
        with suppress(LookupError, TypeError, ValueError):  # Only GeoParquet has this key.
            shapes = list(json.loads(self._file.metadata.metadata[b"geo"])["columns"])
        types = dict(self._types)
        for leaf in leaves:
            column = self._file.schema.column(leaf)
            logical = str(column.logical_type).partition("(")[0]
            if logical in _READ_AS_BYTES:
                types[leaf] = logical
            elif column.path in shapes:
                types[leaf] = "Geometry"
        return nesting.marks(self.schema, types)

    def _groups(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the number of each row group in a range, and how many rows it has."""
        metadata, row = self._file.metadata, 0
        counts = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        total = sum(counts)
        for group, count in enumerate(counts):
            if count and start * total <= row * self._size < end * total:
                yield group, count
            row += count

    def _batches(self, group: int, leaves: list[int]) -> Iterator[Any]:
        metadata = self._file.metadata.row_group(group)
        chunks = [*map(metadata.column, leaves)]
        stored = sum(chunk.total_uncompressed_size for chunk in chunks)
        if self._admit and stored > _FEW_PAGES:
            held = sum(pages.held_bytes(self._stored.read, chunk) for chunk in chunks)
            self._admit(self._stored.source.name, held)
        names = [self._file.schema.column(leaf).path for leaf in leaves]
        kept = tuple(
            name for name, chunk in zip(names, chunks, strict=True) if self._is_kept(chunk)
        )
        file = self._file_for_times(group, leaves)
        kept = kept if file is self._file else ()
        decoded = self._dictionaries(metadata, leaves, kept)
        if left := tuple(name for name in kept if name not in decoded):
            file = self._reopen(read_dictionary=left)
        # The stored size says little of what a list or a dictionary that is not kept expands to.
        is_fixed = all(
            name in kept or (name in self._flat and not chunk.physical_type.endswith("BYTE_ARRAY"))
            for name, chunk in zip(names, chunks, strict=True)
        )
        most = _rows_that_fit(metadata.num_rows, stored, len(leaves))
        batches, done = _without_columns(metadata.num_rows, most), 0
        if names := [name for name in names if name not in decoded]:
            batches = file.iter_batches(most if is_fixed else 1, [group], names, use_threads=False)
        for rows in batches:
            for name, array in decoded.items():
                field = self.schema.field(name).with_type(array.type)
                rows = rows.append_column(field, array.slice(done, rows.num_rows))
            done += rows.num_rows
            if not is_fixed:
                fitting = _rows_that_fit(rows.num_rows, _decoded_bytes(rows), len(leaves))
                file.reader.set_batch_size(min(most, fitting, _GROWTH * rows.num_rows))
            yield from bounded(rows) if kept else [rows]

    def _dictionaries(self, group: Any, leaves: list[int], kept: Sequence[str]) -> dict[str, Any]:
        """Read those of a row group's kept columns that need no pyarrow, each of them whole."""
        found = {}
        for leaf in leaves if self._decodes and group.num_rows * len(kept) <= _MOST_INDICES else ():
            column, chunk = self._file.schema.column(leaf), group.column(leaf)
            kind = self._flat[column.name] if column.name == column.path in kept else pa.null()
            is_string = arrays.is_string(kind.value_type if pa.types.is_dictionary(kind) else kind)
            first = chunk.dictionary_page_offset or 0
            is_inside = 0 < first < first + chunk.total_compressed_size <= self._size
            if is_string and is_inside and self.schema.names.count(column.name) == 1:
                size = group.num_rows, column.max_definition_level > 0
                found[column.name] = pages.dictionary_array(self._stored.read, chunk, *size)
        return {name: array for name, array in found.items() if array is not None}

    def _is_kept(self, chunk: Any) -> bool:
        """Whether a column chunk of strings is only a dictionary and indices, and is to stay so."""
        kind = self._flat.get(chunk.path_in_schema)
        is_string = kind is not None and (arrays.is_string(kind) or pa.types.is_dictionary(kind))
        if not (self._wants_dictionaries and is_string and chunk.has_dictionary_page):
            return False
        dictionary = chunk.data_page_offset - chunk.dictionary_page_offset
        return bool(chunk.total_compressed_size - dictionary <= _INDEX_BYTES * chunk.num_values)

    def _file_for_times(self, group: int, leaves: list[int]) -> Any:
        """Open the file with a unit that holds a row group's INT96 times, which Spark writes.

        pyarrow reads them as nanoseconds, and those wrap around outside the years 1677 to 2262.
        """
        columns = map(self._file.schema.column, leaves)
        names = [column.path for column in columns if column.physical_type == "INT96"]
        if not names:
            return self._file
        coarse = self._reopen(coerce_int96_timestamp_unit="us")

        def counts(file: Any) -> Iterator[Any]:
            for rows in file.iter_batches(_MOST_ROWS, [group], names, use_threads=False):
                for times in nesting.leaf_arrays(rows.to_struct_array()):
                    if pa.types.is_timestamp(times.type):
                        yield arrays.integers(times.view(pa.int64()).drop_null())

        if not any(np.any(abs(micros) > _MOST_MICROSECONDS) for micros in counts(coarse)):
            return self._file
        for micros, nanos in zip(counts(coarse), counts(self._file), strict=True):
            if np.any(micros * 1000 != nanos):  # Both sides wrap around alike.
                raise pa.ArrowInvalid(
                    f"the times of {', '.join(names)} have both nanoseconds and years outside "
                    "1677 to 2262; write them as microseconds"
                )
        return coarse


class _Arrow:
    """A range of bytes stands for the same share of a file's batches.

    A stream has no index of them, so the first range stands for all.
    """

    def __init__(self, data: Any, types: dict[int, str], size: int, is_stream: bool) -> None:
        self._data, self._size, self._is_stream = data, size, is_stream
        self.schema = self._open([]).schema
        self._marks = nesting.marks(self.schema, types)

    def read(self, start: int, end: int, paths: Sequence[Path]) -> Iterator[TableRows]:
        names = {path[0] for path in paths}
        fields = [number for number, name in enumerate(self.schema.names) if name in names]
        for batch, stored in self._batches(self._open(fields or [0]), start, end):
            batch.validate(full=True)  # The file's offsets are used as they are.
            for rows in bounded(batch.replace_schema_metadata(self._marks)):
                yield TableRows(rows, stored * rows.num_rows // batch.num_rows)

    def last_row(self, paths: Sequence[Path]) -> None:
        return None

    def rows_before(self, start: int) -> int:
        batches = self._batches(self._open([0]), 0, start) if start else ()
        return sum(batch.num_rows for batch, _ in batches)

    def _open(self, fields: list[int]) -> Any:
        self._data.seek(0)
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        opener = pa.ipc.open_stream if self._is_stream else pa.ipc.open_file
        return opener(self._data, options=options)

    def _batches(self, reader: Any, start: int, end: int) -> Iterator[tuple[Any, int]]:
        if not self._is_stream:
            count = reader.num_record_batches
            for number in range(start * count // self._size, end * count // self._size):
                yield reader.get_batch(number), self._size // count
        elif start == 0:
            position = 0
            for batch in reader:
                yield batch, self._data.tell() - position
                position = self._data.tell()


def bounded(batch: Any) -> Iterator[Any]:
    """Cut a batch into slices that are small once they are decoded."""
    step = _rows_that_fit(batch.num_rows, _decoded_bytes(batch), batch.num_columns)
    return (batch.slice(row, step) for row in range(0, batch.num_rows, step))


def _without_columns(count: int, most: int = _MOST_ROWS) -> Iterator[Any]:
    for row in range(0, count, most):
        yield pa.RecordBatch.from_struct_array(pa.nulls(min(count - row, most), pa.struct([])))


def _rows_that_fit(rows: int, size: int, columns: int) -> int:
    if size <= _SHORT_ROW * rows:
        return max(_MOST_VALUES // max(columns, 3), 1)
    return max(min(rows * _BATCH_BYTES // size, _MOST_ROWS), 1)


def _decoded_bytes(batch: Any) -> int:
    size = 0
    for column in batch.columns:
        if pa.types.is_dictionary(column.type):
            size += arrays.expanded_bytes(column)
        elif pa.types.is_run_end_encoded(column.type):
            size += len(column) * column.values.nbytes // max(len(column.values), 1)
        else:
            size += column.nbytes
    return size
