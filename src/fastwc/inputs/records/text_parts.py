"""A part of a text file as records: its blocks are cut between records, and parsed."""

from __future__ import annotations

import codecs
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from fastwc.errors import InputError
from fastwc.inputs.context import ReadContext
from fastwc.inputs.read import raw
from fastwc.inputs.read.chunks import Excerpt, FileRange, is_stream
from fastwc.inputs.records import detection
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.records.layouts import BlockParser, Layout
from fastwc.inputs.records.parts import Filling
from fastwc.inputs.records.rejections import RecordTooLong, Rejections
from fastwc.inputs.storage.locations import open_file
from fastwc.tokens.text import Bytes, decode


class TextPart:
    """The first `preamble` bytes of its blocks are a title and a header, and no records."""

    may_end_in_total = True

    def __init__(
        self,
        part: FileRange | Excerpt,
        context: ReadContext,
        layout: Layout,
        blocks: Iterable[Bytes],
        preamble: int,
    ) -> None:
        spec = context.spec
        if spec.reads_all_columns:
            spec = spec._replace(selectors=layout.reader.all_columns(part.name, layout, spec))
        make_parser = partial(BlockParser, part.name, layout, spec)
        self._parser = context.reused(layout._replace(steps=()), make_parser)
        make_filters = partial(spec.scanner.line_filters, spec.selection.record_tests)
        self._line_filters = context.reused("record tests", make_filters)
        self.spec, self.choices = spec, self._parser.binding.choices
        selection = self.spec.selection
        # Where all columns are read, the layout has only the steps of the conditions.
        added = len(self.spec.selectors) - len(context.spec.selectors) if layout.steps else 0
        self.steps = ((),) * added + layout.steps
        self._layout, self._blocks, self._preamble = layout, blocks, preamble
        self._name, self._context, self._stats = part.name, context, context.stats.records

        self.columns, self.declared = list(layout.columns), None
        if layout.has_all_columns:
            self.declared = {number for number, places in enumerate(self.choices) if places}
        is_unwanted = layout.has_all_columns and not any(self.choices[: len(self.spec.selectors)])
        folders = folder_columns(part.name)
        if is_unwanted and not any(known_spelling(each, folders) for each in self.spec.selectors):
            # The header has nothing that is wanted, and may be none at all: no row is parsed.
            self._preamble = sys.maxsize
        before = partial(raw.lines_before, part, self.spec)
        locate = part.joined.locate if isinstance(part, Excerpt) and part.joined else None
        self.rejections = Rejections(part.name, "line", selection.skip_invalid, before, locate)

    def fill(self, batch: Batch) -> Iterator[Filling]:
        count_lines, lines_before, preamble = self.spec.scanner.count_lines, 0, self._preamble
        for block in self._blocks:
            kept = block[preamble:] if preamble else block
            preamble = max(preamble - len(block), 0)
            if self._line_filters:
                self._layout.reader.check_lines(self._name, self._layout, kept)
            for keep_lines in self._line_filters:
                kept = keep_lines(kept)
            line_of = partial(self._line_of, block, kept, lines_before)
            self.rejections.begin_batch(
                line_of, partial(self._lines_at, kept), partial(self._text_at, kept)
            )
            try:
                unmatched = self._parser.parse(kept, batch, partial(self._on_fault, kept))
            except InputError:
                yield Filling(0)  # A later step may find that an earlier record is invalid.
                raise
            self._stats.unmatched += unmatched
            # A later record may have the very name for which the head had only another spelling.
            for column, (exact, taken) in self._parser.binding.rivals.items():
                if batch.has(column):
                    raise InputError(
                        f"{self._name}: has both '{taken}' and, further on, '{exact}'; "
                        f"name the first as {taken}, or the second as .{exact}"
                    )
            cleaned, lines = self._context.block_lines
            lines = lines if cleaned == id(block) else count_lines(block)
            yield Filling(lines)
            lines_before += lines
        self.rejections.end_batches()

    def column_names(self) -> list[str]:
        layout, reader = self._layout, self._layout.reader
        if layout.has_all_columns:
            return [s.name for s in reader.columns_in(self._name, layout, b"", self.spec) if s.name]
        prefix = reader.prefix_of_names(layout)
        return [prefix + decode(key) for key in self._parser.grammar.other_keys or ()]

    def dicts(self, batch: Batch) -> Iterable[dict[str, Any]]:
        return self._layout.reader.dicts(batch, self.spec)

    def _on_fault(self, block: Bytes, error: Exception, start: int, end: int) -> None:
        if isinstance(error, RecordTooLong):
            raise self.rejections.error(start, str(error)) from error
        self.rejections.reject(start, str(error), self._count_lines(block[start:end]))

    def _count_lines(self, record: Bytes) -> int:
        """A record in the midst of a JSON document's line has no line of its own."""
        text = bytes(record)
        has_lines = self._layout.row.division != "none" or b"\n" in text
        return len(text.strip().splitlines()) if has_lines else 0

    def _lines_at(self, block: Bytes, position: int) -> int:
        """Count the lines of the valid record at a position."""
        return self._count_lines(self._text_at(block, position))

    def _text_at(self, block: Bytes, position: int) -> bytes:
        rest = memoryview(block)[position:]
        start, end = next(self._parser.grammar.spans(rest))
        return bytes(rest[start:end]).strip(b"\r\n")

    def _line_of(self, block: Bytes, kept: Bytes, lines_before: int, position: int) -> int:
        """Number the line of the record at a position in `kept`, which is some of the block."""
        if self._line_filters:
            # Equal lines fare alike, so each of them has been kept.
            line = bytes(kept[position:]).splitlines()[0]
            equal = [n for n, each in enumerate(bytes(block).splitlines(), 1) if each == line]
            return lines_before + equal[bytes(kept[:position]).splitlines().count(line)]
        start = len(block) - len(kept) + self._parser.grammar.first_byte(kept, position)
        return lines_before + self.spec.scanner.count_lines(block[:start]) + 1


