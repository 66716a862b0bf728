"""Tables for people to read, in fixed-width text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from fastwc.runtime.report import printable

_MEASURED_ROWS = 1000  # Columns are as wide as the first rows need.
_LEAST_BAR, _MOST_BAR = 10, 30
_EIGHTHS = " ▏▎▍▌▋▊▉"


def columns() -> int:
    with suppress(OSError):
        return os.get_terminal_size(1).columns or 80
    return 80


def width(text: str) -> int:
    """The columns that printable text takes: two for a wide character, none for an accent."""
    return len(text) if text.isascii() else sum(map(_char_width, text))


def shortened(text: str, most: int) -> str:
    """Make text printable and at most `most` characters long, by leaving out its middle."""
    shown = printable(text if len(text) <= 2 * most else text[:most] + text[-most:])
    return (
        shown if len(shown) <= most else f"{shown[: most - most // 3 - 1]}…{shown[-(most // 3) :]}"
    )


def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def ranking(pairs: Iterable[tuple[str, int]], length: int, total: int, room: int) -> Iterator[str]:
    """Yield the lines of a table of `length` ranked tokens, for a screen `room` columns wide.

    A token is never cut short: where one is too long, the bars give way.
    """
    shown = ((printable(token), count) for token, count in pairs)
    first = list(islice(shown, _MEASURED_ROWS))
    most = first[0][1] if first else 1
    ranks, counts = max(len(str(length)), 4), max(len(f"{most:,}"), 5)
    room -= ranks + counts + len("100.00%") + 4 * 2 + 1
    tokens = max([5, *(min(width(token), room) for token, _ in first)])
    bars = min(room - tokens, _MOST_BAR) if room - tokens >= _LEAST_BAR else 0
    yield f"{'rank':>{ranks}}  {'token':{tokens}}  {'count':>{counts}}  {'share':>7}"
    for rank, (token, count) in enumerate(chain(first, shown), 1):
        figures = f"{count:{counts},}  {count / total:7.2%}  {_bar(bars * count / most)}"
        yield f"{rank:{ranks}}  {token}{' ' * (tokens - width(token))}  {figures}".rstrip()


def grid(names: Sequence[str], records: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield the lines of a small table whose first column is text, and the others figures."""
    lines = [names, *([*map(printable, record)] for record in records)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (room - width(cell)) for cell, room in zip(line, widths, strict=True)]
        figures = map(str.__add__, gaps[1:], line[1:])
        yield "  ".join([line[0] + gaps[0], *figures])


def _bar(length: float) -> str:
    full, part = divmod(round(length * 8), 8)
    return "█" * full + _EIGHTHS[part]
