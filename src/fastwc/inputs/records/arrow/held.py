"""A pandas, Polars or Arrow table, or a Hugging Face `Dataset`, that the caller holds.

It is read as a file of Arrow would be, and a range of its bytes stands for the same share of its
rows. A task is sent only its own rows, and only the columns that it reads.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from fastwc.errors import UsageError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import Chunk, FileRange
from fastwc.inputs.records.arrow.nesting import Path
from fastwc.inputs.records.arrow.parts import TablePart
from fastwc.inputs.records.arrow.tables import TableRows, bounded
from fastwc.inputs.records.parts import SettledSteps
from fastwc.inputs.sources import Source

_SLICE_BYTES = 8 << 20  # Some tables are copied to be read.
_UNCONVERTED = (pa.ArrowException, ValueError, OverflowError)

Slicer = Callable[[int, int], Any]  # gives so many rows from some row on, as an Arrow table


class HeldTable:
    """`steps` is set for a share, which lacks the first rows that they are settled from."""

    def __init__(
        self, rows: Slicer, length: int, size: int, schema: Any, steps: SettledSteps | None = None
    ) -> None:
        self._rows, self._length, self._size = rows, length, size
        self.schema, self.steps = schema, steps

    def read(self, start: int, end: int, paths: Sequence[Path]) -> Iterator[TableRows]:
        names, last = {path[0] for path in paths}, self.rows_before(end)
        step = max(self._length * _SLICE_BYTES // self._size, 1)
        for first in range(self.rows_before(start), last, step):
            for batch in _only(self._rows(first, min(step, last - first)), names).to_batches():
                for rows in bounded(batch):
                    yield TableRows(rows, self._size * rows.num_rows // self._length)

    def last_row(self, paths: Sequence[Path]) -> None:
        return None

    def rows_before(self, start: int) -> int:
        return start * self._length // self._size

    def shares(self, source: Source, spec: ReadSpec, size: int) -> Iterator[Chunk]:
        """Divide the table into chunks of about `size` bytes, which carry their rows."""
        whole = TablePart(FileRange(source, 0, source.size), ReadContext(spec))
        names = {path[0] for path in whole.read_paths}
        names |= {*self.schema.names} if spec.shows_rows else set()
        for start in range(0, self._size, size):
            first, end = self.rows_before(start), min(start + size, self._size)
            rows = _Share(_only(self._rows(first, self.rows_before(end) - first), names), first)
            share = HeldTable(rows, self._length, self._size, self.schema, whole.steps)
            yield [FileRange(source._replace(held=share), start, end)]


class _Share:
    def __init__(self, table: Any, first: int) -> None:
        self._table, self._first = table, first

    def __call__(self, first: int, count: int) -> Any:
        return self._table.slice(first - self._first, count)

    def __reduce__(self) -> tuple[Any, ...]:
        """A slice would be pickled with all of its table's buffers, and so would a view."""
        plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
        fields = [
            field.with_type(plain.get(field.type, field.type)) for field in self._table.schema
        ]
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, schema := pa.schema(fields)) as writer:
            writer.write_table(self._table.cast(schema))
        return _received, (stream.getvalue().to_pybytes(), self._first)


def _received(stream: bytes, first: int) -> _Share:
    return _Share(pa.ipc.open_stream(stream).read_all(), first)


def _only(table: Any, names: Collection[str]) -> Any:
    """Keep one column at least, since a table with none forgets its length."""
    numbers = [number for number, name in enumerate(table.column_names) if name in names]
    return table.select(numbers or range(min(table.num_columns, 1))).replace_schema_metadata()


def source_of(table: Any, name: str) -> Source:
    if hasattr(table, "with_format") and hasattr(table, "num_rows"):  # Hugging Face
        if isinstance(table, dict):
            raise UsageError(f"{name}: has the splits {', '.join(table)}; give one, or a list")
        if table.format["type"] == "custom":
            raise UsageError(f"{name}: has a transform, which fastwc cannot run; apply it with map")
        rows: Slicer = partial(_slice_of_dataset, table.with_format("arrow"))
        length = len(table)
        size = table.data.nbytes * length // max(table.data.num_rows, 1)
    else:
        try:
            whole = as_arrow(table, spells_objects=True)
        except _UNCONVERTED as error:
            causes = [error] if isinstance(error, UnicodeError) else error.args
            raise UsageError(f"{name}: {'; '.join(map(str, causes))}") from error
        rows, length, size = _Share(whole, 0), whole.num_rows, whole.nbytes
    size = max(size, length, 1)
    held = HeldTable(rows, length, size, rows(0, 0).schema.remove_metadata())
    return Source(name, name, "arrow-stream", size, held=held)


def _slice_of_dataset(dataset: Any, first: int, count: int) -> Any:
    """Its rows may be in another order than those of the table that it is made of."""
    return dataset[first : first + count]


def as_arrow(table: Any, spells_objects: bool = False) -> Any:
    """If it `spells_objects`, a column that Arrow has no type for becomes text."""
    if hasattr(table, "iloc"):  # pandas
        if named := [name for name in table.index.names if name not in (None, *table.columns)]:
            table = table.reset_index(named)
        if not spells_objects:
            return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
        if table.index.dtype.kind == "M" and table.index.name is None and "index" not in table:
            table = table.reset_index()
        columns = [_from_pandas(column) for _, column in table.items()]
        return pa.Table.from_arrays(columns, [*map(str, table.columns)])
    if hasattr(table, "get_columns"):  # Polars
        if spells_objects:
            table = table.with_columns(map(_from_polars, table.get_columns()))
        if any(dtype.is_object() for dtype in table.dtypes):
            raise pa.ArrowTypeError("a column holds Python objects")
        return table.to_arrow()
    if not hasattr(table, "__arrow_c_stream__"):
        cure = "; call its collect()" if hasattr(type(table), "collect") else ""
        raise pa.ArrowTypeError(f"is not a pandas, Polars or Arrow table that is in memory{cure}")
    return pa.RecordBatchReader.from_stream(table).read_all()


def _from_polars(column: Any) -> Any:
    if column.dtype.is_object():
        texts = [None if value is None else str(value) for value in column]
        return type(column)(column.name, texts, dtype=str)
    return column.cast(str) if str(column.dtype).endswith("Int128") else column


def _from_pandas(column: Any) -> Any:
    if column.dtype == "category" and hasattr(column.cat.categories, "left"):  # of `pandas.cut`
        column = column.cat.rename_categories(str)
    try:
        return pa.array(column, from_pandas=True)
    except _UNCONVERTED:
        return pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
