"""A part of a chunk as blocks of the text that a person sees, before any format is parsed."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from fastwc.errors import InputError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.formats import TEXT
from fastwc.inputs.read import binary, blocks
from fastwc.inputs.read.chunks import Excerpt, FileRange, is_stream
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import Intake
from fastwc.inputs.storage.files import File, LocalFile
from fastwc.inputs.storage.locations import open_file
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.inputs.records.layouts import Layout

_SMALLEST_MAP = 1 << 20  # Below this, reading is cheaper than mapping.


def blocks_of(
    part: FileRange | Excerpt, context: ReadContext, layout: Layout | None = None, preamble: int = 0
) -> Iterator[Bytes]:
    """Without a layout the text is plain, and its lines are counted here."""
    clean = partial(cleaned, part, context=context, layout=layout, preamble=preamble)
    if isinstance(part, Excerpt):
        yield from clean(_of_excerpt(part, context), starts_line=part.place.starts_line)
    elif is_stream(part.source, context.spec.selection):
        pieces = pieces_of(part.source, context)
        yield from clean(blocks.from_pieces(pieces, context.spec.cuts, part.name))
    else:
        with open_file(part.source) as file:
            text, starts_line = _of_range(part, file, context)
            yield from clean(text, starts_line=starts_line)


def pieces_of(source: Source, context: ReadContext) -> Iterator[bytes]:
    """Yield all of a source's text, cut anywhere."""
    stream, reported = Stream(source, context.spec.selection), 0
    stream.inflation.admit_window = context.spec.admit_window
    for piece in stream:
        yield piece
        context.advance(stream.stored - reported)
        reported = stream.stored
    context.take(source.name, stream.intake)


def cleaned(
    part: FileRange | Excerpt,
    text: Iterable[Bytes],
    context: ReadContext,
    layout: Layout | None = None,
    preamble: int = 0,
    starts_line: bool = True,
) -> Iterator[Bytes]:
    """Remove padding and escape sequences, and refuse stray bytes if a step needs characters.

    The first `preamble` bytes stay as they are, since the reader of records skips so many.
    """
    spec, selection, lines = context.spec, context.spec.selection, 0
    scanner = spec.scanner
    strips = selection.strip_ansi and (layout is None or layout.has_lines)
    may_be_padded = not selection.is_verbatim or (layout is not None and layout.has_lines)
    for block in text:
        context.admit(part.name, len(block), layout.reader.list_bytes(block, spec) if layout else 0)
        found, kept = scanner.survey(block), block
        if found.may_have_padding and may_be_padded and not selection.keeps_bytes:
            rest = scanner.cleaning.drop_padding(block[preamble:], starts_line)
            kept = bytes(block[:preamble]) + rest
        if found.has_escapes and strips:
            kept = scanner.cleaning.strip_lines(kept)
        if spec.needs_characters and not found.is_ascii and not scanner.is_utf8(kept):
            if not spec.checks_values:
                raise _stray_bytes(part, spec, lines, kept)
            context.has_stray_bytes = True
        if block:
            starts_line, preamble = block[-1] in b"\r\n", max(preamble - len(block), 0)
        lines += found.lines
        if layout is None:
            context.stats.lines += found.lines
        context.block_lines = (id(block) if kept is block else 0), found.lines
        yield kept
        context.block_lines = 0, 0
    if part.is_last and not starts_line and not spec.cuts.ends_lines:
        context.stats.lines += 1
    if part.is_first and part.name not in context.stats.not_text:
        files = part.joined.files if isinstance(part, Excerpt) and part.joined else 1
        reading = layout.reader.describe(layout) if layout else TEXT.title
        context.stats.saw_reading(reading + context.coding, part.name, files)


def is_left_out(file: File, context: ReadContext, head: bytes = b"") -> bool:
    """Every task that shares a file reads its start, and all come to the same answer."""
    head = head or file.head(binary.NUL_REACH)
    if found := binary.is_left_out(file.source, head, context.spec.selection):
        context.leave_out(file.source.name)
    return found


def lines_before(part: FileRange | Excerpt, spec: ReadSpec) -> int:
    """Count the lines that precede a part. It reads them, so it is only for error messages."""
    if isinstance(part, Excerpt):
        return part.place.lines_before
    if part.start == 0:
        return 0
    with open_file(part.source) as file:
        pieces = file.pieces(0, spec.cuts.edge(file.read, part.start, part.source.size))
        text = blocks.from_pieces(pieces, spec.cuts, part.name, final=False)
        return sum(map(spec.scanner.count_lines, text))


def _stray_bytes(part: FileRange | Excerpt, spec: ReadSpec, lines: int, block: Bytes) -> InputError:
    try:
        str(block, "utf-8")
    except UnicodeDecodeError as error:
        lines += spec.scanner.count_lines(block[: error.start])
    name, line = part.name, lines_before(part, spec) + lines + 1
    if isinstance(part, Excerpt) and part.joined:
        name, line = part.joined.locate(line)
    return InputError(f"{name}: line {line}: {spec.why_not_stray_bytes()}")


def _of_excerpt(excerpt: Excerpt, context: ReadContext) -> Iterator[Bytes]:
    context.take(excerpt.name, excerpt.intake)
    for block in excerpt.blocks:
        yield block
        context.advance(excerpt.intake.stored // len(excerpt.blocks))


def _of_range(part: FileRange, file: File, context: ReadContext) -> tuple[Iterator[Bytes], bool]:
    """Return the blocks, and whether the first of them starts a line."""
    source, cuts, size = part.source, context.spec.cuts, part.source.size
    is_whole = part.start == 0 and part.end == size <= blocks.BLOCK
    head = file.head(size if is_whole else binary.NUL_REACH)
    if is_left_out(file, context, head):
        return iter(()), True
    context.take(source.name, Intake(inflated=part.end - part.start))
    if is_whole:
        return _advancing([blocks.whole(head, cuts)], context), True
    file.check()
    start, end = cuts.edge(file.read, part.start, size), cuts.edge(file.read, part.end, size)
    starts_line = start == 0 or file.read(start - 1, start) in b"\r\n"
    if start == 0 and cuts.ends_lines and head[:end].startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    text: Iterable[Bytes]
    if context.may_map and isinstance(file, LocalFile) and end - start >= _SMALLEST_MAP:
        block = blocks.RECORD_BLOCK if context.spec.reads_batches else blocks.BLOCK
        text = blocks.from_map(file, start, end, cuts, block)
    else:
        text = blocks.from_pieces(file.pieces(start, end), cuts, source.name, start, end == size)
    return _advancing(text, context), starts_line


def _advancing(text: Iterable[Bytes], context: ReadContext) -> Iterator[Bytes]:
    for block in text:
        yield block
        context.advance(len(block))
