"""A part of a chunk as blocks of UTF-8, before any format is parsed."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator

from fastwc.inputs import blocks, doubts
from fastwc.inputs.chunks import Excerpt, FileRange, is_stream
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.files import LocalFile
from fastwc.inputs.opening import open_file
from fastwc.inputs.records.stats import OPEN_QUOTE
from fastwc.inputs.sources import Source
from fastwc.inputs.streams import Stream
from fastwc.tokens.text import Bytes

_SMALLEST_MAP = 1 << 20  # Below this, reading is cheaper than mapping.


def blocks_of(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Bytes]:
    text: Iterator[Bytes]
    if isinstance(part, Excerpt):
        text, is_head = _of_excerpt(part, context), part.offset == 0
    elif is_stream(part.source, context.spec.selection):
        pieces = pieces_of(part.source, context)
        text, is_head = blocks.from_pieces(pieces, context.spec.cuts, part.name), True
    else:
        text, is_head = _of_range(part, context), part.start == 0
    return checked(part.name, text, context, is_head)


def pieces_of(source: Source, context: ReadContext) -> Iterator[bytes]:
    """Yield all of a source's text, cut anywhere."""
    stream, reported = Stream(source, context.spec.selection.encoding), 0
    for piece in stream:
        yield piece
        context.advance(stream.stored - reported)
        reported = stream.stored
    context.stats.bytes += stream.inflated


def checked(
    name: str, text: Iterable[Bytes], context: ReadContext, is_head: bool
) -> Iterator[Bytes]:
    """Warn if a source is no plain UTF-8, or seems to be records that would be misread.

    Plain lines lose their escape sequences here, with `--strip-ansi`.
    """
    spec, stats, encoding = context.spec, context.stats, context.spec.selection.encoding
    may_be_csv = spec.quoted and spec.delimiter and not spec.reads_records
    unjudged = doubts.HEAD_BYTES if is_head else 0
    for block in text:
        context.admit(name, len(block))
        if spec.hints_at_records and unjudged == doubts.HEAD_BYTES:
            stats.hint = stats.hint or doubts.of_format(name, block)
        if unjudged > 0:  # A later block may be a few bytes, which say too little of an encoding.
            stats.doubt(name, doubts.of_head(block[:unjudged], encoding))
            if not spec.selection.strip_ansi:
                stats.doubt(name, doubts.of_colours(block[:unjudged], spec.reads_records))
            unjudged, encoding = unjudged - len(block), encoding or "utf-8"
        if spec.selection.strip_ansi and not spec.reads_records:  # `TextPart` strips records.
            block = spec.scanner.strip_ansi(block)
        if may_be_csv and spec.scanner.records.has_open_quote(block):
            stats.records.doubts.setdefault(OPEN_QUOTE, name)
            may_be_csv = False
        yield block
        # Last, when the block is in the CPU's cache.
        if spec.cuts_words and name not in stats.doubts and not spec.scanner.is_clean(block):
            stats.doubt(name, doubts.of_words(block, spec.selection.encoding))


def lines_before(part: FileRange | Excerpt, spec: ReadSpec) -> int:
    """Count the lines that precede a part. It reads them, so it is only for error messages."""
    if isinstance(part, Excerpt):
        return part.lines_before
    if part.start == 0:
        return 0
    with open_file(part.source) as file:
        pieces = file.pieces(0, spec.cuts.edge(file.read, part.start, part.source.size))
        text = blocks.from_pieces(pieces, spec.cuts, part.name, final=False)
        return sum(map(spec.scanner.count_lines, text))


def _of_excerpt(excerpt: Excerpt, context: ReadContext) -> Iterator[Bytes]:
    context.stats.bytes += excerpt.inflated
    for block in excerpt.blocks:
        yield block
        context.advance(excerpt.stored // len(excerpt.blocks))


def _of_range(part: FileRange, context: ReadContext) -> Iterator[Bytes]:
    source, cuts = part.source, context.spec.cuts
    context.stats.bytes += part.end - part.start
    with open_file(source) as file:
        if part.start == 0 and part.end == source.size <= blocks.BLOCK:
            yield blocks.whole(file.read(0, source.size).removeprefix(codecs.BOM_UTF8))
            context.advance(source.size)
            return
        file.check()
        start = cuts.edge(file.read, part.start, source.size)
        end = cuts.edge(file.read, part.end, source.size)
        if start == 0 and file.read(0, min(3, end)) == codecs.BOM_UTF8:
            start = 3
        text: Iterable[Bytes]
        if context.may_map and isinstance(file, LocalFile) and end - start >= _SMALLEST_MAP:
            text = blocks.from_map(file, start, end, cuts)
        else:
            pieces = file.pieces(start, end)
            text = blocks.from_pieces(pieces, cuts, source.name, start, end == source.size)
        for block in text:
            yield block
            context.advance(len(block))
