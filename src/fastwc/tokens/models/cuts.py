"""Where a document may be divided, so that a model makes the same tokens of the parts.

Under GPT-2's pattern, white space after any other character starts a new pre-token. The other two
patterns join line ends to the punctuation before them, so they are divided before a space, and
after the last line end. Neither side of such a place depends on the other.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from fastwc.tokens.cuts import LIMIT, Cuts
from fastwc.tokens.text import Bytes

_WIDE_SPACE = (
    rb"\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80"
)
_VISIBLE = rb"(?:[!-~]|(?!%s)(?:[\xc2-\xdf]|[\xe0-\xef]T|[\xf0-\xf4]TT)T)" % _WIDE_SPACE
_VISIBLE = _VISIBLE.replace(b"T", rb"[\x80-\xbf]")
_AFTER_WORDS = {
    "gpt2": _VISIBLE + rb"(?=[ \t\r\n])",
    "cl100k": rb"%s(?= )|[\r\n](?!/)(?=%s)" % (_VISIBLE, _VISIBLE),
}
_AFTER_WORDS["o200k"] = _AFTER_WORDS["cl100k"]
_STEP, _OVERLAP = 1 << 16, 8


class WordCuts(Cuts):
    """The cuts that are safe for a pattern. No line end is added to a text that is cut so."""

    ends_lines = False

    def __init__(self, pattern: str) -> None:
        self._separators, self.unit = _AFTER_WORDS[pattern], "word"

    def last(self, data: Bytes, start: int, end: int) -> int | None:
        match = self._up_to_last.match(data, start, end)
        return match.end() if match else None

    def edge(self, read: Callable[[int, int], bytes], position: int, size: int) -> int:
        if position <= 0:
            return 0
        for start in range(position, min(size, position + LIMIT + 2 * _STEP), _STEP):
            match = self._separator.search(read(start, min(start + _STEP + _OVERLAP, size)))
            if match and match.start() < _STEP:
                return start + match.end()
        return size

    def _first(self, data: Bytes, start: int, end: int) -> re.Match[bytes] | None:
        return self._separator.search(data, start, end)


class NoCuts(Cuts):
    """For a tokenizer that must see each document whole."""

    ends_lines = False
    cure = "; this tokenizer needs each document whole, so give `--document line`"

    def __init__(self) -> None:
        self.unit = "document"

    def edge(self, read: Callable[[int, int], bytes], position: int, size: int) -> int:
        return size if position > 0 else 0

    def _first(self, data: Bytes, start: int, end: int) -> None:
        return None


def cuts_of(pattern: str) -> Cuts:
    return WordCuts(pattern) if pattern else NoCuts()
