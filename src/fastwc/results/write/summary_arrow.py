"""A summary as Arrow record batches, and as a plain Arrow or Parquet file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import pyarrow as pa

from _fastwc.summary.summarycolumns import split
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.inputs.records.values.numbers import DIGITS, PLACES
from fastwc.results.write import arrow
from fastwc.rows import Rows
from fastwc.tokens.text import as_text, encode

_TYPES = {"sum": pa.decimal128(DIGITS, PLACES), "g2": pa.float64()}


def stream(breakdown: Breakdown, batches: Iterable[Rows]) -> Any:
    types = [pa.large_string()] * (breakdown.groups + breakdown.tokens)
    types += [_TYPES.get(name, pa.int64()) for name in breakdown.figures]
    names = [as_text(encode(name)) for name in breakdown.columns]
    schema = pa.schema(zip(names, types, strict=True))
    converted = (_to_batch(breakdown, schema, rows) for rows in batches)
    return pa.RecordBatchReader.from_batches(schema, converted)


def write(file: IO[bytes], format: str, batches: Any) -> None:
    from pyarrow import parquet

    open_writer = pa.ipc.new_file if format == "arrow" else parquet.ParquetWriter
    with open_writer(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _to_batch(breakdown: Breakdown, schema: Any, rows: Rows) -> Any:
    texts, figures = split(rows, breakdown)
    held: list[list[Any]] = []
    for column in map(arrow.as_valid_text, texts):
        validity = np.packbits(np.asarray(column.counts), bitorder="little")
        held.append([*map(pa.py_buffer, (validity, column.offsets, column.data))])
    held += [[None, pa.py_buffer(figure)] for figure in figures]
    typed = zip(schema.types, held, strict=True)
    columns = [pa.Array.from_buffers(kind, len(rows), buffers) for kind, buffers in typed]
    return pa.RecordBatch.from_arrays(columns, schema=schema)