def open_part(part: FileRange | Excerpt, context: ReadContext) -> TextPart | None:
    """Return None if there is nothing for this part to read."""
    if isinstance(part, Excerpt):
        assert part.layout
        layout, preamble = part.layout, max(part.layout.preamble - part.place.offset, 0)
        blocks = raw.blocks_of(part, context, layout, preamble)
    elif is_stream(part.source, context.spec.selection) or _is_small_file(part):
        layout, blocks = _open_whole(part, context)
        preamble = layout.preamble
    else:
        return _open_range(part, context)
    if not _has_records(part, layout, context):
        return None
    return TextPart(part, context, layout, blocks, preamble)


def _is_small_file(part: FileRange) -> bool:
    return part.start == 0 and part.end == part.source.size <= HEAD_BYTES


def _open_whole(part: FileRange, context: ReadContext) -> tuple[Layout, Iterator[Bytes]]:
    pieces = raw.pieces_of(part.source, context)
    layout, blocks = detection.cut_stream(part.source, pieces, context.spec)
    return layout, raw.cleaned(part, blocks, context, layout, layout.preamble)


def _open_range(part: FileRange, context: ReadContext) -> TextPart | None:
    """Every task reads the file's head for itself, and all come to the same layout."""
    source, spec = part.source, context.spec
    with open_file(source) as file:
        if raw.is_left_out(file, context):
            return None
        if not _has_records(part, layout := detection.of_file(file, spec), context):
            return None
        edges = (layout.reader.edge(layout, file, at, spec) for at in (part.start, part.end))
        part = FileRange(source, *edges)
        has_mark = file.read(0, min(len(codecs.BOM_UTF8), source.size)) == codecs.BOM_UTF8
    if layout.row.division == "none":  # Only a scan from its start tells where its records do.
        return None if part.start else TextPart(part, context, *_open_whole(part, context), 0)
    offset = part.start - (len(codecs.BOM_UTF8) if part.start and has_mark else 0)
    preamble = max(layout.preamble - offset, 0)
    blocks = layout.reader.regroup(layout, raw.blocks_of(part, context, layout, preamble), spec)
    return TextPart(part, context, layout, blocks, preamble)


def _has_records(part: FileRange | Excerpt, layout: Layout, context: ReadContext) -> bool:
    if not layout.format and part.is_first:
        context.stats.records.left_out.append(part.name)
    return bool(layout.format)
