"""Saved counts: Arrow IPC or Parquet files, as docs/saved-counts.md defines them."""

from __future__ import annotations

import json
import os
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from _fastwc.rows import checksum, verify
from fastwc.counting.ranked import Ranked
from fastwc.errors import FastwcError, InputError, UsageError, as_written
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.locations import open_file
from fastwc.results.provenance import Provenance
from fastwc.results.saved import header, storage, validation
from fastwc.results.write import arrow
from fastwc.rows import Rows
from fastwc.runtime.budget import caller_share
from fastwc.runtime.settings import Settings
from fastwc.tokens.rule import Rule

_KEY, _CRC_KEY = b"fastwc", b"fastwc.crc32"
_PARQUET_BYTES = 2 << 20  # of a batch
_MOST_UNMAPPED = 32 << 20


def write(path: str, format: str, ranked: Ranked, provenance: Provenance) -> None:
    of_rows = _as_hex(sum(map(checksum, ranked.batches())))
    version = header.version_of(provenance)
    members = {"version": version, **header.to_json(provenance), "checksum": of_rows}
    stored = json.dumps(members).encode()
    schema = arrow.SCHEMA.with_metadata({_KEY: stored, _CRC_KEY: _crc_of(stored)})
    with open(path, "wb") as file:
        with _writer(file, format, schema) as writer:
            for batch in ranked.batches():
                writer.write_batch(arrow.to_batch(batch))
        file.flush()
        if os.path.isfile(path):  # This file may be about to replace the only copy of its inputs.
            os.fsync(file.fileno())


def _writer(file: Any, format: str, schema: Any) -> Any:
    if format == "arrow":
        return pa.ipc.new_file(file, schema)
    from pyarrow import parquet

    return parquet.ParquetWriter(file, schema, use_dictionary=["count"], write_statistics=["count"])


def open_saved(source: Source) -> SavedFile | None:
    """Open an Arrow or Parquet file, if it is saved counts."""
    with _reading(source) as data:
        try:
            if source.format == "arrow":
                schema, size = pa.ipc.open_file(data).schema, source.size
            else:
                from pyarrow import parquet

                reader = parquet.ParquetFile(data)
                schema, size = reader.schema_arrow, sum(size for _, size in _row_groups(reader))
        except pa.ArrowNotImplementedError:  # Saved counts have no type that pyarrow lacks.
            return None
        metadata = schema.metadata or {}
        return SavedFile(source, metadata, size) if _KEY in metadata else None


