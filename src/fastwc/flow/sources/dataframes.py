"""The rows of a pandas, Polars or Arrow table that the caller holds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from fastwc.errors import InputError, UsageError
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput, spread
from fastwc.inputs.records.arrow import held, tables
from fastwc.inputs.records.arrow.dicts import as_dicts, python_values


class DataFrameItems(ItemSource):
    """Partitions travel as Arrow streams, so that the workers make the Python objects."""

    def __init__(self, table: Any, partitions: int | None) -> None:
        self._table, self._partitions = _as_arrow(table), partitions
        self.label = f"frame({type(table).__name__})"
        names = self._table.column_names
        if repeated := [name for name in names if names.count(name) > 1]:
            raise UsageError(f"{self.label}: several columns are called '{repeated[0]}'")

    def open(self, request: PartitionRequest) -> StageInput:
        count, size = self._table.num_rows, self._table.nbytes
        fitting = max(min(request.partitions, count), -(-size // request.sent_bytes), 1)
        partitions = map(self._make_partition, spread(count, self._partitions or fitting))
        return StageInput(partitions, count, size, uses_arrow=True)

    def _make_partition(self, span: range) -> InputPartition:
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, self._table.schema) as writer:
            writer.write_table(self._table.slice(span.start, len(span)))
        read = partial(_read, self.label, stream.getvalue().to_pybytes())
        return InputPartition(f"rows {span.start}-{span.stop}", read, max(len(span), 1))


def _as_arrow(table: Any) -> Any:
    kind = type(table).__name__
    if hasattr(type(table), "to_frame"):
        raise UsageError(f"frame needs a table, not a {kind}; use its to_frame(), or flow.items")
    if not hasattr(table, "__arrow_c_stream__") and not hasattr(table, "iloc"):
        raise UsageError(f"frame needs a pandas, Polars or Arrow table, not {kind}")
    try:
        return held.as_arrow(table)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        cause = "; ".join(map(str, error.args))
        raise UsageError(f"frame({kind}): {cause}; flow.items takes a list of any dicts") from error


def _read(label: str, stream: bytes, workspace: Workspace) -> Iterator[dict[str, Any]]:
    for batch in pa.ipc.open_stream(stream):
        for rows in tables.bounded(batch):
            names = rows.schema.names
            try:
                columns = [*map(python_values, rows.columns, names)]
            except pa.ArrowException as error:
                raise InputError(f"{label}: {error}") from error
            yield from as_dicts(names, columns, rows.num_rows)
            workspace.context.advance(rows.num_rows)
