"""Where the rows of CSV end, and so where its text may be cut.

A quote at a cell's start opens it. The next run of an odd number of quotes closes it. On a later
line that run must also end the cell, and be within `LONGEST_ROW`. If it is not, the first quote
is stray: its row is invalid, and ends with its line.

Whether a place is inside quotes can be told from the text before it, most often from very little.
Some lines before it are read twice, once from inside quotes and once from outside. If the two
readings end alike, what came earlier does not matter.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Literal

from fastwc.base.tuples import NamedTuple
from fastwc.tokens.cuts import cuts_for
from fastwc.tokens.text import Bytes

LONGEST_ROW = 16 << 20
REACH = 32 << 10  # The lines that start this near a stray quote show whether rows follow it.

_LINES_CHECKED = 20
_ODD_RUN = rb'"(?<!"")(?:"")*+(?!")'
_REST_OF_LINE = re.compile(rb"([^\r\n]*+)\r?\n?")
_GLANCE, _FIRST_STEP, _LARGEST_STEP = 1 << 10, 1 << 9, 1 << 20
_EARLIER = -1  # stands for a quote that opened before the text in hand

Read = Callable[[int, int], bytes]  # gives the bytes from a start to an end


def has_odd_run(text: Bytes) -> bool:
    """Whether an odd number of quotes stand in a row anywhere."""
    return _has_quote(text) and re.search(_ODD_RUN, text) is not None


class Dialect(NamedTuple):
    """How one file writes its cells."""

    delimiter: bytes
    width: int = 0  # how many cells its header or first row has, or 0 if that is not known
    quoting: Literal["doubled", "backslash", "none"] = "doubled"  # how a cell holds a quote
    is_declared: bool = False  # whether --quoted has said that quotes at a cell's start open it
    has_comments: bool = False  # whether a line that starts with `#` is no row
    has_escapes: bool = False  # whether a cell holds a tab as `\t` and so on, as databases write

    @property
    def may_swallow_rows(self) -> bool:
        """Databases write TSV with no quoting, so two quotes on different lines may be chance."""
        return self.delimiter == b"\t" and self.width > 1 and not self.is_declared


class Syntax:
    """The regular expressions of a dialect. Each is compiled when it is first needed."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.mark = mark = re.escape(dialect.delimiter)
        self.spaces = spaces = b"" if dialect.delimiter == b" " else b" *+"
        is_byte = len(dialect.delimiter) == 1
        self.plain = (rb"[^%s\r\n]*+" if is_byte else rb"(?:(?!%s)[^\r\n])*+") % mark
        self.quote = b"(?!)" if dialect.quoting == "none" else spaces + b'"'  # one that opens
        self.comment = rb"#[^\r\n]*+" if dialect.has_comments else b"(?!)"
        text = rb'[^"\\%s]++|\\["\\]?+' if dialect.quoting == "backslash" else rb'[^"%s]++'
        self.inside, on_one_line = (rb'(?:%s|"")*+' % (text % ends) for ends in (b"", rb"\r\n"))
        self.closing = rb'"%s(?=%s|[\r\n])' % (spaces, mark)
        self._closed = rb'%s"|%s%s' % (on_one_line, self.inside, self.closing)

    def _patterns(self, quoted: bytes) -> tuple[bytes, bytes]:
        """Return those of a row, and of its rest after a closing quote.

        Each stops at the line end, or before a cell whose opening quote `quoted` does not follow.
        """
        start = rb"(?>%s(?:%s)|(?!%s))" % (self.quote, quoted, self.quote)
        rest = rb"%s(?:%s%s%s)*+" % (self.plain, self.mark, start, self.plain)
        return rb"(?:%s)?+(?>%s|%s%s|)" % (codecs.BOM_UTF8, self.comment, start, rest), rest

    @cached_property
    def row(self) -> re.Pattern[bytes]:
        return re.compile(self._patterns(self._closed)[0])

    @cached_property
    def rest_of_row(self) -> re.Pattern[bytes]:
        return re.compile(self._patterns(self._closed)[1])

    @cached_property
    def rows(self) -> re.Pattern[bytes]:
        """This one passes stray quotes, and so stops only before one that no odd run follows."""
        row = self._patterns(rb'%s|(?=%s")[^\r\n]*+' % (self._closed, self.inside))[0]
        return re.compile(rb"(?:%s[\r\n])*+" % row + row)

    def is_comment(self, line: bytes) -> bool:
        return self._dialect.has_comments and line.removeprefix(codecs.BOM_UTF8).startswith(b"#")

    def next_run(self, text: Bytes, at: int) -> int:
        """Return where the last quote of the next odd run is, or else the text's size."""
        return end_of(re.compile(self.inside), text, at)

    def opening(self, text: Bytes, at: int) -> int | None:
        """Return where the quote is before whose cell a pattern has stopped, if there is one."""
        match = re.compile(rb"(?:%s)?+%s" % (self.mark, self.quote)).match(text, at)
        return match.end() - 1 if match else None

    def closes(self, text: Bytes, opening: int, run: int) -> bool:
        return run - opening <= LONGEST_ROW and bool(re.compile(self.closing).match(text, run))

    def starts_cell(self, line: bytes) -> bool:
        """Whether the quotes with which the start of a line ends are at the start of a cell."""
        before = line.rstrip(b'"').rstrip(b" " if self.spaces else b"")
        return before in (b"", codecs.BOM_UTF8) or before.endswith(self._dialect.delimiter)

    def row_end(self, block: Bytes, start: int) -> int:
        """If no rows seem to follow a stray quote, its row has all that the quote may hold."""
        limit = start + LONGEST_ROW + 1
        end = end_of(self.row, block, start, limit)
        if end < len(block) and block[end] in b"\r\n":
            return end
        if (opening := self.opening(block, end)) is None:
            return _line_end(block, end)
        run = self.next_run(block, opening + 1)
        is_stray = not self.closes(block, opening, run) and self._rows_follow(block, opening, run)
        return _line_end(block, opening if is_stray else run)

    def _rows_follow(self, block: Bytes, opening: int, run: int) -> bool:
        """Whether the lines after a quote are rows, and not the rest of its cell."""
        delimiter, width = self._dialect.delimiter, self._dialect.width
        end = min(run + 1, _line_end(block, min(opening + REACH, len(block))))
        lines = bytes(block[opening:end]).splitlines()[1:]
        if not width or not lines:
            return True
        if run < end and not self.starts_cell(lines.pop()):
            return False
        rows = [line for line in lines if line.strip(b" ") and not self.is_comment(line)]
        return all(row.count(delimiter) == width - 1 for row in rows[:_LINES_CHECKED])


