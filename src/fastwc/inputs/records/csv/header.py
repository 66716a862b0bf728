"""The delimiter and the header of a CSV file, from its first rows.

The file alone settles which row is its header. The names that are asked for only say that it has
one, and choose between delimiters that split it equally well.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, UsageError
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.csv import quoting
from fastwc.inputs.records.csv.grammar import FENCE, MOST_CELLS, CsvGrammar
from fastwc.inputs.records.csv.row_ends import Dialect
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.layouts import Layout
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.numbers import is_absent, is_currency, is_number, unit_of
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import decode, encode

_ROWS = 40
_DELIMITERS = (b",", b";", b"\t", b"|")
_EXCEL_HINT = re.compile(rb'(?i)"?sep=([^"\r\n])"?(?=[\r\n])')
# This takes more than `values.times` does, since a header may also stand over times that need
# `--time-format`. It takes no time that starts with a word, which is a likely name for a column.
_TIME_SHAPE = (
    r"(?:\d{1,4}[-/.](?:\d\d?|[A-Z][a-z]{2})[-/.]\d{1,4}(?:[T :]|\Z)|\d{4}-\d\d\Z|(?=\d))"
    r"(?:\d\d?:\d\d[\d:.,]*(?: ?[APap][Mm])?(?: ?(?:Z|UTC|[-+][\d:]+))?)?"
)


class _Row(NamedTuple):
    cells: tuple[str, ...]
    start: int
    end: int
    is_valid: bool
    is_prose: bool  # whether a comma and a space divide its cells, as they do words

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def has_number(self) -> bool:
        return any(map(_is_number_or_time, self.cells))


class _Table(NamedTuple):
    """The first rows under one dialect, from the one that is the header if there is any."""

    dialect: Dialect
    rows: list[_Row]
    has_title: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return self.rows[0].cells if self.rows else ()

    def names_found(self, named: Sequence[Selector]) -> int:
        return sum(bool(known_spelling(selector, self.columns)) for selector in named)


def looks_like_csv(head: bytes, names: Sequence[Selector], delimiter: str) -> bool:
    """Whether a text with no telling suffix is CSV whose header has one of the named columns."""
    named = [selector for selector in names if selector.name is not None]
    try:
        table = _choose("", head, named, delimiter, False, None)
    except (InputError, UsageError):
        return False
    even = sum(len(row.cells) == len(table.columns) for row in table.rows)
    return bool(table.names_found(named)) and 2 * even > len(table.rows)


def layout_of(
    name: str,
    head: bytes,
    selectors: Sequence[Selector],
    delimiter: str,
    has_header: bool | None,
    prefers_tabs: bool,
    quoted: bool | None = None,
) -> Layout:
    named = [s for s in selectors if s.name is not None and not s.fields]
    if named and has_header is False:
        raise UsageError(f"`--no-header` conflicts with the column name '{named[0].text}'")
    table = _choose(name, head, named, delimiter, prefers_tabs, quoted, has_header is not False)
    dialect, rows, _ = table
    start = hint.end() if (hint := _EXCEL_HINT.match(head)) else 0
    if not rows and len(head) < HEAD_BYTES:
        return Layout("csv", (), False, dialect, start)
    if has_header is None and not named and rows and not _heads_numbers(rows):
        if table.has_title or not rows[0].has_number:
            raise UsageError(
                f"{name}: its first row may be a header or data; give `--header` or `--no-header`"
            )
        return layout_of(name, head, selectors, delimiter, False, prefers_tabs, quoted)
    if has_header is False:
        return Layout("csv", (), False, dialect, start)
    if not rows or not rows[0].is_valid:
        raise InputError(
            f"{name}: has no valid header in its first {HEAD_BYTES >> 20} MiB; "
            "a quote may not be closed, or it has too many columns"
        )
    return Layout("csv", rows[0].cells, True, dialect, rows[0].end)


def is_shared(layout: Layout, texts: Sequence[bytes]) -> bool:
    """Whether some texts plainly have the first one's layout, if its columns are asked by name.

    They have the same full header and no other delimiter, and each line is a row of that width.
    """
    dialect, top, whole = layout.dialect, texts[0][: layout.preamble], b"".join(texts)
    if dialect.quoting != "doubled" or dialect.delimiter not in _DELIMITERS or dialect.width < 2:
        return False
    if top.startswith(b"#") or b"\n" in top or not all(map(str.strip, layout.columns)):
        return False
    others = (mark for mark in (*_DELIMITERS, b"\x1b", BOM_UTF8) if mark != dialect.delimiter)
    tops = top + b"\n", top + b"\r\n"
    if any(mark in whole for mark in others) or not all(text.startswith(tops) for text in texts):
        return False
    mark = re.escape(dialect.delimiter)
    cell = rb'(?:(?:"[^"\r\n]*+")++|[^"%s\r\n]*+)' % mark
    rows = rb"(?:%s(?:%s%s){%d}+\r?\n)*+" % (cell, mark, cell, dialect.width - 1)
    return re.fullmatch(rows, whole) is not None


def _choose(
    name: str,
    head: bytes,
    named: Sequence[Selector],
    delimiter: str,
    prefers_tabs: bool,
    quoted: bool | None,
    may_have_header: bool = True,
) -> _Table:
    """Settle the delimiter, and then the quoting."""
    if len(delimiter) > 1 or delimiter == '"':
        raise UsageError(f"the delimiter of CSV is one character, and no quote: not {delimiter!r}")
    hint = _EXCEL_HINT.match(head)
    if delimiter or hint:
        marks = [hint[1] if hint and not delimiter else encode(delimiter)]
    else:
        default = b"\t" if prefers_tabs else b","
        marks = [default, *(mark for mark in _DELIMITERS if mark != default and mark in head)]
    is_cut_short, start = len(head) == HEAD_BYTES, hint.end() if hint else 0
    text = head[: max(map(head.rfind, (b"\n", b"\r"))) + 1] if is_cut_short else head + b"\n"
    lenient = Dialect(b"", 0, "none" if quoted is False else "doubled", is_declared=True)
    read = partial(_table, text, start, may_have_header=may_have_header)
    tables = [read(lenient._replace(delimiter=mark)) for mark in marks]
    if prefers_tabs:  # One column of TSV may well hold commas.
        tables[1:] = [table for table in tables[1:] if not table.has_title]
    table = _likeliest(name, tables, named)

    dialect = table.dialect._replace(width=len(table.columns), is_declared=bool(quoted))
    if table.rows:
        dialect = quoting.settle(text[table.rows[0].start :], dialect, is_cut_short)
    if dialect.quoting != lenient.quoting:
        table = read(table.dialect._replace(quoting=dialect.quoting))
    return table._replace(dialect=dialect._replace(width=len(table.columns)))


def _likeliest(name: str, tables: list[_Table], named: Sequence[Selector]) -> _Table:
    """Choose the delimiter that splits most rows, or all of them into equally many cells."""
    split = [table for table in tables if len(table.columns) > 1]
    if named:
        merits = [(table.names_found(named), len(table.columns)) for table in split]
        return split[merits.index(max(merits))] if split else tables[0]
    widths = [(table, [len(row.cells) for row in table.rows]) for table in split]
    widths = [(table, cells) for table, cells in widths if 2 * cells.count(1) < len(cells)]
    even = [table for table, cells in widths if len(set(cells)) == 1]
    default, candidates = tables[0], even or [table for table, _ in widths]
    if not candidates or (default.dialect.delimiter == b"\t" and default in candidates):
        return default
    if len(candidates) > 1:
        choices = " or ".join(repr(decode(table.dialect.delimiter)) for table in candidates)
        raise InputError(f"{name}: its cells may be separated by {choices}; give `--delimiter`")
    return candidates[0]


def _table(text: bytes, start: int, dialect: Dialect, may_have_header: bool) -> _Table:
    """Lines that start with `#` are comments if the first of them is one, above the table."""
    plain, commented = (dialect._replace(has_comments=choice) for choice in (False, True))
    rows = [*islice(_rows(text, start, plain), _ROWS)]
    first = _titles(rows)
    if not any(text.startswith(b"#", row.start) for row in rows[: first + 1]):
        return _Table(plain, rows[first:], first > 0)

    rest = [*islice(_rows(text, start, commented), _ROWS)]
    table = rest[_titles(rest) :]
    if not table:
        return _Table(plain, rows)
    above = [row for row in _rows(text[: table[0].start], start, plain) if row not in rest]
    for row in above:
        if not _is_comment(row, row is above[-1], table, may_have_header):
            if row is above[0]:
                return _Table(plain, rows[rows.index(row) :] if row in rows else rows)
            return _Table(commented, [row, *table])
    return _Table(commented, table, len(table) < len(rest))


def _is_comment(row: _Row, is_last: bool, table: list[_Row], may_be_header: bool) -> bool:
    """A header may start with `#` too, as in `#id` or `# of trees`, and so may a value."""
    if len(row.cells) != len(table[0].cells):
        return True
    if may_be_header and (len(row.cells) == 1 or _heads_numbers(table)):
        return True
    is_prose = row.cells[0].startswith("# ")
    return is_prose and not (may_be_header and is_last and table[0].has_number)


def _rows(text: bytes, start: int, dialect: Dialect) -> Iterator[_Row]:
    """Yield the rows that are not empty. An invalid one is split as if it had no quotes."""
    grammar = CsvGrammar(dialect)
    for first, end in grammar.spans(text):
        if (dialect.has_comments and text.startswith(b"#", first)) or FENCE.fullmatch(
            text, first, end
        ):
            continue
        try:
            cells, is_valid = grammar.cells(text[first:end]), True
        except InvalidRecord:
            cells, is_valid = text[first:end].split(dialect.delimiter, MOST_CELLS), False
        is_prose = dialect.delimiter == b"," and text.count(b", ", first, end) == len(cells) - 1
        if first >= start and any(cell.strip(b" ") for cell in cells):
            yield _Row(tuple(map(decode, cells)), first, end, is_valid, is_prose)


def _titles(rows: list[_Row]) -> int:
    """Count the rows above the header, each of which has fewer filled cells than it."""
    count = most = 0
    for number, row in enumerate(rows[: _ROWS // 2]):
        if len(row.cells) > most and (filled := row.filled) > most:
            is_header = all(_is_title(above, rows[number:]) for above in rows[:number])
            count, most = number if is_header else count, filled
    return count


def _is_title(row: _Row, table: list[_Row]) -> bool:
    """A header too may lack names, as it does over the index that pandas or R writes."""
    if _heads_numbers(table):
        return True
    header, *below = table
    if all(each.is_prose for each in (row, *table)) and re.fullmatch(r"\w+", ",".join(row.cells)):
        return False  # One word may be the name of a column of values such as `Smith, John`.
    wider = sum(len(other.cells) > len(row.cells) for other in below)
    is_short = len(row.cells) < len(header.cells) and 2 * wider > len(below)
    if row.cells[-1].strip() and not is_short:
        return False
    if row.filled == 1:
        numbers = filter(_is_number_or_time, header.cells)
        may_be_names = all(re.match(r"(?:19|20)\d\d\b", cell) for cell in numbers)  # of years
        return not row.has_number and (is_short or may_be_names)
    return 2 * row.filled <= header.filled and not header.has_number


def _heads_numbers(table: list[_Row]) -> bool:
    """Whether the first row is all text, and some column below it is numbers or times."""
    header, *below = table
    if header.has_number:
        return False
    for number, name in enumerate(header.cells):
        cells = [
            row.cells[number] for row in below if row.cells[number:] and row.cells != header.cells
        ]
        values = [cell for cell in cells if not is_absent(encode(cell))]
        is_index = not name and len(cells) > 1 and cells == [*map(str, range(len(cells)))]
        has_name = not is_absent(encode(name))
        if is_index or (values and has_name and all(map(_is_number_or_time, values))):
            return True
    return False


def _is_number_or_time(cell: str) -> bool:
    """A name such as `1st` or `24h` is no number, so only currencies, % and seconds are units."""
    text = encode(re.sub(r"\s?[nµum]?s\Z", "", cell.strip().strip("()")))
    unit = "".join(unit_of(text) or ())
    has_plain_unit = unit in ("", "%") or is_currency(unit)
    return (has_plain_unit and is_number(text)) or bool(re.fullmatch(_TIME_SHAPE, cell.strip()))
