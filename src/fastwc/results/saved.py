"""Saved counts: Arrow IPC or Parquet files, as docs/saved-counts.md defines them."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from fastwc._ext.mapped import MappedFile
from fastwc._ext.rows import checksum, total, verify
from fastwc.counting.ranked import Ranked
from fastwc.errors import FastwcError, InputError, UsageError
from fastwc.inputs.opening import open_file
from fastwc.inputs.sources import Source
from fastwc.results import arrow, header
from fastwc.results.provenance import Provenance
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule

_KEY, _CRC_KEY = b"fastwc", b"fastwc.crc32"
_PARQUET_ROWS = 1 << 17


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
        if not source.is_local_file:
            data, mapped = open_file(source).stream(), []
        else:
            mapped = [MappedFile(source.path)]
            data = pa.py_buffer(mapped[0])
        if source.kind == "arrow":
            reader = pa.ipc.open_file(data)
            schema, size = reader.schema, source.size
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            from pyarrow import parquet

            reader = parquet.ParquetFile(data)
            schema, size = reader.schema_arrow, source.size + 32 * reader.metadata.num_rows
            batches = reader.iter_batches(_PARQUET_ROWS, use_threads=False)
        metadata = schema.metadata or {}
        return SavedFile(source, metadata, batches, size, mapped) if _KEY in metadata else None


class SavedFile:
    """Its rows can be read once."""

    def __init__(
        self,
        source: Source,
        metadata: dict[bytes, bytes],
        record_batches: Iterable[Any],
        size: int,
        mapped: list[MappedFile],
    ) -> None:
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
        self._record_batches, self._mapped = record_batches, mapped
        self._filters: list[Callable[[Rows], Rows]] = []

    def check_rule(self) -> None:
        """Refuse to count more text by a rule that no options give here.

        The rows can be read all the same: a pattern may be one that only a newer Python takes.
        """
        try:
            header.check_rule(self.provenance.rule)
        except UsageError as error:
            message = f"its token rule cannot be applied to more text: {error}"
            raise InputError(f"{self.source.name}: {message}") from error

    def narrow(self, rule: Rule, keep: Callable[[Rows], Rows]) -> None:
        """Give only the rows that `keep` leaves, which are those of `rule`. The totals stay."""
        self.provenance = self.provenance._replace(rule=rule)
        self._filters.append(keep)

    def batches(self) -> Iterator[Rows]:
        """Yield the rows in rank order. Whether they are whole is known only at the end."""
        batches = self._verified()
        for keep in self._filters:
            batches = filter(len, map(keep, batches))
        return batches

    def _verified(self) -> Iterator[Rows]:
        found, last, tokens = 0, list[tuple[bytes, int]](), 0
        with _blaming(self.source):
            for batch in map(arrow.from_batch, filter(len, self._record_batches)):
                if not (verify(batch) and verify(Rows.from_pairs([*last, _row(batch, 0)]))):
                    raise ValueError("its rows are not in rank order")
                # Only the headers' totals are held to the limit of a sum.
                if (tokens := tokens + _exact_total(batch)) > self.provenance.tokens:
                    raise ValueError("its counts add up to more than its header says")
                last = [_row(batch, len(batch) - 1)]
                found += checksum(batch)
                yield batch
                for mapped in self._mapped:
                    mapped.release_pages()
            if _as_hex(found) != self._expected:
                raise ValueError("its checksum does not match")

    def ranked(self) -> Ranked:
        return Ranked(self.batches(), [memoryview(mapped) for mapped in self._mapped])


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except FastwcError:
        raise
    except header.UnknownStepError as error:
        message = f"saved by a newer fastwc, with a token rule that this one lacks: {error}"
        raise InputError(f"{source.name}: {message}") from error
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        kind, cause = source.kind.title(), " ".join(str(error).split())
        raise InputError(f"{source.name}: damaged or edited {kind} file: {cause}") from error


def _row(batch: Rows, index: int) -> tuple[bytes, int]:
    return batch.token(index), batch.counts[index]


def _exact_total(ranked: Rows) -> int:
    may_wrap = ranked.counts[0] * len(ranked) >> 64
    return sum(ranked.counts) if may_wrap else total(ranked)


def _crc_of(stored: bytes) -> bytes:
    """The header is checked by itself, so that no text is ever counted under a damaged rule."""
    return b"%08x" % zlib.crc32(stored)


def _as_hex(number: int) -> str:
    return f"{number % (1 << 64):016x}"
