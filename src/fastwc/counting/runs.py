"""Runs: counted tokens in hash order, as Arrow IPC files. They are shuffle, spill and checkpoint.

A file holds batches of one partition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fastwc._native.buffers import release_pages
from fastwc._native.table import Table
from fastwc.counting import rows
from fastwc.counting.hashes import divide, partitions
from fastwc.counting.rows import Rows
from fastwc.errors import JobError

_COLUMNS = [("hash", pa.uint64()), ("count", pa.int64()), ("token", pa.large_binary())]
_BATCH_BYTES = 4 << 20


class Run(NamedTuple):
    hashes: NDArray[np.uint64]
    rows: Rows


def flush(table: Table, reduces: int, new_path: Callable[[], str]) -> list[int]:
    """Write a file for each partition that has tokens, and return those partitions."""
    batches = 1 + table.row_bytes // (reduces * _BATCH_BYTES)
    written = []
    for partition, hashes in enumerate(partitions(reduces)):
        exported = (table.export(part.start, part.stop - 1) for part in divide(hashes, batches))
        runs = (Run(np.asarray(found), its_rows) for found, its_rows in exported if found)
        if first := next(runs, None):
            write(new_path(), chain([first], runs), table.seed)
            written.append(partition)
    return written


def write(path: str, runs: Iterable[Run], seed: int) -> None:
    schema = pa.schema(_COLUMNS, {"seed": str(seed)})
    with open(path, "wb") as file, pa.ipc.new_file(file, schema) as writer:
        for hashes, (counts, offsets, data) in runs:
            buffers: list[list[Any]] = [[hashes], [counts], [offsets, data]]
            columns = [
                pa.Array.from_buffers(kind, len(hashes), [None, *map(pa.py_buffer, held)])
                for kind, held in zip(schema.types, buffers, strict=True)
            ]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


class MappedRuns:
    """The batches of some files, each of them a run."""

    def __init__(self, paths: Sequence[str], seed: int) -> None:
        self._files = [_map(path) for path in paths]
        self.runs = [run for file in self._files for run in _runs_in(file, seed)]
        self.size = sum(file.size for file in self._files)

    def release(self) -> None:
        """Let go of the pages that have been read."""
        for file in self._files:
            release_pages(file)


def _map(path: str) -> Any:
    with pa.memory_map(path.encode("utf-8", "surrogateescape")) as file:
        return file.read_buffer()


def _runs_in(file: Any, seed: int) -> Iterator[Run]:
    reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
    if int(reader.schema.metadata[b"seed"]) != seed:
        raise JobError("a run belongs to another job")
    for number in range(reader.num_record_batches):
        hashes, counts, tokens = reader.get_batch(number).columns
        held = (counts.buffers()[1], *tokens.buffers()[1:])
        yield Run(np.frombuffer(hashes.buffers()[1], np.uint64), rows.from_buffers(*held))
