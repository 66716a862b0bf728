"""Saved counts: Arrow IPC or Parquet files, as docs/saved-counts.md defines them."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from fastwc._native.buffers import release_pages
from fastwc._native.rows import checksum, verify
from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.errors import FastwcError, InputError
from fastwc.inputs.files import open_file
from fastwc.inputs.sources import Source
from fastwc.results import arrow
from fastwc.results.facts import Facts

VERSION = 1
_KEY = b"fastwc"
_PARQUET_ROWS = 1 << 17


def write(path: str, format: str, ranked: Ranked, facts: Facts) -> None:
    header = {"version": VERSION} | facts.to_json()
    header["checksum"] = _as_hex(_checksum_of(header) + sum(map(checksum, ranked.unordered())))
    schema = arrow.SCHEMA.with_metadata({_KEY: json.dumps(header)})
    with open(path, "wb") as file:
        with _writer(file, format, schema) as writer:
            for batch in ranked.batches():
                writer.write_batch(arrow.to_batch(batch))
        file.flush()
        if os.path.isfile(path):  # It may be about to replace the only copy of its inputs.
            os.fsync(file.fileno())


def _writer(file: Any, format: str, schema: Any) -> Any:
    if format == "arrow":
        return pa.ipc.new_file(file, schema)
    from pyarrow import parquet

    return parquet.ParquetWriter(file, schema, use_dictionary=["count"], write_statistics=["count"])


def open_saved(source: Source) -> SavedFile | None:
    """Open an Arrow or Parquet file, if it is saved counts."""
    with _blaming(source):
        if source.is_remote:
            data, mapped = open_file(source).stream(), []
        else:
            with pa.memory_map(os.fsencode(source.path)) as file:
                data = file.read_buffer()
            mapped = [memoryview(data)]
        if source.kind == "arrow":
            reader = pa.ipc.open_file(data)
            schema, size = reader.schema, source.size
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            from pyarrow import parquet

            reader = parquet.ParquetFile(data)
            schema, size = reader.schema_arrow, source.size + 32 * reader.metadata.num_rows
            batches = reader.iter_batches(_PARQUET_ROWS, use_threads=False)
        header = (schema.metadata or {}).get(_KEY)
        return SavedFile(source, json.loads(header), batches, size, mapped) if header else None


class SavedFile:
    """Its rows can be read once."""

    def __init__(
        self,
        source: Source,
        header: dict[str, Any],
        record_batches: Iterable[Any],
        size: int,
        mapped: list[memoryview],
    ) -> None:
        if header["version"] > VERSION:
            raise InputError(
                f"{source.name}: saved in format version {header['version']} by a newer fastwc; "
                f"this one reads up to version {VERSION}"
            )
        self.source, self.facts = source, Facts.from_json(header)
        self.size = size  # of the rows, roughly
        self._expected = header.pop("checksum")
        self._header, self._record_batches, self._mapped = header, record_batches, mapped

    def batches(self) -> Iterator[Rows]:
        """Yield the rows in rank order. Whether they are whole is known only at the end."""
        found = _checksum_of(self._header)
        with _blaming(self.source):
            for batch in map(arrow.from_batch, filter(len, self._record_batches)):
                if not verify(batch):
                    raise ValueError("its rows are not in rank order")
                found += checksum(batch)
                yield batch
                for mapped in self._mapped:
                    release_pages(mapped)
            if _as_hex(found) != self._expected:
                raise ValueError("its checksum does not match")

    def ranked(self) -> Ranked:
        return Ranked(self.batches(), consecutive=True, files=self._mapped)


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except FastwcError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        kind, cause = source.kind.title(), " ".join(str(error).split())
        raise InputError(f"{source.name}: damaged or edited {kind} file: {cause}") from error


def _checksum_of(header: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(header, sort_keys=True).encode())


def _as_hex(number: int) -> str:
    return f"{number % (1 << 64):016x}"
