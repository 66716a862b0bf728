"""Text in Arrow form: Parquet columns, and string arrays in memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from fastwc.errors import InputError
from fastwc.inputs import records
from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.files import File

_TEXT = {pa.string(): "i", pa.binary(): "i", pa.large_string(): "q", pa.large_binary(): "q"}
_ROWS = 1024


class ParquetColumn:
    def __init__(self, file: File, column: str, may_map: bool) -> None:
        from pyarrow import parquet

        self._name, self._column = file.source.name, column
        mapped = may_map and not file.source.is_remote
        try:
            path = file.source.path.encode("utf-8", "surrogateescape")
            self._file = parquet.ParquetFile(pa.memory_map(path) if mapped else file.stream())
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(error) from error
        self.keys: list[str] = self._file.schema_arrow.names
        self._wanted = [key for key, _ in records.splits(column) if key in self.keys]
        self.found = column in self.keys

    def pieces(self, share: tuple[float, float], kernel: str) -> Iterator[bytes]:
        """Yield the text of the row groups that start in a share of the rows, such as (0, 0.5)."""
        metadata, row = self._file.metadata, 0
        try:
            for group in range(metadata.num_row_groups if self._wanted else 0):
                rows = metadata.row_group(group).num_rows
                if rows and share[0] <= row / metadata.num_rows < share[1]:
                    yield from self._group(group, kernel)
                row += rows
        except records.NotTextError as error:
            raise InputError(f"{self._name}: {error}") from error
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise self._damaged(error) from error

    def _group(self, group: int, kernel: str) -> Iterator[bytes]:
        wanted = [self._column] if self._column in self.keys else self._wanted
        for batch in self._file.iter_batches(_ROWS, [group], wanted, use_threads=False):
            if self._column in self.keys:
                yield from array_pieces(batch.column(self._column), kernel)
            else:
                values = records.values_at(batch.to_pylist(maps_as_pydicts="lossy"), self._column)
                self.found = self.found or bool(values)
                yield records.lines_of(values)

    def _damaged(self, error: Exception) -> InputError:
        cause = " ".join(str(error).split())
        return InputError(f"{self._name}: not a readable Parquet file: {cause}")


def holds_text(kind: Any) -> bool:
    return kind in _TEXT or pa.types.is_string_view(kind) or pa.types.is_null(kind)


def array_pieces(array: Any, kernel: str) -> Iterator[bytes]:
    """Yield an array's values as lines, without the nulls. Strings need no Python object each."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    while pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        array = array.flatten()
    if pa.types.is_string_view(array.type):
        array = array.cast(pa.large_string())
    if pa.types.is_float32(array.type):  # Widened directly, 0.1 would be 0.10000000149011612.
        array = array.cast(pa.string()).cast(pa.float64())
    if kernel == "python" or array.type not in _TEXT:
        for start in range(0, len(array), _ROWS):
            yield records.lines_of(array.slice(start, _ROWS).to_pylist(maps_as_pydicts="lossy"))
        return
    from fastwc._native.arrays import join_lines

    validity, offsets, data = array.buffers()
    row, end, wide = array.offset, array.offset + len(array), _TEXT[array.type] == "q"
    while row < end:
        piece, row = join_lines(validity, offsets, data or b"", wide, row, end, BLOCK // 2)
        yield piece
