"""Each token of one vocabulary with its count in another, where that is too large to index."""

from collections.abc import Iterable, Iterator
from typing import IO

from _fastwc.count.lookup import Index
from _fastwc.count.partitions import Cache, Partitions
from _fastwc.order.rank import rank
from _fastwc.rows import pack
from fastwc.counting.native.shuffle import SegmentReader, SegmentWriter
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows
from fastwc.runtime.scratch import temporary_file

_COPIES = 8  # Ranking and indexing a partition take up to so many times its size.


def joined(
    a: Ranked, b: Ranked, memory: int, temp_dir: str | None, seed: int
) -> Iterator[tuple[Rows, memoryview]]:
    """Yield the rows of `a` in ranked batches, each with its counts in `b`.

    Both are divided by one hash, so a partition of `a` needs only the same one of `b`.
    """
    count = _COPIES * max(a.nbytes, b.nbytes) // memory + 1
    with temporary_file(temp_dir) as file_a, temporary_file(temp_dir) as file_b:
        of_a = _partitioned(a.batches(), count, memory // 2, seed, file_a)
        of_b = _partitioned(b.batches(), count, memory // 2, seed, file_b)
        for number in range(count):
            rows = rank([*of_a.segments(number)])
            yield rows, Index([rank([*of_b.segments(number)])], seed ^ 1).counts_of(rows)


def _partitioned(
    batches: Iterable[Rows], count: int, memory: int, seed: int, file: IO[bytes]
) -> SegmentReader:
    writer, reader = SegmentWriter(file), SegmentReader(range(count))
    partitions = Partitions(count, memory, writer.write, seed)
    sink = Cache(partitions, 2, "portable")  # Counted rows pass its slots and its kernel by.
    for rows in batches:
        sink.add_packed(pack(rows))
    partitions.flush()
    writer.finish()
    reader.add_file(file)
    return reader
