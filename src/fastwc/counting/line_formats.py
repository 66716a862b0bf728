"""The text formats that have a line for each row: of plain counts, and of any other table."""

from __future__ import annotations

import codecs
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from operator import eq
from typing import Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.counting.measures.layout import Layout, decimal_text
from fastwc.errors import UsageError
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import as_text, encode

_FORMULA_STARTS = b"=+-@\t\r"
_NEGATIVE_NUMBER = rb"-(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_CSV_SPECIAL = b'",;\t\r\n'  # A spreadsheet may split at semicolons or tabs as well.


class LineFormat(NamedTuple):
    """A line is `before`, the token, `between`, the count and `after`."""

    before: bytes
    between: bytes
    after: bytes
    count_first: bool = False  # whether the token and the count change places
    heading: bytes = b""
    # Gives the bytes to write for a token. It may be skipped for a token that is UTF-8, is not
    # empty, holds no `special` byte and does not start with a `special_first` one.
    escape: Callable[[bytes], bytes] | None = None
    special: bytes = b""
    special_first: bytes = b""
    blanks: bytes = b""  # A reader splits a line at each of these, even inside its token.

    def line(self, token: bytes, count: int) -> bytes:
        cells = [self.escape(token) if self.escape else token, b"%d" % count]
        if self.count_first:
            cells.reverse()
        return self.before + self.between.join(cells) + self.after

    def check_token(self, token: bytes) -> None:
        """Refuse a token whose row no reader could split."""
        if token.translate(None, self.blanks) != token or (not token and b" " in self.blanks):
            raise UsageError(
                f"a row of this format cannot hold the token {as_text(token[:40])!r}; "
                "`--format csv` can hold any"
            )

    def check_rows(self, batches: Iterable[Rows]) -> None:
        """Do the same for all tokens, with no call for each."""
        for rows in batches:
            offsets = rows.offsets
            data = bytes(rows.data[offsets[0] : offsets[-1]])
            for place in (data.index(blank) for blank in self.blanks if blank in data):
                self.check_token(rows.token(bisect(offsets, offsets[0] + place) - 1))
            if any(map(eq, offsets, offsets[1:])):
                self.check_token(b"")

    def for_rule(self, rule: Rule) -> Self:
        """Escape line ends only if a rule's tokens may hold any: looking for them takes time."""
        return self.escaping() if rule.allows_line_ends else self

    def escaping(self) -> Self:
        if self.escape:
            return self
        if self.between == b"\t":
            return self._replace(escape=tsv_text, special=b"\\\r\n")
        return self._replace(escape=one_line, special=b"\r\n")


class TableFormat(NamedTuple):
    """A line is the cells of a row, with one of the `joints` before each and one after the last."""

    heading: bytes
    joints: list[bytes]
    escape: Callable[[bytes], bytes]  # It may be skipped, as that of a `LineFormat` may.
    special: bytes
    special_first: bytes = b""
    quote: bytes = b""  # before and after each text
    null: bytes = b""

    def lines(self, layout: Layout, rows: Rows) -> bytes:
        types, pieces = [column.type for column in layout.columns], []
        for row in layout.decode(rows):
            for joint, value, kind in zip(self.joints, row, types, strict=False):
                pieces += [joint, self._cell(value, kind)]
            pieces.append(self.joints[-1])
        return b"".join(pieces)

    def _cell(self, value: Any, kind: str) -> bytes:
        if value is None:
            return self.null
        if kind == "text":
            return self.quote + self.escape(value) + self.quote
        return (decimal_text(value) if kind == "decimal" else repr(value)).encode()


def table_format(format: str, columns: Sequence[str], allows_line_ends: bool) -> TableFormat:
    names, plain = [*map(encode, columns)], LINE_FORMATS[format]
    if format == "jsonl":
        joints = [b'%b"%b": ' % (b", " if n else b"{", json_text(x)) for n, x in enumerate(names)]
        return TableFormat(b"", [*joints, b"}\n"], json_text, plain.special, b"", b'"', b"null")
    joints = [b"", *[plain.between] * (len(names) - 1), b"\n"]
    if plain.between == b",":
        heading = plain.heading.removesuffix(_CSV.heading) + b",".join(map(_csv_cell, names))
        return TableFormat(heading + b"\n", joints, _csv_cell, plain.special, plain.special_first)
    if plain.between == b"\t" and allows_line_ends:
        return TableFormat(b"", joints, _tsv_cell, b"\\\t\r\n")
    return TableFormat(b"", joints, one_line, b"\r\n")


def _csv_cell(text: bytes) -> bytes:
    return csv_text(text) or b'""'  # The quotes tell an empty text from null.


def _tsv_cell(text: bytes) -> bytes:
    return tsv_text(text).replace(b"\t", b"\\t")


def one_line(token: bytes) -> bytes:
    return token.replace(b"\n", b"\\n").replace(b"\r", b"\\r")


def tsv_text(token: bytes) -> bytes:
    """A backslash is escaped too, so that a line end differs from the two characters `\\n`."""
    return one_line(token.replace(b"\\", b"\\\\"))


def csv_text(token: bytes) -> bytes:
    cell = as_text(token).encode()
    may_be_formula = cell.strip(b" ") and cell.lstrip(b" ")[:1] in _FORMULA_STARTS
    if may_be_formula and not re.fullmatch(_NEGATIVE_NUMBER, cell):
        cell = b"'" + cell
    quoted = any(byte in cell for byte in _CSV_SPECIAL)
    return b'"%s"' % cell.replace(b'"', b'""') if quoted else cell


def json_text(token: bytes) -> bytes:
    import json

    return json.dumps(as_text(token), ensure_ascii=False)[1:-1].encode()


SENTENCE_END = b"</s>"  # word2vec takes the first row for this token, which is its line end.

_VOCAB = LineFormat(b"", b" ", b"\n", blanks=b" \t")
_CSV = LineFormat(
    b"",
    b",",
    b"\n",
    heading=b"token,count\n",
    escape=csv_text,
    special=_CSV_SPECIAL,
    special_first=_FORMULA_STARTS + b" ",
)
LINE_FORMATS = {
    "tsv": LineFormat(b"", b"\t", b"\n", count_first=True),
    "token-tsv": LineFormat(b"", b"\t", b"\n", blanks=b"\t"),
    "vocab": _VOCAB,
    "word2vec": _VOCAB,  # after the row of SENTENCE_END
    "csv": _CSV,
    "excel": _CSV._replace(heading=codecs.BOM_UTF8 + _CSV.heading),
    "jsonl": LineFormat(
        b'{"token": "', b'", "count": ', b"}\n", escape=json_text, special=b'"\\' + bytes(range(32))
    ),
}
