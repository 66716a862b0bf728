"""CSV and TSV, by RFC 4180. A backslash is plain, and so is a quote that does not start a cell."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.formats.grammar import Grammar
from fastwc.inputs.formats.quotes import LONGEST_ROW, Dialect, syntax_of
from fastwc.inputs.records.rejections import InvalidRecord, RecordTooLong
from fastwc.inputs.records.values import Row
from fastwc.tokens import fields
from fastwc.tokens.selectors import Ranges
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc._ext.cut.scan import Kernel
    from fastwc._ext.formats.parser import Parser

MOST_CELLS = 1 << 16

_ROW_START = re.compile(rb"[^\r\n]")
_LIMIT = f"the limit of {LONGEST_ROW >> 20} MiB"
_UNCLOSED = "a quote is not closed"
_LOST = (
    f"{_UNCLOSED} at its cell's end, or not within {_LIMIT} for a row, "
    "and the next row cannot be found"
)


class CsvGrammar(Grammar):
    """Each column is some cells of the row, with `joint` between them."""

    def __init__(
        self,
        dialect: Dialect,
        header: Sequence[bytes] = (),
        columns: Sequence[Ranges] = (),
        joint: bytes = b" ",
    ) -> None:
        self._delimiter, self._header = dialect.delimiter, list(header)
        self._columns, self._joint = columns, joint
        self._syntax = syntax = syntax_of(dialect)
        self._cell = re.compile(
            rb'(%s"%s"?)?(%s)' % (syntax.spaces, syntax.inside, syntax.plain)
        ).match

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        end = 0
        while first := _ROW_START.search(block, end):
            end = self._syntax.row_end(block, first.start())
            yield first.start(), end

    def rows(self, text: bytes) -> list[Row]:
        cells = self.cells(text)
        repeats_header = cells == self._header and len(cells) > 1  # One cell may be a value.
        if repeats_header or not any(cell.strip(b" ") for cell in cells):
            return []
        if self._header and len(cells) > len(self._header):
            raise InvalidRecord(
                f"the row has {len(cells)} cells, but the header has {len(self._header)}"
            )
        picked = [fields.pick(cells, ranges) for ranges in self._columns]
        return [[None if some is None else self._joint.join(some) for some in picked]]

    def cells(self, row: bytes) -> list[bytes]:
        if len(row) > LONGEST_ROW:
            raise RecordTooLong(_LOST if b'"' in row else f"the row is longer than {_LIMIT}")
        row = row.removeprefix(codecs.BOM_UTF8)
        cells = self._unquoted(row) if b'"' in row else row.split(self._delimiter, MOST_CELLS)
        if len(cells) > MOST_CELLS:
            raise InvalidRecord(f"the row has more than the limit of {MOST_CELLS:,} cells")
        return cells

    def native_parser(self, kernel: Kernel) -> Parser:
        from fastwc._ext.formats.csv import CsvParser

        limits = len(self._header) or MOST_CELLS, LONGEST_ROW
        texts = self._delimiter, self._joint, self._header
        return CsvParser(kernel, self._columns, *texts, *limits, self._syntax.row_end)

    def _unquoted(self, row: bytes) -> list[bytes]:
        """Text after a closing quote is kept, unless the quotes hold a line end."""
        cells: list[bytes] = []
        at = 0
        while at <= len(row) and len(cells) <= MOST_CELLS and (cell := self._cell(row, at)):
            quoted, after = cell.groups(b"")
            inside = quoted.lstrip(b" ")[1:-1]
            is_open = quoted.count(b'"') % 2
            if (is_open or after.strip(b" ")) and (b"\n" in quoted or b"\r" in quoted):
                raise RecordTooLong(_LOST)
            if is_open:
                raise InvalidRecord(_UNCLOSED)
            cells.append(inside.replace(b'""', b'"') + after)
            at = cell.end() + len(self._delimiter)
        return cells