syntax_of = cache(Syntax)


class RowCuts:
    """No cut parts a stray quote from the lines that show whether rows follow it."""

    def __init__(self, dialect: Dialect, has_odd_run: Callable[[Bytes], bool]) -> None:
        self._syntax, self._is_quoted = syntax_of(dialect), dialect.quoting != "none"
        self._is_doubled = dialect.quoting == "doubled"
        self._has_odd_run = has_odd_run if self._is_doubled else _has_quote
        self._before_opening = b'" \r\n' + dialect.delimiter + codecs.BOM_UTF8

    def edge(self, read: Read, position: int, size: int) -> int:
        """Move a chunk's edge forward to a row's start, the same way for the chunks on both sides.

        Inside a row that is far past the limit, the edge is the file's end. The chunk in which
        that row starts then refuses it.
        """
        lines, step = cuts_for(True), _FIRST_STEP
        start = at = lines.edge(read, position, size)
        opening = self._open_quote(read, at) if at < size else None
        while opening is not None:
            if at == size or at - start > 2 * LONGEST_ROW + 2:
                return size
            end = lines.edge(read, at + step, size)
            text = read(at, end) + (b"\n" if end == size else b"")
            cut, quote = self._next_cut(text, opening - at)
            if cut is not None:
                return min(at + cut, size)
            opening, at, step = at + quote, end, min(4 * step, _LARGEST_STEP)
        return at

    def whole_rows(self, blocks: Iterable[Bytes]) -> Iterator[Bytes]:
        """Recut blocks of whole lines, the first of which starts a row.

        A row that is far past the limit is the last: its parser refuses it.
        """
        held: list[Bytes] = []  # These are the blocks so far of a row whose quote is still open.
        size = opening = 0  # `opening` is where in them the quote is.
        for block in blocks:
            if held:
                cut, quote = self._next_cut(block, opening - size)
                held.append(block[:cut])
                size, opening = size + len(held[-1]), size + quote
                if cut is None and size - len(held[0]) > 2 * LONGEST_ROW + 2:
                    opening = size
                    break
                if cut is None:
                    continue
                yield from _joined(held, opening + REACH)
                held, block = [], block[cut:]
            is_plain = self._ends_outside(block)
            found = None if is_plain else self._open_quote(_reader_of(block), len(block))
            if found is not None:
                held, size, opening = [block], len(block), found
            elif block:
                yield block
        yield from _joined(held, opening + REACH)

    def _ends_outside(self, block: Bytes) -> bool:
        """Whether a glance shows that no quote is open. That would be the last odd run."""
        tail = bytes(block[-_GLANCE:])
        if (last := tail.rfind(b'"')) < 0:
            return not (self._is_quoted and self._has_odd_run(block))
        return last > 0 and self._is_doubled and tail[last - 1] not in self._before_opening

    def _next_cut(self, lines: Bytes, opening: int) -> tuple[int | None, int]:
        """Find the first cut in lines that start inside the quotes opened at `opening`, below 0.

        With it comes the last quote if that is stray or still open, and else the cut again.
        """
        syntax, at = self._syntax, 0
        while True:
            run = syntax.next_run(lines, at)
            limit = opening + LONGEST_ROW
            if limit < run and (cut := end_of(_REST_OF_LINE, lines, limit)) <= run:
                return cut, opening
            if run == len(lines):
                return None, opening
            if syntax.closes(lines, opening, run):
                end = end_of(syntax.rest_of_row, lines, run + 1)
            else:
                line = bytes(lines[at : run + 1]).splitlines()[-1]
                start = run + 1 - len(line)
                if start - opening > REACH or syntax.starts_cell(line):
                    return start, opening
                end = end_of(syntax.row, lines, start)
            if (quote := syntax.opening(lines, end)) is None:
                cut = end_of(_REST_OF_LINE, lines, end)
                return cut, cut
            opening, at = quote, quote + 1

    def _open_quote(self, read: Read, end: int) -> int | None:
        """Return where the quote is that is open at `end`, a line's start. A row starts at 0."""
        if not self._is_quoted:
            return None
        # These are the answers if the lines that were read start outside quotes, and inside.
        outside: int | None = None
        inside: int | None = _EARLIER
        start = first_run = end
        for lines in _lines_backward(read, end):
            start -= len(lines)
            if self._has_odd_run(lines) and (run := self._syntax.next_run(lines, 0)) < len(lines):
                answers: list[int | None] = []
                for quote in self._readings(lines, run):
                    if quote is None or first_run - (start + quote) > LONGEST_ROW:
                        answers.append(outside)
                    else:
                        answers.append(start + quote if inside == _EARLIER else inside)
                (outside, inside), first_run = answers, start + run
            if outside == inside or first_run - start > LONGEST_ROW:
                break
        return outside

    def _readings(self, lines: bytes, run: int) -> tuple[int | None, int | None]:
        """Return the quote that is open after some lines, read from outside quotes and inside."""
        syntax = self._syntax
        outside = syntax.opening(lines, end_of(syntax.rows, lines, 0))
        if not syntax.closes(lines, 0, run):
            return outside, outside
        # After a closing quote the row goes on as it would after a plain cell.
        rest = b"_" + lines[run + 1 :]
        inside = syntax.opening(rest, end_of(syntax.rows, rest, 0))
        return outside, None if inside is None else run + inside


def end_of(pattern: re.Pattern[bytes], text: Bytes, start: int, limit: int | None = None) -> int:
    """Return where the match of a pattern ends, which may be empty."""
    match = pattern.match(text, start, len(text) if limit is None else limit)
    return match.end() if match else start


def _has_quote(text: Bytes) -> bool:
    """Where a backslash escapes, an even run may close a cell too."""
    return b'"' in bytes(text)


def _line_end(text: Bytes, at: int) -> int:
    match = _REST_OF_LINE.match(text, at)
    return match.end(1) if match else at


def _joined(blocks: list[Bytes], reach: int) -> Iterator[Bytes]:
    """Join the blocks that start up to an offset. Any after those hold rows with no quotes."""
    count = size = 0
    while count < len(blocks) and size <= reach:
        count, size = count + 1, size + len(blocks[count])
    return filter(None, [b"".join(blocks[:count]), *blocks[count:]])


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