class SavedFile:
    """A file of saved counts. It is open only while its rows are being read."""

    def __init__(self, source: Source, metadata: dict[bytes, bytes], size: int) -> None:
        members = json.loads(metadata[_KEY])
        if members["version"] > header.VERSION:
            raise InputError(
                f"{source.name}: saved in format version {members['version']} by a newer fastwc; "
                f"this one reads up to version {header.VERSION}"
            )
        if metadata.get(_CRC_KEY) != _crc_of(metadata[_KEY]):
            raise ValueError("its header's checksum does not match")
        self.source, self.provenance = source, header.from_json(members)
        self.size = size  # of the rows, roughly
        self._expected = members["checksum"]
        self._filters: list[Callable[[Rows], Rows]] = []

    def check_rule(self) -> None:
        """Refuse to count more text by a rule that no options give here.

        The rows can be read all the same: a pattern may be one that only a newer Python takes.
        """
        try:
            header.check_rule(self.provenance.rule)
        except UsageError as error:
            message = f"its token rule cannot be applied to more text: {as_written(error)}"
            raise InputError(f"{self.source.name}: {message}") from error

    def narrow(self, rule: Rule, keep: Callable[[Rows], Rows]) -> None:
        """From now on yield only the rows that `keep` returns, under `rule`. The totals stay."""
        self.provenance = self.provenance._replace(rule=rule)
        self._filters.append(keep)

    def batches(self, settings: Settings) -> Iterator[Rows]:
        """Yield the rows in rank order. A damaged file may raise as late as the last of them."""
        batches = self._verified(settings)
        for keep in self._filters:
            batches = filter(len, map(keep, batches))
        return batches

    def _verified(self, settings: Settings) -> Iterator[Rows]:
        found, checks = 0, validation.RowChecks(self.provenance)
        most_hashes = min(self.size // 12 + 1, caller_share(settings) // 16)
        with (
            _reading(self.source) as data,
            validation.Repeats(most_hashes, settings.temp_dir) as repeats,
        ):
            for batch in self._rows_in(data):
                checks.add(batch)
                repeats.add(batch)
                found += checksum(batch)
                yield batch
            if _as_hex(found) != self._expected:
                raise ValueError("its checksum does not match")
            checks.finish()
            repeats.finish(lambda: filter(verify, self._rows_in(data)))

    def ranked(self, settings: Settings, k: int | None = None, min_count: int = 1) -> Ranked:
        """Keep a small file's rows in memory. Map a large file, or a temporary copy of it."""
        batches, source = self.batches(settings), self.source
        is_large_arrow = source.format == "arrow" and source.size > _MOST_UNMAPPED
        if is_large_arrow and source.is_local_file and not self._filters:
            deque(batches, maxlen=0)
            return self._mapped().pruned(k, min_count)
        kept = storage.first_rows(batches, k, min_count)
        if self.size <= caller_share(settings):
            return Ranked(kept)
        return storage.on_disk(kept, settings.temp_dir)

    def _mapped(self) -> Ranked:
        with _reading(self.source):
            guard = storage.Unchanged(self.source)
            mapped, pieces = guard.map(), []
            for piece in self._rows_in(pa.py_buffer(mapped)):
                pieces.append(piece)
                mapped.release_pages()
                guard()
        return Ranked(pieces, [memoryview(mapped)], guard)

    def _rows_in(self, data: Any) -> Iterator[Rows]:
        if self.source.format == "arrow":
            reader = pa.ipc.open_file(data, options=pa.ipc.IpcReadOptions(use_threads=False))
            batches = map(reader.get_batch, range(reader.num_record_batches))
            return map(arrow.from_batch, filter(len, batches))
        return map(arrow.from_batch, filter(len, _parquet_batches(data)))


def _parquet_batches(data: Any) -> Iterator[Any]:
    from pyarrow import parquet

    reader = parquet.ParquetFile(data, buffer_size=_PARQUET_BYTES, pre_buffer=False)
    for number, (rows, size) in enumerate(_row_groups(reader)):
        step = max(rows * _PARQUET_BYTES // (size or 1), 1)
        yield from reader.iter_batches(step, [number], use_threads=False)


def _row_groups(reader: Any) -> Iterator[tuple[int, int]]:
    """Yield the rows of each group, and about the bytes that they take when decoded."""
    for group in map(reader.metadata.row_group, range(reader.num_row_groups)):
        yield group.num_rows, group.total_byte_size + 24 * group.num_rows


@contextmanager
def _reading(source: Source) -> Iterator[Any]:
    """Open a file for pyarrow without a map, which would crash if the file were cut short."""
    with open_file(source) as file, _blaming(source):
        file.check()
        with pa.OSFile(os.fsencode(source.path)) if source.is_local_file else file.stream() as data:
            yield data


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except (FastwcError, MemoryError):
        raise
    except header.UnknownStepError as error:
        message = f"saved by a newer fastwc, with a token rule that this one lacks: {error}"
        raise InputError(f"{source.name}: {message}") from error
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        kind, cause = source.format.title(), " ".join(str(error).split())
        raise InputError(f"{source.name}: damaged or edited {kind} file: {cause}") from error


def _crc_of(stored: bytes) -> bytes:
    """The header is checked by itself, so that no text is ever counted under a damaged rule."""
    return b"%08x" % zlib.crc32(stored)


def _as_hex(number: int) -> str:
    return f"{number % (1 << 64):016x}"
