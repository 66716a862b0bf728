"""Tables for people to read, in fixed-width text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from fastwc.results.display.grid import Grid, Line, shortened
from fastwc.runtime.report import printable

_MEASURED_ROWS = 1000  # Columns are as wide as the first rows need.
_MOST_CHARACTERS = 200
_LEAST_BAR, _MOST_BAR = 10, 30
_GAP, _NULL = "  ", "∅"
_EIGHTHS = " ▏▎▍▌▋▊▉"


def table(grid: Grid, has_bars: bool = True) -> Iterator[str]:
    """A text is never cut short. For long ones the bars give way, and then the texts go last."""
    rest = (Line([*map(_shown, cells)], amount) for cells, amount in grid.lines)
    first = [Line([*map(printable, grid.headings)]), *islice(rest, _MEASURED_ROWS)]
    measured: Iterator[Sequence[str]] = zip(*(line.cells for line in first), strict=True)
    widths = [max(map(width, column)) for column in measured]
    spare = _screen_width() - sum(widths) - len(_GAP) * len(widths)
    room = min(spare, _MOST_BAR) if has_bars and spare >= _LEAST_BAR else 0
    most = max(abs(line.amount) for line in first) or 1
    order = [*range(len(widths))]
    if spare < -len(_GAP):
        order.sort(key=grid.texts.__contains__)
    for cells, amount in chain(first, rest):
        padded = (_padded(str(cells[n]), widths[n], n in grid.texts) for n in order)
        yield _GAP.join([*padded, _bar(room * min(abs(amount) / most, 1))]).rstrip()


def brief(grid: Grid, most_rows: int, has_bars: bool = True) -> str:
    """Return a table that stays small, however many rows it has and however long they are."""
    lines = [
        Line([cell and shortened(cell, _MOST_CHARACTERS) for cell in cells], amount)
        for cells, amount in islice(grid.lines, most_rows)
    ]
    rest = [f"... {grid.length - len(lines):,} more"] if grid.length > len(lines) else []
    return "\n".join([*table(grid._replace(lines=lines), has_bars), *rest])


def width(text: str) -> int:
    """The columns that printable text takes: two for a wide character, none for an accent."""
    return len(text) if text.isascii() else sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def _screen_width() -> int:
    with suppress(OSError):
        return os.get_terminal_size(1).columns or 80
    return 80


def _shown(cell: str | None) -> str:
    return _NULL if cell is None else printable(cell)


def _padded(cell: str, room: int, is_text: bool) -> str:
    return cell + " " * (room - width(cell)) if is_text else cell.rjust(room)


def _bar(length: float) -> str:
    full, part = divmod(round(length * 8), 8)
    return "█" * full + _EIGHTHS[part]
