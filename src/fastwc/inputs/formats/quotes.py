"""Where CSV may be cut: at a line end that is not inside quotes.

Whether a place is inside quotes can be told from the text before it, most often from very little.
Only a run of an odd number of quotes changes anything. At a cell's start it opens quotes or
closes them. Anywhere else it closes them or is plain text, so what follows is outside either way.
So count the quotes back to the last such run, or to the file's start. No row is longer than
`LONGEST_ROW`, so a longer stretch with no odd run is outside too.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fastwc.tokens.cuts import cuts_for
from fastwc.tokens.text import Bytes

LONGEST_ROW = 16 << 20
IN_QUOTES = rb'(?:[^"]++|"")*+'

_ODD_RUN = rb'"(?<!"")(?:"")*+(?!")'
_OPEN_QUOTE = rb'(?<![^\r\n])(?:[^"\r\n]++|"(?:[^"\\\r\n]++|\\[^\r\n])*+")*+"'
_FIRST_STEP, _LARGEST_STEP = 1 << 12, 1 << 20

Read = Callable[[int, int], bytes]  # gives the bytes from a start to an end


def has_odd_run(text: bytes) -> bool:
    """Whether an odd number of quotes stand in a row anywhere."""
    return b'"' in text and re.search(_ODD_RUN, text) is not None


def has_open_quote(block: Bytes) -> bool:
    """Whether a line ends inside quotes, where a backslash escapes the next character."""
    return re.search(_OPEN_QUOTE, block) is not None


class Dialect(NamedTuple):
    """How one file writes its cells."""

    delimiter: bytes


class Syntax:
    """The regular expressions of a row, for one delimiter."""

    def __init__(self, delimiter: bytes) -> None:
        self.mark = re.escape(delimiter)
        self.spaces = b"" if delimiter == b" " else b" *+"  # They may stand before a quote.
        is_byte = len(delimiter) == 1
        self.plain = (rb"[^%s\r\n]*+" if is_byte else rb"(?:(?!%s)[^\r\n])*+") % self.mark
        start = rb'(?:%s"%s"|(?!%s"))' % (self.spaces, IN_QUOTES, self.spaces)
        rest = rb"%s(?:%s%s%s)*+(?=[\r\n])" % (self.plain, self.mark, start, self.plain)
        self.row = rb"(?:%s)?+%s%s" % (codecs.BOM_UTF8, start, rest)
        self.rest_from_quotes = rb'%s"%s\r?\n?' % (IN_QUOTES, rest)


class RowCuts:
    def __init__(self, dialect: Dialect, has_odd_run: Callable[[bytes], bool]) -> None:
        delimiter = dialect.delimiter
        syntax = Syntax(delimiter)
        self._rest_of_row = re.compile(syntax.rest_from_quotes).match
        self._has_odd_run = has_odd_run
        # This one searches reversed text, where what precedes a run can be looked ahead to.
        line_start = rb"(?:%s)?(?:[\r\n]|\Z)" % codecs.BOM_UTF8[::-1]
        cell_start = rb"%s(?:%s|%s)" % (syntax.spaces, re.escape(delimiter[::-1]), line_start)
        self._run_within_cell = re.compile(rb"%s(?!%s)" % (_ODD_RUN, cell_start)).search

    def edge(self, read: Read, position: int, size: int) -> int:
        """Move a chunk's edge forward to a row's start, the same way for the chunks on both sides.

        Inside a row that does not end, or not within the limit, the edge is the file's end. The
        chunk in which that row starts then refuses it.
        """
        lines = cuts_for(True)
        start = at = lines.edge(read, position, size)
        if at == size or not self._ends_in_quotes(read, at):
            return at
        step = _FIRST_STEP
        while at < min(size, start + LONGEST_ROW):
            end = lines.edge(read, at + step, size)
            if rest := self._rest_of_row(read(at, end)):
                return at + rest.end()
            at, step = end, min(4 * step, _LARGEST_STEP)
        return size

    def whole_rows(self, blocks: Iterable[Bytes]) -> Iterator[Bytes]:
        """Recut blocks of whole lines, the first of which starts a row.

        A row that does not end, or not within the limit, is the last: its parser refuses it.
        """
        held: list[Bytes] = []  # They end inside quotes.
        for block in blocks:
            if held and not (rest := self._rest_of_row(block)):
                held.append(block)
                if sum(map(len, held[1:])) > LONGEST_ROW + 2:
                    break
                continue
            if held and rest:
                yield b"".join([*held, block[: rest.end()]])
                held, block = [], block[rest.end() :]
            if self._ends_in_quotes(_reader_of(block), len(block)):
                held = [block]
            elif block:
                yield block
        if held:
            yield b"".join(held)

    def _ends_in_quotes(self, read: Read, end: int) -> bool:
        """`end` is just after a line end, and a row starts at 0."""
        quotes = calm = 0
        for lines in _lines_backward(read, end):
            if not self._has_odd_run(lines):
                calm += len(lines)
                if calm > LONGEST_ROW + 2:
                    break
                continue
            backward, calm = lines[::-1], 0
            run = self._run_within_cell(backward)
            quotes += backward.count(b'"', 0, run.start() if run else None)
            if run:
                break
        return quotes % 2 == 1


def _reader_of(block: Bytes) -> Read:
    return lambda start, end: bytes(block[start:end])


def _lines_backward(read: Read, end: int) -> Iterator[bytes]:
    """Yield the text before `end`, last piece first. Each piece starts a line."""
    step = _FIRST_STEP
    while end:
        start = max(end - step, 0)
        piece = read(start, end)
        cut = cuts_for(True).next(piece[:-1], 0) if start else 0
        if cut is None and step > LONGEST_ROW:
            return  # The chunk in which this line starts refuses it.
        if cut is not None:
            yield piece[cut:]
            end = start + cut
        step = 4 * step if cut is None else min(4 * step, _LARGEST_STEP)
