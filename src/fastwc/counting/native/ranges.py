"""The tasks that put a vocabulary in rank order, with no merge and no step on one thread.

One partition is a fair sample of all. Its rows give the *splitters* that divide the order into
ranges of about equal size. Reducers scatter their rows into those, and each is then sorted alone.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from _fastwc.formats.lines import Formatter
from _fastwc.order.ranges import Ranges
from _fastwc.order.rank import rank
from _fastwc.rows import pack, packed_length
from fastwc.base.tuples import NamedTuple
from fastwc.counting.native import shuffle
from fastwc.counting.native.partitions import TaskSpec, final_totals
from fastwc.counting.native.shuffle import SegmentReader, SegmentWriter, ShuffleSpec
from fastwc.counting.query import TextFile
from fastwc.rows import Rows
from fastwc.runtime import atomic
from fastwc.runtime.task import Context
from fastwc.tokens.text import Bytes

RANGE_BYTES = 1 << 20  # as `Rows`; a range of this size is sorted inside the CPU's cache
_MOST_RANGES = 2048
_SPLIT_WAYS = 64
# Sorting holds a range's tokens three times over, and two sort keys for each.
_SORT_COPIES, _SORT_ROW_BYTES = 3, 48


class Scattered(NamedTuple):
    tokens: int
    size: int  # of the segments
    rows: list[int]  # in each range
    text_sizes: list[int]  # the bytes of each range's lines, if the workers are to write those


class Place(NamedTuple):
    """Where a task is to write its lines."""

    output: TextFile
    draft: str
    offset: int


def sample(spec: TaskSpec, context: Context) -> None:
    """Write splitters for the whole vocabulary, from its first partition."""
    largest, size = Rows.from_pairs([]), 0
    for rows in final_totals(spec, range(1), context, []):
        size += rows.nbytes
        largest = max(largest, rows, key=len)
    ranges = min(size * spec.partitions.buckets // RANGE_BYTES + 1, _MOST_RANGES)
    with context.create_part() as file:
        _splitters(rank([pack(largest)]), ranges, spec.query.least_count).write(file)


def scatter(
    spec: TaskSpec,
    splitters: Rows,
    ranges: ShuffleSpec,
    output: TextFile | None,
    numbers: range,
    context: Context,
) -> Scattered:
    """Add up some partitions, and deal their rows out to the ranges."""
    rows, text_sizes, tokens = [0] * ranges.buckets, [0] * ranges.buckets, list[int]()
    formatter = Formatter(output.format) if output else None
    with shuffle.writing(context, ranges) as writer:

        def write(number: int, packed: Bytes) -> None:
            writer.write(number, packed)
            rows[number] += packed_length(packed)
            if formatter:
                text_sizes[number] += formatter.size_of(packed)

        memory = min(spec.bucket_memory, ranges.buckets * RANGE_BYTES // 32)
        buckets = Ranges(splitters, memory, write)
        for batch in final_totals(spec, numbers, context, tokens):
            buckets.add(batch, spec.query.least_count)
        buckets.flush()
    return Scattered(sum(tokens), writer.size, rows, text_sizes)


def sort_to_part(memory: int, numbers: range, wanted: int, context: Context) -> None:
    """Write the first `wanted` rows of some ranges, in rank order."""
    with context.create_part() as file:
        for rows in _ranked(memory, numbers, wanted, context):
            rows.write(file)


def sort_groups_to_part(
    spec: TaskSpec, memory: int, numbers: range, wanted: int, context: Context
) -> None:
    """Write the rows of some ranges in rank order, at most k of each group."""
    from fastwc.counting.native import summary

    with context.create_part() as file:
        ranked = _ranked(memory, numbers, wanted, context)
        for rows in summary.first_of_groups(spec.query, ranked, spec.seed):
            rows.write(file)


def sort_to_text(place: Place, memory: int, numbers: range, wanted: int, context: Context) -> None:
    """Write ranked rows as lines, at their place in the output. A retry writes the same bytes."""
    formatter, offset = Formatter(place.output.format), place.offset
    for rows in _ranked(memory, numbers, wanted, context):
        with atomic.blaming(place.output.path), open(place.draft, "r+b") as file:
            file.seek(offset)
            offset += file.write(formatter.lines(rows))


def _ranked(memory: int, numbers: range, wanted: int, context: Context) -> Iterator[Rows]:
    with shuffle.reading(context, numbers) as reader:
        for number in numbers:
            for rows in _sort(reader.segments(number), memory, context):
                yield rows[:wanted]
                if (wanted := wanted - len(rows)) <= 0:
                    return
            context.advance(1)


def _sort(segments: Iterator[bytes], memory: int, context: Context) -> Iterator[Rows]:
    """Sort one range. If it outgrows `memory`, split it again, by splitters from its start."""
    held: list[bytes] = []
    length = size = 0
    for packed in segments:
        held.append(packed)
        length, size = length + packed_length(packed), size + len(packed)
        if length > 1 and _SORT_COPIES * size + _SORT_ROW_BYTES * length > memory // 2:
            break
    else:
        yield rank(held)
        return
    splitters = _splitters(rank(held), _SPLIT_WAYS)
    with context.temporary_file() as file:
        writer, reader = SegmentWriter(file), SegmentReader(range(len(splitters) + 1))
        _scatter_again(chain(_draining(held), segments), splitters, memory // 4, writer)
        reader.add_file(file)
        for number in range(len(splitters) + 1):
            yield from _sort(reader.segments(number), memory, context)


def _scatter_again(
    segments: Iterable[bytes], splitters: Rows, memory: int, writer: SegmentWriter
) -> None:
    buckets = Ranges(splitters, memory, writer.write)
    for packed in segments:
        buckets.add(rank([packed]))
    buckets.flush()
    writer.finish()


def _draining(held: list[bytes]) -> Iterator[bytes]:
    while held:
        yield held.pop()


def _splitters(ranked: Rows, ranges: int, min_count: int = 1) -> Rows:
    """Choose the rows that divide others like them evenly, by bytes. The first is never one."""

    def bytes_before(row: int) -> int:
        return 16 * row + ranked.offsets[row]

    rows: Sequence[int] = range(len(ranked))
    shares = (ranked.nbytes * n // ranges for n in range(1, ranges))
    chosen = {min(bisect_left(rows, share, key=bytes_before), len(rows) - 1) for share in shares}
    kept = [row for row in sorted(chosen) if row > 0 and ranked.counts[row] >= min_count]
    return Rows.from_pairs([(ranked.token(row), ranked.counts[row]) for row in kept])
