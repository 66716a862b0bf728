"""A chunk to blocks of selected text, or of values: the first step of every task that reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from fastwc.inputs.context import ReadContext
from fastwc.inputs.read import blocks, raw
from fastwc.inputs.read.chunks import Excerpt, FileRange
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.inputs.read.passages import Passage
    from fastwc.inputs.records.reader import Records

Block: TypeAlias = "Bytes | Records | Passage"


def read(parts: Iterable[FileRange | Excerpt], context: ReadContext) -> Iterator[Block]:
    """Yield passages or records, if the spec gives those or keeps them apart, and else text."""
    spec, parts = context.spec, without_bundles(parts, context)
    if spec.gives_passages:
        from fastwc.inputs.read import passages

        return passages.read(parts, context)
    if spec.gives_values or spec.gives_records:
        return read_values(parts, context)
    return _text_by_file(parts, context) if spec.selection.by_file else read_text(parts, context)


def read_values(parts: Iterable[FileRange | Excerpt], context: ReadContext) -> Iterator[Records]:
    for part in parts:
        for records in _records(part, context):
            context.stats.lines += records.lines
            yield records


def read_text(parts: Iterable[FileRange | Excerpt], context: ReadContext) -> Iterator[Bytes]:
    """Yield the lines that the selection asks for: of its columns, or else of the input."""
    spec = context.spec
    if spec.selectors and not spec.selection.columns:
        yield from (records.batch.lines() for records in read_values(parts, context))
        return
    filters = context.reused("line filters", spec.line_filters)
    for part in parts:
        for block in _columns(part, context) if spec.selectors else raw.blocks_of(part, context):
            for keep_lines in filters:
                block = keep_lines(block)
            context.stats.picked += len(block)
            yield block


def without_bundles(
    parts: Iterable[FileRange | Excerpt], context: ReadContext
) -> Iterator[FileRange | Excerpt]:
    for part in parts:
        if isinstance(part, FileRange) and part.source.bundle:
            from fastwc.inputs.read.bundles import parts_of

            yield from parts_of(part.source, context)
        else:
            yield part


def _text_by_file(parts: Iterable[FileRange | Excerpt], context: ReadContext) -> Iterator[Records]:
    """Yield each block of text as one record, which tells its file and the lines read for it."""
    from fastwc.inputs.records.reader import as_record

    batch, stats = context.spec.scanner.records.new_batch(), context.stats
    for part in parts:
        before = stats.lines
        for text in read_text([part], context):
            yield as_record(bytes(text), part.name, batch, stats.lines - before)
            before = stats.lines
        if stats.lines > before:  # The last line has no end.
            yield as_record(None, part.name, batch, stats.lines - before)


def _columns(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Bytes]:
    for records in _records(part, context):
        text = records.batch.lines()
        context.stats.lines += context.spec.scanner.count_lines(text)
        if len(text) <= blocks.LARGEST_TEXT:
            yield text
        else:
            yield from blocks.recut([text], context.spec.text_cuts, part.name)


def _records(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Records]:
    from fastwc.inputs.records import reader

    return reader.read(part, context)
