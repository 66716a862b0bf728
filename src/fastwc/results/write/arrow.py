"""Tables as Arrow record batches, and counts back. Only tokens with stray bytes are copied."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from _fastwc.rows import stray_rows
from fastwc.errors import require
from fastwc.results.table import Table
from fastwc.rows import Rows
from fastwc.tokens.text import as_text, encode

SCHEMA = pa.schema(
    [("token", pa.large_string()), ("count", pa.int64()), ("token_bytes", pa.large_binary())]
)
_TYPES = {
    "text": pa.large_string(),
    "count": pa.int64(),
    "decimal": pa.decimal128(38, 18),
    "float": pa.float64(),
}


def stream(table: Table) -> Any:
    """Plain counts have the columns of saved counts."""
    if table.corpus:
        return pa.RecordBatchReader.from_batches(SCHEMA, map(to_batch, table.pairs()))
    from _fastwc.summary.columns import split

    columns = table.layout.columns
    schema = pa.schema((as_text(encode(column.name)), _TYPES[column.type]) for column in columns)
    arrays = (map(_array, split(r, table.layout), schema.types) for r in table.ranked.batches())
    batches = (pa.RecordBatch.from_arrays([*some], schema=schema) for some in arrays)
    return pa.RecordBatchReader.from_batches(schema, batches)


def to_table(table: Table) -> Any:
    """Plain counts have `token_bytes` only if some token has stray bytes."""
    whole = stream(table).read_all()
    is_spare = table.corpus and whole["token_bytes"].null_count == len(whole)
    return whole.drop_columns("token_bytes") if is_spare else whole


def write(path: str, format: str, batches: Any) -> None:
    """Write a stream as a plain Arrow or Parquet file, which is not saved counts."""
    from pyarrow import parquet

    open_writer = pa.ipc.new_file if format == "arrow" else parquet.ParquetWriter
    with open(path, "wb") as file, open_writer(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def to_pandas(table: Any) -> Any:
    pandas = require("pandas", "pandas")
    return table.to_pandas(types_mapper={pa.large_string(): pandas.StringDtype("pyarrow")}.get)


def to_batch(batch: Rows) -> Any:
    """A token with stray bytes shows them as `\\xNN` in `token`, and is exact in `token_bytes`."""
    length, strays = len(batch), stray_rows(batch)
    exact = [*map(batch.token, strays)]
    shown = _with_tokens(batch, strays, [as_text(token).encode() for token in exact])

    is_stray, sizes = np.zeros(length, bool), np.zeros(length + 1, np.int64)
    is_stray[np.asarray(strays)], sizes[np.asarray(strays) + 1] = True, [*map(len, exact)]
    validity = np.packbits(is_stray, bitorder="little")
    held: list[list[Any]] = [[None, shown.offsets, shown.data], [None, shown.counts]]
    held.append([validity, sizes.cumsum(), b"".join(exact)])
    columns = [
        pa.Array.from_buffers(kind, length, [b if b is None else pa.py_buffer(b) for b in buffers])
        for kind, buffers in zip(SCHEMA.types, held, strict=True)
    ]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def _array(column: Rows | memoryview, kind: Any) -> Any:
    """Convert a column of a summary. A text shows its stray bytes as `\\xNN`."""
    if isinstance(column, Rows):
        strays = stray_rows(column)
        shown = _with_tokens(column, strays, [as_text(column.token(n)).encode() for n in strays])
        is_valid, buffers = np.asarray(shown.counts), [shown.offsets, shown.data]
    else:
        words, buffers = np.frombuffer(column, np.int64), [column]
        is_wide = kind == _TYPES["decimal"]
        is_valid = words[1::2] != np.iinfo(np.int64).min if is_wide else np.ones(len(words), bool)
    validity = np.packbits(is_valid, bitorder="little")
    return pa.Array.from_buffers(kind, len(is_valid), [*map(pa.py_buffer, [validity, *buffers])])


def from_batch(batch: Any) -> Rows:
    """Raises ValueError or an Arrow error if the batch is not what `to_batch` makes."""
    if batch.schema.types != SCHEMA.types or batch.schema.names != SCHEMA.names:
        batch = batch.select(SCHEMA.names).cast(SCHEMA)
    batch.validate()
    tokens, counts, exact = batch.columns
    if tokens.null_count or counts.null_count:
        raise ValueError("a token or a count is null")
    shown = Rows(
        counts.buffers()[1].slice(8 * counts.offset, 8 * len(counts)),
        tokens.buffers()[1].slice(8 * tokens.offset, 8 * len(tokens) + 8),
        tokens.buffers()[2] or b"",
    )
    if exact.null_count == len(exact):
        return shown
    batch.validate(full=True)
    is_stray = np.unpackbits(np.frombuffer(exact.buffers()[0] or b"", np.uint8), bitorder="little")
    marked = np.flatnonzero(is_stray[exact.offset :][: len(exact)]).tolist()
    strays = marked if exact.null_count else range(len(exact))
    return _with_tokens(shown, strays, [exact[row].as_py() for row in strays])


def _with_tokens(batch: Rows, indices: Sequence[int], tokens: Sequence[bytes]) -> Rows:
    """Put other tokens at some ascending indices."""
    if not indices:
        return batch
    counts, offsets, data = batch.counts, batch.offsets, batch.data
    sizes, pieces, done = np.diff(offsets, prepend=offsets[0]), [], offsets[0]
    for index, token in zip(indices, tokens, strict=True):
        pieces += [data[done : offsets[index]], memoryview(token)]
        sizes[index + 1], done = len(token), offsets[index + 1]
    return Rows(counts, sizes.cumsum(), b"".join([*pieces, data[done : offsets[-1]]]))
