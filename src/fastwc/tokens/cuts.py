"""Where text may be cut without changing its tokens: just after a separator.

A CR is a separator only once the next byte is known, so that CRLF is never cut in two. White space
inside a terminal's escape sequence, such as a title, is no separator.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, cached_property

from fastwc.tokens.text import Bytes

LIMIT = 64 << 20  # the longest token, or line where whole lines are needed
LONGEST_SEPARATOR = 3
ESC = 0x1B
ESCAPE_REACH = 4100  # An escape sequence has no white space further from its ESC than this.
_LINE_REACH = 1 << 16  # how far a chunk's edge looks for a line end before it takes a space
_STRETCH = 1 << 13

_LINE_ENDS = rb"\n|\r\n|\r(?=[^\n])"
_SPACES = _LINE_ENDS + (
    rb"|\t|\x0b|\x0c|\x1c|\x1d|\x1e|\x1f|\x20|\xc2[\x85\xa0]|\xe1\x9a\x80"
    rb"|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80"
)
_FIRST_BYTES_OF_SPACES = b"\n\r\t\x0b\x0c\x1c\x1d\x1e\x1f\x20\xc2\xe1\xe2\xe3"
_OPEN_ESCAPE = rb"\x1b(?:[\]PX^_][^\x07\r\n]*|\[?[ -?]*)"


class Cuts:
    """Finds cuts at line ends, or, unless `whole_lines`, at any white space."""

    ends_lines = True  # whether a text that lacks its last line end is given one
    cure = ""  # for a unit that is too long

    def __init__(self, whole_lines: bool) -> None:
        self._separators = _LINE_ENDS if whole_lines else _SPACES
        self.unit = "line" if whole_lines else "token"
        self._first_bytes = b"\n\r" if whole_lines else _FIRST_BYTES_OF_SPACES

    # These take a millisecond each to compile, and a file of one block needs neither.
    @cached_property
    def _separator(self) -> re.Pattern[bytes]:
        return re.compile(self._separators)

    @cached_property
    def _up_to_last(self) -> re.Pattern[bytes]:
        return re.compile(rb"(?s).*(?:%s)" % self._separators)

    def last(self, data: Bytes, start: int, end: int) -> int | None:
        """Return the last cut in `data[start:end]`."""
        # Most lines are short, and `re` is slow to find their ends.
        for reach in (_STRETCH // 16, 2 * _STRETCH) if self.unit == "line" else ():
            tail = bytes(data[(at := max(min(end, len(data)) - reach, start)) : end])
            if (cut := tail.rfind(b"\n") + 1) and tail.find(b"\r", cut) < 0:
                return at + cut
        if not self._first(data, start, end):
            return None
        while match := self._up_to_last.match(data, start, end):
            if (escape := _open_escape(data, match.end())) is None:
                return match.end()
            end = escape
        return None

    def next(self, data: Bytes, start: int) -> int | None:
        """Return the first cut after `start`."""
        match = self._first(data, start, len(data))
        return match.end() if match else None

    def is_too_long(self, data: Bytes, start: int) -> bool:
        """Tell whether the token or line at `start` is sure to be past the limit."""
        end = start + LIMIT + LONGEST_SEPARATOR
        match = self._first(data, start, end)
        return match.start() - start > LIMIT if match else len(data) >= end

    def edge(self, read: Callable[[int, int], bytes], position: int, size: int) -> int:
        """Move a chunk's edge forward to a cut, the same way for the chunks on both sides.

        `read(start, end)` gives bytes of an input of `size` bytes. Inside a token that is past
        the limit there is no cut: the edge is then the input's end, and the chunk in which that
        token starts refuses it.
        """
        if position <= 0 or position >= size:
            return min(position, size)
        at, start = position - 1, max(position - 1 - ESCAPE_REACH, 0)
        window = read(start, min(at + _LINE_REACH, size))
        match = re.compile(_LINE_ENDS).search(window, at - start)
        match = match or self._first(window, at - start, len(window))
        while not match and start + len(window) < min(size, position + LIMIT + _LINE_REACH):
            at = start + len(window) - LONGEST_SEPARATOR
            start = at - ESCAPE_REACH
            window = read(start, min(at + 16 * _LINE_REACH, size))
            match = self._first(window, at - start, len(window))
        return start + match.end() if match else size

    def _first(self, data: Bytes, start: int, end: int) -> re.Match[bytes] | None:
        """Find the first separator. `re` is slow, so skip stretches where none can start."""
        for at in range(start, min(end, len(data)), _STRETCH):
            stop = at + _STRETCH
            if at == start or any(map(bytes(data[at:stop]).__contains__, self._first_bytes)):
                for match in self._separator.finditer(data, at, min(stop + LONGEST_SEPARATOR, end)):
                    if match.start() < stop and _open_escape(data, match.end()) is None:
                        return match
        return None


def _open_escape(data: Bytes, cut: int) -> int | None:
    """Return the start of an escape sequence that may go on after a cut."""
    before = bytes(data[max(cut - ESCAPE_REACH, 0) : cut])
    at = before.rfind(ESC)
    is_open = at >= 0 and re.fullmatch(_OPEN_ESCAPE, before[at:])
    return cut - len(before) + at if is_open else None


cuts_for = cache(Cuts)
