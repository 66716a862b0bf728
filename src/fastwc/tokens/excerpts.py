"""The text around a token, as an example shows it. A short line is shown whole."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from fastwc.tokens.text import decode

# In bytes: the longest text that is shown whole, and how much is shown on each side in another.
_WHOLE_LINE, _AROUND_WORD = 200, 60
_WHOLE_RECORD, _AROUND_VALUE = 1000, 200
_WINDOW, _OVERLAP = 4096, 1024  # An n-gram may start in one window, and end in the next.
_SPACE = re.compile(rb"\s")


def around_value(text: bytes, value: bytes) -> str:
    """A value may have been rewritten. Then a long text is shown from its start."""
    if len(text) <= _WHOLE_RECORD:
        return decode(text)
    start = max(text.find(value), 0)
    return _excerpt(text, start, start + min(len(value), _WHOLE_RECORD), _AROUND_VALUE)[0]


def around_words(text: bytes, token: bytes, has_token: Callable[[bytes], bool]) -> Iterator[str]:
    """Yield an excerpt for each place of a token that the one before does not show.

    `has_token` applies the token rule to a part of the text, so a folded word is found too.
    """
    shown = 0
    while len(text) > _WHOLE_LINE and (end := _end_of_next(text, shown, has_token)):
        start = end
        for _ in range(token.count(b" ") + 1):
            before = text[max(start - _WINDOW, 0) : start].rstrip()
            start = max(start - _WINDOW, 0) + len(before) - len(b"".join(before.split()[-1:]))
        if end - start > len(token) + _AROUND_WORD:  # The text has few spaces, as Chinese has.
            start = max(text.find(token, start, end), start)
            end = start + len(token)
        excerpt, shown = _excerpt(text, start, end, _AROUND_WORD)
        shown = _space_from(text, shown)
        yield excerpt
    if not shown:
        yield _excerpt(text, 0, 0, _WHOLE_LINE)[0]


def _end_of_next(text: bytes, start: int, has_token: Callable[[bytes], bool]) -> int:
    """Return the first white space, or the end, before which the token is whole; or else 0."""
    while not has_token(text[start : (end := _space_from(text, start + _WINDOW))]):
        if end == len(text):
            return 0
        start = _space_from(text, end - _OVERLAP)
    ends = [*(space.start() for space in _SPACE.finditer(text, start, end)), end]
    return ends[bisect_left(ends, True, key=lambda end: has_token(text[start:end]))]


def _space_from(text: bytes, start: int) -> int:
    space = _SPACE.search(text, start)
    return space.start() if space else len(text)


def _excerpt(text: bytes, start: int, end: int, around: int) -> tuple[str, int]:
    """Also return where the excerpt ends. It has whole words if it can, and whole characters."""
    first, last = max(start - around, 0), min(end + around, len(text))
    if first and (space := _SPACE.search(text, first - 1, start)):
        first = space.end()
    if last < len(text) and (space_at := text.rfind(b" ", end, last + 1)) >= 0:
        last = space_at
    while 0 < first < start and text[first] & 0xC0 == 0x80:
        first += 1
    while end < last < len(text) and text[last] & 0xC0 == 0x80:
        last -= 1
    return "…" * (first > 0) + decode(text[first:last]) + "…" * (last < len(text)), last
