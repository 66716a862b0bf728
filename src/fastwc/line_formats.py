"""The text formats that have a line for each counted token."""

from collections.abc import Callable
from typing import NamedTuple, Self

from fastwc.tokens.text import as_text

_FORMULA_STARTS = b"=+-@\t\r"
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

    def line(self, token: bytes, count: int) -> bytes:
        cells = [self.escape(token) if self.escape else token, b"%d" % count]
        if self.count_first:
            cells.reverse()
        return self.before + self.between.join(cells) + self.after

    def escaping_line_ends(self) -> Self:
        """The same format for tokens that may hold line ends. Looking for them takes time."""
        return self if self.escape else self._replace(escape=one_line, special=b"\r\n")


def one_line(token: bytes) -> bytes:
    return token.replace(b"\n", b"\\n").replace(b"\r", b"\\r")


def csv_text(token: bytes) -> bytes:
    cell = as_text(token).encode()
    if cell and cell.lstrip(b" ")[:1] in _FORMULA_STARTS and cell.strip(b" "):
        cell = b"'" + cell
    quoted = any(byte in cell for byte in _CSV_SPECIAL)
    return b'"%s"' % cell.replace(b'"', b'""') if quoted else cell


def json_text(token: bytes) -> bytes:
    import json

    return json.dumps(as_text(token), ensure_ascii=False)[1:-1].encode()


LINE_FORMATS = {
    "tsv": LineFormat(b"", b"\t", b"\n", count_first=True),
    "vocab": LineFormat(b"", b" ", b"\n"),
    "csv": LineFormat(
        b"",
        b",",
        b"\n",
        heading=b"token,count\n",
        escape=csv_text,
        special=_CSV_SPECIAL,
        special_first=_FORMULA_STARTS + b" ",
    ),
    "jsonl": LineFormat(
        b'{"token": "', b'", "count": ', b"}\n", escape=json_text, special=b'"\\' + bytes(range(32))
    ),
}
