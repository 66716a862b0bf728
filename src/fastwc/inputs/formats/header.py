"""The delimiter and the header of a CSV file, from its first rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Literal, NamedTuple

from fastwc.errors import InputError, UsageError
from fastwc.inputs.formats.csv import CsvGrammar
from fastwc.inputs.formats.grammar import HEAD_BYTES, Layout
from fastwc.inputs.formats.quotes import Dialect
from fastwc.inputs.formats.quoting import settle
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import decode, encode

_ROWS = 20
_DELIMITERS = (b",", b";", b"\t", b"|")
_EXCEL_HINT = re.compile(rb'(?i)"?sep=([^"\r\n])"?(?=[\r\n])')


class _Row(NamedTuple):
    cells: tuple[str, ...]
    end: int
    delimiter: bytes

    def as_header(self) -> Layout:
        return Layout("csv", self.cells, True, Dialect(self.delimiter, len(self.cells)), self.end)


def looks_like_csv(head: bytes, names: Sequence[Selector], delimiter: str) -> bool:
    """Whether a text with no telling suffix is CSV whose header has one of the named columns."""
    named = [selector for selector in names if selector.name is not None]
    try:
        columns = layout_of("", head, named, delimiter, True, False).columns
    except (InputError, UsageError):
        return False
    return any(known_spelling(selector, columns) for selector in named)


def layout_of(
    name: str,
    head: bytes,
    selectors: Sequence[Selector],
    delimiter: str,
    has_header: bool | None,
    prefers_tabs: bool,
    quoted: bool | None = None,
) -> Layout:
    layout = _layout(name, head, selectors, delimiter, has_header, prefers_tabs)
    quoting: Literal["none", "doubled"] = "none" if quoted is False else "doubled"
    dialect = layout.dialect._replace(quoting=quoting, is_declared=bool(quoted))
    is_cut_short = len(head) == HEAD_BYTES
    text = head[: head.rfind(b"\n") + 1] if is_cut_short else head + b"\n"
    return layout._replace(dialect=settle(text, dialect, is_cut_short))


def _layout(
    name: str,
    head: bytes,
    selectors: Sequence[Selector],
    delimiter: str,
    has_header: bool | None,
    prefers_tabs: bool,
) -> Layout:
    if len(delimiter) > 1 or delimiter == '"':
        raise UsageError(f"the delimiter of CSV is one character, and no quote: not {delimiter!r}")
    hint = _EXCEL_HINT.match(head)
    if delimiter or hint:
        delimiters = [hint[1] if hint and not delimiter else encode(delimiter)]
    else:
        delimiters = sorted(_DELIMITERS, key=lambda other: prefers_tabs and other != b"\t")
    start = hint.end() if hint else 0
    text = head if len(head) == HEAD_BYTES else head + b"\n"
    readings = {candidate: _rows(text, start, candidate) for candidate in delimiters}

    if named := [s for s in selectors if s.name is not None and not s.fields]:
        if has_header is False:
            raise UsageError(f"--no-header conflicts with the column name '{named[0].text}'")
        header = _header_with(named, list(readings.values()))
    elif has_header is None:
        raise UsageError(f"{name}: is CSV and no column is named, so give --header or --no-header")
    else:
        rows = {candidate: list(found) for candidate, found in readings.items()}
        chosen = _likeliest(name, rows)
        if not has_header:
            return Layout(
                "csv",
                (),
                False,
                Dialect(chosen, max((len(row.cells) for row in rows[chosen]), default=0)),
                start,
            )
        header = next(iter(rows[chosen]), None)
    if header and text.count(b'"', start, header.end) % 2 == 0:
        return header.as_header()
    if head[start:].strip(b" \r\n" + b"".join(delimiters)):
        raise InputError(
            f"{name}: has no valid header in its first {_ROWS} rows and {HEAD_BYTES >> 20} MiB; "
            "a quote may not be closed, or it has too many columns"
        )
    return Layout("csv", (), False, Dialect(delimiters[0]), start)


def _rows(text: bytes, start: int, delimiter: bytes) -> Iterator[_Row]:
    """Yield the first rows that are whole, valid and not empty."""

    def all_rows() -> Iterator[_Row]:
        grammar = CsvGrammar(Dialect(delimiter, is_declared=True))
        for first, end in grammar.spans(text):
            with suppress(InvalidRecord):
                cells = grammar.cells(text[first:end]) if start <= first and end < len(text) else []
                if any(cell.strip(b" ") for cell in cells):
                    yield _Row(tuple(map(decode, cells)), end, delimiter)

    return islice(all_rows(), _ROWS)


def _header_with(named: Sequence[Selector], readings: list[Iterator[_Row]]) -> _Row | None:
    """Return the first row that has every name, or else the widest of those that have most."""

    def merit(row: _Row) -> tuple[int, int]:
        return sum(bool(known_spelling(s, row.cells)) for s in named), len(row.cells)

    best: list[_Row] = []
    for same_row in zip_longest(*readings):
        best.append(max(filter(None, same_row), key=merit))
        if merit(best[-1])[0] == len(named):
            return best[-1]
    return max(best, key=merit, default=None)


def _likeliest(name: str, readings: dict[bytes, list[_Row]]) -> bytes:
    """With no name to look for: the delimiter that splits most rows, or all into equally many."""
    widths = {mark: [len(row.cells) for row in rows] for mark, rows in readings.items()}
    splitting = [mark for mark, cells in widths.items() if 2 * cells.count(1) < len(cells)]
    even = [mark for mark in splitting if len(set(widths[mark])) == 1]
    default, candidates = next(iter(readings)), even or splitting
    if not candidates or (default == b"\t" and default in candidates):
        return default
    if len(candidates) > 1:
        choices = " or ".join(repr(decode(mark)) for mark in candidates)
        raise InputError(f"{name}: its cells may be separated by {choices}; give --delimiter")
    return candidates[0]
