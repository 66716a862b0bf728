"""The reader of CSV and TSV: a row may have several lines, and a selector picks its cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import suffix_of
from fastwc.inputs.records.binding import Binding, known_spelling
from fastwc.inputs.records.csv import header
from fastwc.inputs.records.csv.grammar import CsvGrammar
from fastwc.inputs.records.csv.row_ends import RowCuts
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.layouts import Layout, Reader
from fastwc.inputs.storage.files import File
from fastwc.tokens.selectors import Ranges, Selector, Slice
from fastwc.tokens.text import Bytes, decode, encode

_QUOTING = {"doubled": "", "backslash": ', \\" for a quote', "none": ", no quoting"}
_NO_MARKS = bytes(set(range(256)) - set(b'"\r\n'))


class CsvReader(Reader):
    has_text_column = True

    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        return header.looks_like_csv(head, spec.all_selectors, spec.selection.delimiter)

    def fixed_layout(self, name: str, spec: ReadSpec) -> None:
        return None

    def layout(self, name: str, head: bytes, spec: ReadSpec) -> Layout:
        selection = spec.selection
        has_header = selection.header is not False if spec.reads_all_columns else selection.header
        choices = spec.selection.delimiter, has_header, suffix_of(name) == "tsv", selection.quoted
        layout = header.layout_of(name, head, spec.all_selectors, *choices)
        if not selection.strip_ansi or "\x1b" not in "".join(layout.columns):
            return layout
        names = map(spec.scanner.cleaning.strip_lines, map(encode, layout.columns))
        return layout._replace(columns=tuple(map(decode, names)))

    def describe(self, layout: Layout) -> str:
        dialect, first = layout.dialect, "under a header" if layout.columns else "and no header"
        cells = f"{decode(dialect.delimiter)!r} between cells{_QUOTING[dialect.quoting]}"
        cells += r", escapes such as \t" * dialect.has_escapes
        return f"CSV, with {cells}, {first}"

    def regroup(self, layout: Layout, lines: Iterator[Bytes], spec: ReadSpec) -> Iterator[Bytes]:
        return _cuts(layout, spec).whole_rows(lines)

    def check_lines(self, name: str, layout: Layout, block: Bytes) -> None:
        marks = bytes(block).translate(None, _NO_MARKS).replace(b'""', b"")
        if layout.dialect.quoting != "none" and b'"' in marks:
            raise UsageError(
                f"{name}: has a line that ends inside quotes, so `--grep` and `--exclude-lines` "
                "cannot pick its rows; use `--where` 'COLUMN ~ RE', or `--records text`"
            )

    def edge(self, layout: Layout, file: File, position: int, spec: ReadSpec) -> int:
        return _cuts(layout, spec).edge(file.read, position, file.source.size)

    def bind(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Grammar, Binding[Any]]:
        spec.refuse_whole_lines(name, layout.row)
        cells = Binding([_cells(name, selector, layout) for selector in spec.all_selectors])
        names, joint = [*map(encode, layout.columns)], encode(spec.selection.delimiter or " ")
        return CsvGrammar(layout.dialect, names, cells.keys, joint), cells

    def columns_in(self, name: str, layout: Layout, head: bytes, spec: ReadSpec) -> list[Selector]:
        """A column whose name is empty, or is not its alone, goes by its number."""
        names = layout.columns or [""] * layout.dialect.width
        uses = Counter(names)
        return [
            Selector(text, text) if text and uses[text] == 1 else Selector(str(n), None, ((n, n),))
            for n, text in enumerate(names, 1)
        ]

    def all_columns(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Selector, ...]:
        if spec.selection.header is False:
            raise UsageError(f"{name}: has no header, so give the numbers of its cells in columns=")
        return super().all_columns(name, layout, spec)


def _cuts(layout: Layout, spec: ReadSpec) -> RowCuts:
    return RowCuts(layout.dialect, spec.scanner.records.has_odd_run)


def _cells(name: str, selector: Selector, layout: Layout) -> list[tuple[Ranges, Slice | None]]:
    for column, characters in known_spelling(selector, layout.columns):
        if layout.columns.count(column) > 1:
            raise InputError(f"{name}: several columns are called '{column}'; give one's number")
        number = layout.columns.index(column) + 1
        return [(((number, number),), characters)]
    return [(selector.fields, selector.characters)] if selector.fields else []
