"""Tables for people to read, in fixed-width text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from fastwc.results.display.grid import Grid, Line, shortened, visible
from fastwc.runtime.report import printable

_MEASURED_ROWS = 1000  # Columns are as wide as the first rows need.
_MOST_CHARACTERS = 200
_LEAST_BAR, _SHORT_BAR, _MOST_BAR = 4, 8, 30
_LEAST_TEXT, _TEXT_BESIDE_BAR = 8, 24  # A column of text is not narrowed below these.
_GAP, _NULL = "  ", "∅"
_EIGHTHS = " ▏▎▍▌▋▊▉"


def table(grid: Grid, has_bars: bool = True) -> Iterator[str]:
    """No text is cut short. On a screen a long one wraps in its column; elsewhere it goes last."""
    rest = (Line([*map(_shown, cells)], amount) for cells, amount in grid.lines)
    first = [Line([*map(printable, grid.headings)]), *islice(rest, _MEASURED_ROWS)]
    measured: Iterator[Sequence[str]] = zip(*(line.cells for line in first), strict=True)
    widths, screen = [max(map(width, column)) for column in measured], _screen_width()
    most = max(abs(line.amount) for line in first)
    of_texts = sum(widths[n] for n in grid.texts)
    room = (screen or 80) - (sum(widths) - of_texts) - len(_GAP) * (len(widths) - 1)
    if bar := _bar_width(room, of_texts) if has_bars and most else 0:
        room -= bar + len(_GAP)
    order = [*range(len(widths) + bool(bar))]
    if of_texts > room and screen:
        widths = _narrowed(widths, grid, room)
    elif of_texts > room:
        order.sort(key=grid.texts.__contains__)
    widths.append(bar)
    below = iter([(), *grid.below])
    for cells, amount in chain(first, rest):
        drawn = _bar(bar * min(abs(amount) / most, 1)).ljust(bar) if bar else ""
        columns = [[str(cell)] for cell in (*cells, drawn)]
        for n in grid.texts if screen else ():
            columns[n] = _wrapped(columns[n][0], widths[n])
        for pieces in zip_longest(*columns, fillvalue=""):
            yield _GAP.join(_padded(pieces[n], widths[n], n in grid.texts) for n in order).rstrip()
        for text in next(below, ()):
            pieces_below = _wrapped(text, max(screen - 6, _LEAST_TEXT)) if screen else [text]
            yield from (_GAP * (3 if n else 2) + piece for n, piece in enumerate(pieces_below))


def _bar_width(room: int, of_texts: int) -> int:
    """The figures leave `room` for the texts and the bar."""
    if (spare := room - of_texts - len(_GAP)) >= _LEAST_BAR:
        return min(spare, _MOST_BAR)
    return _SHORT_BAR if room - _SHORT_BAR - len(_GAP) >= _TEXT_BESIDE_BAR else 0


def _narrowed(widths: list[int], grid: Grid, room: int) -> list[int]:
    """Take from the widest texts until all fit."""
    limit = room
    while limit > _LEAST_TEXT and sum(min(widths[n], limit) for n in grid.texts) > room:
        limit -= 1
    limit = max(limit, _LEAST_TEXT)
    return [min(own, limit) if n in grid.texts else own for n, own in enumerate(widths)]


def _wrapped(text: str, room: int) -> list[str]:
    """Break a text after a space, or where the latter half of a line has none, at its end."""
    if width(text) <= room:
        return [text]
    lines, line, used = [], "", 0
    for char in text:
        if line and used + _char_width(char) > room:
            end = line.rfind(" ", len(line) // 2) + 1 or len(line)
            lines.append(line[:end])
            line = line[end:]
            used = width(line)
        line, used = line + char, used + _char_width(char)
    return [*lines, line]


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
    """Return 0 if standard output is no terminal."""
    with suppress(OSError):
        return os.get_terminal_size(1).columns or 80
    return 0


def _shown(cell: str | None) -> str:
    return _NULL if cell is None else visible(cell)


def _padded(cell: str, room: int, is_text: bool) -> str:
    return cell + " " * (room - width(cell)) if is_text else cell.rjust(room)


def _bar(length: float) -> str:
    full, part = divmod(round(length * 8), 8)
    return "█" * full + _EIGHTHS[part].strip()
