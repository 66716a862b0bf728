"""A chunk to blocks of text that also tell where records and files end, as documents need it."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read import blocks, raw
from fastwc.inputs.read.chunks import Chunk, Excerpt, FileRange, GetMemory, Place
from fastwc.inputs.scanner import LineFilter
from fastwc.inputs.stats import Intake
from fastwc.tokens.text import Bytes

Offsets = Sequence[int]  # ascending, in a buffer of 32-bit numbers

_NO_ENDS = array("I")


class Passage(NamedTuple):
    text: Any  # bytes; or `Records`, if the spec `gives_values`
    record_ends: Any = _NO_ENDS  # `Offsets` in the text
    file: str | None = None  # the name of the file that ends with it


def as_passage(block: Passage | Bytes) -> Passage:
    """Bare text is that of one record, as a summary takes it."""
    return block if isinstance(block, Passage) else Passage(block, array("I", [len(block)]))


def read(parts: Iterable[FileRange | Excerpt], context: ReadContext) -> Iterator[Passage]:
    spec = context.spec
    filters = spec.line_filters()
    for part in parts:
        if isinstance(part, Excerpt) or part.source.size:
            for passage in _unpicked(part, context):
                if spec.selection.columns:
                    context.stats.lines += spec.scanner.count_lines(passage.text)
                if filters:
                    passage = _picked(passage, filters)
                    context.stats.picked += len(passage.text)
                yield passage
        if part.is_last and part.name not in context.stats.not_text:
            yield Passage(b"", file=part.name)


def excerpts(
    name: str, texts: Iterable[list[bytes]], spec: ReadSpec, size: int, memory: GetMemory
) -> Iterator[Chunk]:
    """Gather batches of texts into chunks of about `size` bytes. Each text is as a record.

    Every text ends a line, unless it is empty.
    """
    held: list[Passage] = []
    start = end = 0

    def chunk() -> Chunk:
        text, ends = [p.text for p in held], [p.record_ends for p in held]
        intake = Intake(end - start, end - start)
        shared = end - start > blocks.BLOCK and (found := memory()) and found.hold(text)
        return [Excerpt(name, shared or text, intake, Place(start), record_ends=ends)]

    for batch in texts:
        ends = [*accumulate(map(len, batch))]
        for passage in _recut(b"".join(batch), ends, min(size, blocks.BLOCK), spec, name):
            if end - start >= size:
                yield chunk()
                held, start = [], end
            held.append(passage)
            end += len(passage.text)
    yield chunk()


def _unpicked(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Passage]:
    spec = context.spec
    if isinstance(part, Excerpt) and part.record_ends:
        read = raw.blocks_of(part, context)
        for text, sent in zip(read, map(Passage, part.blocks, part.record_ends), strict=True):
            is_stripped = len(text) != len(sent.text)  # Then the texts' ends have moved.
            yield _picked(sent, [spec.scanner.cleaning.strip_lines]) if is_stripped else sent
        return
    if not spec.selectors:
        yield from map(Passage, raw.blocks_of(part, context))
        return
    from fastwc.inputs.records import reader

    for records in reader.read(part, context):
        if not spec.selection.columns:
            context.stats.lines += records.lines
        if spec.gives_values:
            yield Passage(records)
        elif len(text := records.batch.lines()) <= blocks.LARGEST_TEXT:
            yield Passage(text, records.batch.line_ends())
        else:
            yield from _recut(text, records.batch.line_ends(), blocks.BLOCK, spec, part.name)


def _recut(text: Bytes, ends: Offsets, size: int, spec: ReadSpec, name: str) -> Iterator[Passage]:
    """Cut some records' text into blocks of about `size` bytes."""
    if len(text) <= size:
        yield Passage(text, array("I", ends))
        return
    start = done = 0
    for block in blocks.recut([text], spec.text_cuts, name, size):
        taken = bisect_right(ends, start + len(block))
        yield Passage(block, array("I", [end - start for end in ends[done:taken]]))
        start, done = start + len(block), taken


def _picked(passage: Passage, filters: Sequence[LineFilter]) -> Passage:
    """Pick the lines of each record apart, since its end moves."""
    text, kept = memoryview(passage.text), []
    for start, end in pairwise([0, *passage.record_ends, len(text)]):
        lines: Bytes = text[start:end]
        for keep_lines in filters:
            lines = keep_lines(lines)
        kept.append(bytes(lines))
    return Passage(b"".join(kept), array("I", accumulate(map(len, kept[:-1]))))
