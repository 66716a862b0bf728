"""CSV and TSV, by RFC 4180. A backslash is plain, and so is a quote that does not start a cell."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.formats.grammar import Grammar
from fastwc.inputs.formats.quotes import IN_QUOTES, LONGEST_ROW, Dialect, Syntax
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
_UNCLOSED = "a quote is not closed"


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
        syntax = Syntax(dialect.delimiter)
        self._row = re.compile(syntax.row).match
        self._cell = re.compile(rb'(%s"%s"?)?(%s)' % (syntax.spaces, IN_QUOTES, syntax.plain)).match

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        end = 0
        while first := _ROW_START.search(block, end):
            row = self._row(block, first.start())
            end = row.end() if row else len(block)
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
            raise RecordTooLong(
                f"the row is longer than the limit of {LONGEST_ROW >> 20} MiB, or {_UNCLOSED}"
            )
        row = row.removeprefix(codecs.BOM_UTF8)
        cells = self._unquoted(row) if b'"' in row else row.split(self._delimiter, MOST_CELLS)
        if len(cells) > MOST_CELLS:
            raise InvalidRecord(f"the row has more than the limit of {MOST_CELLS:,} cells")
        return cells

    def native_parser(self, kernel: Kernel) -> Parser:
        from fastwc._ext.formats.csv import CsvParser

        limits = len(self._header) or MOST_CELLS, LONGEST_ROW
        return CsvParser(kernel, self._columns, self._delimiter, self._joint, self._header, *limits)

    def _unquoted(self, row: bytes) -> list[bytes]:
        """Text after a closing quote is kept, unless the quotes hold a line end.

        There it is more likely that one quote was never closed, and another row's has ended it.
        """
        cells: list[bytes] = []
        at = 0
        while at <= len(row) and len(cells) <= MOST_CELLS and (cell := self._cell(row, at)):
            quoted, after = cell.groups(b"")
            inside = quoted.lstrip(b" ")[1:-1]
            if quoted.count(b'"') % 2 or (after and (b"\n" in inside or b"\r" in inside)):
                raise InvalidRecord(_UNCLOSED)
            cells.append(inside.replace(b'""', b'"') + after)
            at = cell.end() + len(self._delimiter)
        return cells
