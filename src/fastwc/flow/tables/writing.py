"""Rows as Arrow or Parquet, with one schema for all partitions.

One stage keeps the rows, and finds a type for each partition. The caller joins those types, and a
second stage writes with the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from typing import Any

import pyarrow as pa

from fastwc.errors import JobError, UsageError
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import Batch, batches
from fastwc.flow.run.runner import FlowRun
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.tables.dicts import Columns, Row, misfit
from fastwc.flow.tables.schemas import Misfit, empty_struct_in, type_of, widest
from fastwc.inputs.records.values.types import text_bytes
from fastwc.tokens.text import as_text

_ROW_GROUP_BYTES = 32 << 20


def write(run: FlowRun, format: str, columns: Columns, step: Step) -> Iterator[str]:
    """Finish a run of rows, and yield a file for each partition: "parquet", or an Arrow stream."""
    kind = pa.struct({name: pa.null() for name in columns or ()})
    outcomes = list(run.finish(partial(_keep, kind, step)))
    run.add_stage(outcomes)
    for outcome in outcomes:
        try:
            kind = widest(kind, outcome.value.sink_result)
        except Misfit as error:
            # The stage runs again, so that a task can name the item that does not fit.
            list(run.finish(partial(_keep, kind, step)))
            raise JobError(f"{step}: {error}") from None
    if format == "parquet" and (name := empty_struct_in(kind)):
        raise UsageError(f"{step}: the column '{name}' holds only empty dicts, as Parquet cannot")
    return run.files(partial(_write, format, kind, step))


def read(paths: Iterable[str]) -> Any:
    tables = []
    for path in paths:
        with open(path, "rb") as file:
            tables.append(pa.ipc.open_stream(file).read_all())
    return pa.concat_tables(tables)


def _keep(kind: Any, step: Step, rows: Iterable[Row], workspace: Workspace) -> Any:
    """Store the rows, and return a type that holds both them and the values of `kind`."""

    def with_row(kind: Any, row: Row) -> Any:
        try:
            return widest(kind, type_of([row]))
        except Misfit as error:
            raise misfit(step, row, str(error)) from None

    part = workspace.new_part()
    for batch, _ in batches(rows):
        try:
            kind = widest(kind, type_of(batch))
        except Misfit:
            kind = reduce(with_row, batch, kind)
        part.append(batch)
    return kind


def _write(format: str, kind: Any, step: Step, rows: Iterable[Row], workspace: Workspace) -> None:
    schema = pa.schema(kind)
    converted = (_converted(batch, kind, step) for batch, _ in batches(rows))
    with open(workspace.new_part().path, "wb") as file, _writer(format, file, schema) as writer:
        for group in _grouped(converted, min(workspace.budget // 8, _ROW_GROUP_BYTES)):
            writer.write_table(pa.Table.from_batches(group, schema).combine_chunks())


def _writer(format: str, file: Any, schema: Any) -> Any:
    if format != "parquet":
        return pa.ipc.new_stream(file, schema)
    from pyarrow import parquet

    return parquet.ParquetWriter(file, schema, write_page_checksum=True)


def _grouped(converted: Iterable[Any], most_bytes: int) -> Iterator[list[Any]]:
    group, size = [], 0
    for batch in converted:
        group.append(batch)
        size += batch.get_total_buffer_size()
        if size >= most_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group


def _converted(rows: Batch, kind: Any, step: Step) -> Any:
    try:
        return pa.RecordBatch.from_struct_array(_array(rows, kind))
    except (pa.ArrowException, OverflowError) as error:  # A number is out of its type's range.
        if len(rows) == 1:
            raise misfit(step, rows[0], str(error)) from None
        return pa.concat_batches([_converted([row], kind, step) for row in rows])


def _array(rows: Batch, kind: Any) -> Any:
    try:
        return pa.array(rows, kind)
    except UnicodeEncodeError:
        return pa.array(_as_valid_text(rows), kind)


def _as_valid_text(value: Any) -> Any:
    """Show stray bytes as `\\xNN`, as every table of fastwc does."""
    if isinstance(value, dict):
        return {name: _as_valid_text(member) for name, member in value.items()}
    if isinstance(value, list):
        return [*map(_as_valid_text, value)]
    return as_text(text_bytes(value)) if isinstance(value, str) else value
