"""Parquet: the text of one column."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
from pyarrow import parquet

from fastwc.errors import InputError
from fastwc.inputs import blocks
from fastwc.inputs.chunks import FileRange
from fastwc.inputs.context import ReadContext
from fastwc.inputs.files import File
from fastwc.inputs.formats import values
from fastwc.inputs.formats.arrays import array_pieces
from fastwc.inputs.opening import open_file
from fastwc.inputs.scanner import Scanner
from fastwc.tokens.text import Bytes

_ROWS = 1024


def read(part: FileRange, context: ReadContext) -> Iterator[Bytes]:
    """A range of the file's bytes stands for the same share of its rows."""
    source, spec = part.source, context.spec
    context.stats.bytes += part.end - part.start
    with open_file(source) as file:
        file.check()
        column = _Column(file, str(spec.selection.column), context.may_map)
        pieces = column.pieces((part.start / source.size, part.end / source.size), spec.scanner)
        for block in blocks.from_pieces(pieces, spec.text_cuts, source.name):
            yield block
            context.advance(len(block) // 8)  # An estimate, on the low side.
        context.stats.saw_records(source.name, column.keys, column.found)


class _Column:
    def __init__(self, file: File, column: str, may_map: bool) -> None:
        self._name, self._column = file.source.name, column
        mapped = may_map and not file.source.is_remote
        try:
            path = file.source.path.encode("utf-8", "surrogateescape")
            self._file = parquet.ParquetFile(pa.memory_map(path) if mapped else file.stream())
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(error) from error
        self.keys: list[str] = self._file.schema_arrow.names
        self._wanted = [key for key, _ in values.splits(column) if key in self.keys]
        self.found = column in self.keys

    def pieces(self, share: tuple[float, float], scanner: Scanner) -> Iterator[bytes]:
        """Yield the text of the row groups that start in a share of the rows, such as (0, 0.5)."""
        metadata, row = self._file.metadata, 0
        try:
            for group in range(metadata.num_row_groups if self._wanted else 0):
                rows = metadata.row_group(group).num_rows
                if rows and share[0] <= row / metadata.num_rows < share[1]:
                    yield from self._group(group, scanner)
                row += rows
        except values.NotTextError as error:
            raise InputError(f"{self._name}: {error}") from error
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise self._damaged(error) from error

    def _group(self, group: int, scanner: Scanner) -> Iterator[bytes]:
        wanted = [self._column] if self._column in self.keys else self._wanted
        for batch in self._file.iter_batches(_ROWS, [group], wanted, use_threads=False):
            if self._column in self.keys:
                yield from array_pieces(batch.column(self._column), scanner)
            else:
                found = values.values_at(batch.to_pylist(maps_as_pydicts="lossy"), self._column)
                self.found = self.found or bool(found)
                yield values.lines_of(found)

    def _damaged(self, error: Exception) -> InputError:
        cause = " ".join(str(error).split())
        return InputError(f"{self._name}: not a readable Parquet file: {cause}")
