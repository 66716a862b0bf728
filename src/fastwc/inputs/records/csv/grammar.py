"""The rows and cells of CSV and TSV. A quote that does not start a cell is plain text."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.records.csv.row_ends import LONGEST_ROW, Dialect, syntax_of
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.rejections import InvalidRecord, RecordTooLong
from fastwc.inputs.records.values.types import Row
from fastwc.tokens import fields
from fastwc.tokens.selectors import Ranges
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel
    from _fastwc.formats.parser import Parser

MOST_CELLS = 1 << 16
FENCE = re.compile(rb"```[a-z]*")  # Markdown puts one above and below a table.

_ROW_START = re.compile(rb"[^\r\n]")
_ESCAPE = re.compile(rb'""|\\["\\]')
_LETTERS, _MEANINGS = b"\\'0bfnrtv", b"\\'\0\b\f\n\r\t\v"  # of the escapes of databases
_UNESCAPED = {b"\\%c" % a: b"%c" % b for a, b in zip(_LETTERS, _MEANINGS, strict=True)}
_LIMIT = f"the limit of {LONGEST_ROW >> 20} MiB"
_UNLESS_PLAIN = "if no cell is quoted, give `--no-quoted`"
_IF_ONE_COLUMN = "; if each line is one cell, give a `--delimiter` that none has"
_UNCLOSED = f"a quote is not closed; {_UNLESS_PLAIN}"
_TEXT_AFTER = f"text follows a closing quote; `--quoted` keeps it, or {_UNLESS_PLAIN}"
_LOST = (
    f"a quote is not closed at its cell's end, or not within {_LIMIT} for a row, "
    f"and the next row cannot be found; {_UNLESS_PLAIN}"
)
_LINES_OR_CELL = (
    "quotes hold lines that may each be a row; give `--quoted` if they are one cell, "
    "or `--no-quoted` if they are rows"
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
        self._dialect, self._header = dialect, list(header)
        self._columns, self._joint = columns, joint
        self._syntax = syntax_of(dialect)

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        end = 0
        while first := _ROW_START.search(block, end):
            end = self._syntax.row_end(block, first.start())
            yield first.start(), end

    def rows(self, text: bytes) -> list[Row]:
        if self._syntax.is_comment(text) and len(text) <= LONGEST_ROW:
            return []
        cells = self.cells(text)
        # A row of one cell that equals the header may be a real value.
        repeats_header = cells == self._header and len(cells) > 1
        is_fence = self._dialect.width > 1 and FENCE.fullmatch(text)
        if repeats_header or is_fence or not any(cell.strip(b" ") for cell in cells):
            return []
        if self._header and len(cells) > len(self._header):
            cure = _IF_ONE_COLUMN if len(self._header) == 1 else ""
            raise InvalidRecord(
                f"the row has {len(cells)} cells, but the header has {len(self._header)}{cure}"
            )
        picked = [fields.pick(cells, ranges) for ranges in self._columns]
        return [[None if some is None else self._text_of(some) for some in picked]]

    def _text_of(self, cells: Sequence[bytes]) -> bytes:
        text = self._joint.join(cells)
        if not self._dialect.has_escapes:
            return text
        return re.sub(rb"\\.", lambda pair: _UNESCAPED.get(pair[0], pair[0]), text)

    def cells(self, row: bytes) -> list[bytes]:
        if len(row) > LONGEST_ROW:
            raise RecordTooLong(_LOST if b'"' in row else f"the row is longer than {_LIMIT}")
        row = row.removeprefix(codecs.BOM_UTF8)
        if b'"' in row and self._dialect.quoting != "none":
            cells = self._unquoted(row)
        else:
            cells = [cell.strip(b" ") for cell in row.split(self._dialect.delimiter, MOST_CELLS)]
        if len(cells) > MOST_CELLS:
            raise InvalidRecord(f"the row has more than the limit of {MOST_CELLS:,} cells")
        return cells

    def native_parser(self, kernel: Kernel) -> Parser:
        from _fastwc.formats.csv import CsvParser

        limits = len(self._header) or MOST_CELLS, LONGEST_ROW
        texts = self._dialect, self._joint, self._header
        return CsvParser(kernel, self._columns, *texts, *limits, self._syntax.row_end)

    def _unquoted(self, row: bytes) -> list[bytes]:
        dialect, lines = self._dialect, row.splitlines()
        cells, fault = _split(row, dialect)
        if fault == _LOST:
            raise RecordTooLong(fault)
        if len(lines) > 1 and dialect.may_swallow_rows:
            widths = {line.count(dialect.delimiter) + 1 for line in lines if line}
            if widths == {dialect.width}:
                raise RecordTooLong(_LINES_OR_CELL)
        if fault and rb"\"" in row and dialect.quoting == "doubled":
            # The first quote that Spark escaped may come after the head of its file.
            escaped, other_fault = _split(row, dialect._replace(quoting="backslash"))
            if not other_fault:
                return escaped
            if other_fault != _TEXT_AFTER:
                raise RecordTooLong(_LOST)
        if fault and not (fault == _TEXT_AFTER and dialect.is_declared):
            raise InvalidRecord(fault)
        return cells


def _split(row: bytes, dialect: Dialect) -> tuple[list[bytes], str]:
    """Return a row's cells, and the worst fault of their quotes. Text after a quote is kept."""
    syntax = syntax_of(dialect)
    cell = re.compile(rb'(?:%s(%s)("?))?(%s)' % (syntax.quote, syntax.inside, syntax.plain))
    cells: list[bytes] = []
    at, fault = 0, ""
    while at <= len(row) and len(cells) <= MOST_CELLS and (match := cell.match(row, at)):
        inside, closing, after = match.groups()
        at = match.end() + len(dialect.delimiter)
        if inside is None:
            cells.append(after.strip(b" "))
            continue
        after = after.rstrip(b" ")
        if (after or not closing) and (b"\n" in inside or b"\r" in inside):
            return cells, _LOST
        if not closing:
            return cells, _UNCLOSED
        if dialect.quoting == "backslash":
            cells.append(_ESCAPE.sub(lambda pair: pair[0][1:], inside) + after)
        else:
            cells.append(inside.replace(b'""', b'"') + after)
        fault = _TEXT_AFTER if after else fault
    return cells, fault
