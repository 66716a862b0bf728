"""A chunk to blocks of selected text: the first step of every map task."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fastwc.inputs import blocks, encodings
from fastwc.inputs.chunks import Fed, Range, is_stream
from fastwc.inputs.files import File, LocalFile, open_file
from fastwc.inputs.selection import Selection, line_filters
from fastwc.inputs.sources import Source
from fastwc.inputs.streams import Stream
from fastwc.inputs.tally import Tally
from fastwc.tokens.cuts import Cuts, cuts_for
from fastwc.tokens.text import Bytes, count_lines

_SMALLEST_MAP = 1 << 20  # Below this, reading is cheaper than mapping.


class Reading(NamedTuple):
    """How to read: the same for every task of a job."""

    selection: Selection
    needs_lines: bool  # whether what follows the reader needs whole lines
    kernel: str

    @property
    def text_cuts(self) -> Cuts:
        """Where the selected text may be cut."""
        return cuts_for(self.needs_lines or self.selection.filters_lines)

    @property
    def cuts(self) -> Cuts:
        """Where the input may be cut."""
        return self.text_cuts if self.selection.column is None else cuts_for(True)


class Reader:
    """Reads chunks, and keeps a tally of what it met.

    `may_map` is for processes that can afford to die of a truncated file. `advance` is called
    with the stored bytes read.
    """

    def __init__(
        self,
        reading: Reading,
        may_map: bool = False,
        advance: Callable[[int], None] = lambda _: None,
        counts_lines: bool = True,
    ) -> None:
        self.tally = Tally()
        self._selection, self._kernel = reading.selection, reading.kernel
        self._cuts, self._text_cuts = reading.cuts, reading.text_cuts
        self._may_map, self._advance, self._counts_lines = may_map, advance, counts_lines
        self._filters = line_filters(self._selection, self._kernel)
        self._count_lines: Callable[[Bytes], int] = count_lines
        if self._kernel != "python":
            from fastwc._native.scan import Kernel

            self._count_lines = Kernel(self._kernel).count_lines

    def blocks(self, chunk: Iterable[Range | Fed]) -> Iterator[Bytes]:
        for part in chunk:
            for block in self._text_of(part):
                kept = block
                for keep_lines in self._filters:
                    kept = keep_lines(kept)
                yield kept
                if self._counts_lines:  # Last, when the block is in the cache.
                    self.tally.lines += self._count_lines(block)

    def _text_of(self, part: Range | Fed) -> Iterator[Bytes]:
        if isinstance(part, Fed):
            self.tally.bytes += part.inflated
            text = self._paced(part.blocks, part.stored)
            return self._select(text, part.name, part.offset == 0, lambda: part.lines_before)
        source = part.source
        if source.kind == "parquet":
            return self._parquet(part)
        text = self._stream(source) if is_stream(source, self._selection) else self._range(part)
        return self._select(text, source.name, part.start == 0, lambda: self._lines_before(part))

    def _paced(self, text: list[bytes], stored: int) -> Iterator[Bytes]:
        for block in text:
            yield block
            self._advance(stored // len(text))

    def _range(self, part: Range) -> Iterator[Bytes]:
        source = part.source
        self.tally.bytes += part.end - part.start
        with open_file(source) as file:
            if part.start == 0 and part.end == source.size <= blocks.BLOCK:
                yield blocks.whole(file.read(0, source.size).removeprefix(codecs.BOM_UTF8))
                self._advance(source.size)
                return
            file.check()
            start, end = self._edge(file, part.start), self._edge(file, part.end)
            if start == 0 and file.read(0, min(3, end)) == codecs.BOM_UTF8:
                start = 3
            text: Iterable[Bytes]
            if self._may_map and isinstance(file, LocalFile) and end - start >= _SMALLEST_MAP:
                text = blocks.from_map(file, start, end, self._cuts)
            else:
                pieces = file.pieces(start, end)
                text = blocks.from_pieces(
                    pieces, self._cuts, source.name, start, end == source.size
                )
            for block in text:
                yield block
                self._advance(len(block))

    def _edge(self, file: File, position: int) -> int:
        return self._cuts.edge(file.read, position, file.source.size)

    def _stream(self, source: Source) -> Iterator[Bytes]:
        stream, reported = Stream(source, self._selection.encoding), 0
        for block in blocks.from_pieces(stream, self._cuts, source.name):
            yield block
            self._advance(stream.stored - reported)
            reported = stream.stored
        self.tally.bytes += stream.inflated

    def _parquet(self, part: Range) -> Iterator[Bytes]:
        from fastwc.inputs.tables import ParquetColumn

        source = part.source
        self.tally.bytes += part.end - part.start
        with open_file(source) as file:
            file.check()
            column = ParquetColumn(file, str(self._selection.column), self._may_map)
            pieces = column.pieces((part.start / source.size, part.end / source.size), self._kernel)
            for block in blocks.from_pieces(pieces, self._text_cuts, source.name):
                yield block
                self._advance(len(block) // 8)  # An estimate, on the low side.
            self.tally.saw_records(source.name, column.keys, column.found)

    def _select(
        self, text: Iterator[Bytes], name: str, is_head: bool, lines_before: Callable[[], int]
    ) -> Iterator[Bytes]:
        """Pick the column, if there is one, and look at a source's head for another encoding."""
        records: Any = None
        if self._selection.column is not None:
            from fastwc.inputs.records import JsonLines

            records = JsonLines(self._selection.column, self._kernel, name, lines_before)
        for block in text:
            if is_head and self._selection.encoding is None:
                self.tally.warn(encodings.doubt(name, block))
            is_head = False
            yield records.pick(block, self._count_lines(block)) if records else block
        if records and records.keys is not None:
            self.tally.saw_records(name, records.keys, records.found)

    def _lines_before(self, part: Range) -> int:
        """Read all that precedes a range. Only an error message needs this."""
        with open_file(part.source) as file:
            pieces = file.pieces(0, self._edge(file, part.start))
            text = blocks.from_pieces(pieces, self._cuts, part.source.name, final=False)
            return sum(map(self._count_lines, text))
