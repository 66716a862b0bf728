"""Tables for people to read, in fixed-width text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from fastwc.runtime.report import printable

MEASURED_ROWS = 1000  # Columns are as wide as the first rows need.
_LEAST_BAR, _MOST_BAR = 10, 30
GAP = "  "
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

    A token is never cut short. For long ones the bars give way, and then the tokens go last.
    """
    shown = ((printable(token), count) for token, count in pairs)
    first = list(islice(shown, MEASURED_ROWS))
    most = max([1, *(count for _, count in first)])
    ranks, counts = max(len(str(length)), 4), max(len(f"{most:,}"), 5)
    tokens = max([5, *(width(token) for token, _ in first)])
    spare = room - (ranks + tokens + counts + len("100.00%") + 3 * len(GAP))
    bars = bar_room(spare)

    def line(rank: int | str, token: str, count: str, share: str, drawn: str = "") -> str:
        figures = [count.rjust(counts), share.rjust(7)]
        cells = [*figures, token] if spare < 0 else [padded(token, tokens), *figures, drawn]
        return GAP.join([f"{rank:>{ranks}}", *cells]).rstrip()

    yield line("rank", "token", "count", "share")
    for rank, (token, count) in enumerate(chain(first, shown), 1):
        yield line(rank, token, f"{count:,}", percentage(count, total), bar(bars * count / most))


def percentage(part: int, whole: int, places: int = 2) -> str:
    """Write a share so that some is never taken for none, nor nearly all for all.

    >>> [percentage(part, 1_000_000) for part in (0, 1, 1234, 999_999, 1_000_000)]
    ['0.00%', '<0.01%', '0.12%', '>99.99%', '100.00%']
    """
    share, step = part / (whole or 1), 10 ** -(places + 2)
    if 0 < share < step / 2:
        return f"<{step:.{places}%}"
    if part < whole and share >= 1 - step / 2:
        return f">{1 - step:.{places}%}"
    return f"{share:.{places}%}"


def grid(names: Sequence[str], records: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield the lines of a small table of a text and some figures. Long texts go last."""
    lines = [names, *([*map(printable, record)] for record in records)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    fits = sum(widths) + len(GAP) * (len(widths) - 1) <= columns()
    for text, *cells in lines:
        figures = map(str.rjust, cells, widths[1:])
        yield GAP.join([padded(text, widths[0]), *figures] if fits else [*figures, text])


def padded(text: str, room: int) -> str:
    return text + " " * (room - width(text))


def bar_room(spare: int) -> int:
    """The length of the longest bar, if so many columns are left after a table's figures."""
    return min(spare - len(GAP), _MOST_BAR) if spare - len(GAP) >= _LEAST_BAR else 0


def bar(length: float) -> str:
    full, part = divmod(round(length * 8), 8)
    return "█" * full + _EIGHTHS[part]
