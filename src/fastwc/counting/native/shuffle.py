"""The files between two stages, which also serve as the spill files and the checkpoint.

A task writes one file: *segments* of packed rows, each from one bucket, and then their index. The
buckets are hash partitions or rank ranges. Each task of the next stage reads a stretch of the
buckets, from every file. A cluster moves only whole files, so there each reader gets its own.
"""

from __future__ import annotations

import os
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import JobError
from fastwc.runtime.job import Job
from fastwc.runtime.task import Context, Outcome, Part, Task
from fastwc.tokens.text import Bytes

_MOST_OPEN = 64  # Further files are opened anew for each segment.


class ShuffleSpec(NamedTuple):
    buckets: int
    readers: int
    file_per_reader: bool

    def buckets_of(self, reader: int) -> range:
        start, stop = (self.buckets * n // self.readers for n in (reader, reader + 1))
        return range(start, stop)


class SegmentWriter:
    """Writes segments, and then an index: their buckets, offsets and sizes, and their number."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._segments: list[tuple[int, int, int]] = []  # bucket, offset, size
        self.size = 0
        self.parts: list[int] = []  # which of the task's parts hold the segments in the end

    def write(self, bucket: int, packed: Bytes) -> None:
        self._segments.append((bucket, self.size, len(packed)))
        self.size += self._file.write(packed)

    def reader(self, buckets: range) -> SegmentReader:
        """Read what has been written so far."""
        reader = SegmentReader(buckets)
        for bucket, offset, size in self._segments:
            reader.add(bucket, self._read_back, offset, size)
        return reader

    def _read_back(self, offset: int, size: int) -> bytes:
        packed = _read(self._file, offset, size)
        self._file.seek(self.size)
        return packed

    def replace_by(self, other: SegmentWriter) -> None:
        """Drop the segments, and copy those of another writer in their place."""
        from shutil import copyfileobj

        self._file.truncate(self._file.seek(0))
        other._file.seek(0)
        copyfileobj(other._file, self._file)
        self._segments, self.size = other._segments, other.size

    def finish(self) -> None:
        columns = zip(*sorted(self._segments), strict=True)
        self._file.write(array("q", [*chain(*columns), len(self._segments)]))


class SegmentReader:
    """Reads some of the buckets of some files."""

    def __init__(self, buckets: range) -> None:
        self._buckets = buckets
        self._segments: list[list[tuple[Callable[[int, int], bytes], int, int]]] = [
            [] for _ in buckets
        ]

    def add_file(self, file: IO[bytes], reopen: Callable[[], IO[bytes]] | None = None) -> None:
        """Read a file's index. Unless there is a way to `reopen` it, it must stay open."""
        end = file.seek(-8, os.SEEK_END)
        length = int.from_bytes(file.read(8), "little")
        index = memoryview(_read(file, end - 24 * length, 24 * length)).cast("q")
        buckets, offsets, sizes = (index[n * length : (n + 1) * length] for n in range(3))
        read = partial(_reopen_and_read, reopen) if reopen else partial(_read, file)
        first, stop = self._buckets.start, self._buckets.stop
        for n in range(bisect_left(buckets, first), bisect_left(buckets, stop)):
            self._segments[buckets[n] - first].append((read, offsets[n], sizes[n]))

    def add(self, bucket: int, read: Callable[[int, int], bytes], offset: int, size: int) -> None:
        self._segments[bucket - self._buckets.start].append((read, offset, size))

    def size_of(self, bucket: int) -> int:
        return sum(size for _, _, size in self._segments[bucket - self._buckets.start])

    def segments(self, bucket: int) -> Iterator[bytes]:
        for read, offset, size in self._segments[bucket - self._buckets.start]:
            yield read(offset, size)


@contextmanager
def writing(context: Context, spec: ShuffleSpec) -> Iterator[SegmentWriter]:
    """Open a task's output."""
    with context.temporary_file() if spec.file_per_reader else context.create_part() as file:
        writer = SegmentWriter(file)
        writer.parts = [context.parts - 1]
        yield writer
        writer.finish()
        if spec.file_per_reader:
            writer.parts = [*range(context.parts, context.parts + spec.readers)]
            for number in range(spec.readers):
                _copy(file, spec.buckets_of(number), context)


@contextmanager
def reading(context: Context, buckets: range) -> Iterator[SegmentReader]:
    """Open some buckets of a task's inputs."""
    reader = SegmentReader(buckets)
    with ExitStack() as kept_open:
        for number in range(len(context.inputs)):
            if number < _MOST_OPEN:
                reader.add_file(kept_open.enter_context(context.open_input(number)))
            else:
                with context.open_input(number) as file:
                    reader.add_file(file, partial(context.open_input, number))
        yield reader


class Shuffle:
    """The caller's record of which files each reader needs."""

    def __init__(self, runtime: Job, spec: ShuffleSpec) -> None:
        self.spec, self._runtime = spec, runtime
        self._shared: list[Part] = []
        self._own: list[list[Part]] = [[] for _ in range(spec.readers)]
        self.size = 0  # of all segments
        self.writers = 0

    def add(self, parts: Sequence[Part], size: int, reader: int | None = None) -> None:
        """Take what a task wrote: a file for all readers, one for each, or one for `reader`."""
        if reader is not None:
            self._own[reader] += parts
        elif len(parts) == 1:
            self._shared += parts
        else:
            for own, part in zip(self._own, parts, strict=True):
                own.append(part)
        self.size += size
        self.writers += 1

    def task(self, label: str, run: Callable[[Context], Any], reader: int, size: int = 1) -> Task:
        return Task(label, run, self._shared + self._own[reader], size)

    def consume(self, stage: str, tasks: Sequence[Task], basis: int = 0) -> list[Outcome]:
        """Run the readers' tasks, and then free the files."""
        outcomes = list(self._runtime.run(stage, tasks, basis=basis))
        self.free()
        return outcomes

    def free(self) -> None:
        self._runtime.engine.release([*self._shared, *chain(*self._own)])
        self._shared, self._own = [], [[] for _ in self._own]
        self.size = self.writers = 0


def _copy(file: IO[bytes], buckets: range, context: Context) -> None:
    reader = SegmentReader(buckets)
    reader.add_file(file)
    with context.create_part() as part:
        writer = SegmentWriter(part)
        for bucket in buckets:
            for packed in reader.segments(bucket):
                writer.write(bucket, packed)
        writer.finish()


def _read(file: IO[bytes], offset: int, size: int) -> bytes:
    file.seek(offset)
    if len(data := file.read(size)) < size:
        raise JobError("a temporary file was cut short during the job")
    return data


def _reopen_and_read(reopen: Callable[[], IO[bytes]], offset: int, size: int) -> bytes:
    with reopen() as file:
        return _read(file, offset, size)
