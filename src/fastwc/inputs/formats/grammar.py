"""What the text formats share: a file's layout, and the grammar of its records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.inputs.records.values import Row
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc._ext.cut.scan import Kernel
    from fastwc._ext.formats.parser import Parser

HEAD_BYTES = 1 << 20  # A layout depends on this much of a file's text, and no more.
HEAD_RECORDS = 100  # how many records' keys a name is compared with, in any case

_LINE = re.compile(rb"[^\r\n]+")


class Layout(NamedTuple):
    """How one file holds its records. Every task that reads the file has the same."""

    format: str | None  # a choice of --records, "pattern" or "lines"; None if it holds none
    columns: tuple[str, ...] = ()  # of its header, or of its first records
    has_all_columns: bool = False  # whether no record can have others
    dialect: Any = None  # what else its format's grammar must know, such as a delimiter
    preamble: int = 0  # the bytes of its title and header
    steps: tuple[tuple[Any, ...], ...] = ()  # those of the selectors, as `samples` settles them

    @property
    def has_lines(self) -> bool:
        """Whether each record is one line."""
        return self.format not in ("csv", "json")

    def describe(self) -> str:
        if self.format != "csv":
            return "plain text" if self.format == "lines" else str(self.format)
        header = "under a header" if self.columns else "and no header"
        return f"CSV, with {self.dialect.delimiter.decode()!r} between cells, {header}"


class Grammar:
    """Reads the values of some keys. This one has none, and takes each line as a record.

    A grammar is the specification of its native parser, and reads what that one declines.
    """

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        """Yield where each piece of text that may be a record starts and ends."""
        return (line.span() for line in _LINE.finditer(block))

    def rows(self, text: bytes) -> list[Row]:
        """Return a row of values for each record in one span, or raise `InvalidRecord`."""
        return [[]]

    def first_byte(self, block: Bytes, start: int) -> int:
        """Return where the record is in the span at `start`."""
        return start

    def native_parser(self, kernel: Kernel) -> Parser | None:
        from fastwc._ext.formats.parser import Parser

        return Parser(kernel)
