"""A summary as a table in fixed-width text: some columns of text, some figures, and a bar."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from fastwc.results.display import terminal
from fastwc.runtime.report import printable

_NULL = "∅"
_MOST_CHARACTERS = 200


def lines(
    names: Sequence[str], texts: int, rows: Iterable[Sequence[Any]], bar_column: int
) -> Iterator[str]:
    """The first `texts` columns are never cut short. If they are too long, they go last."""
    rest = iter(rows)
    first = list(islice(rest, terminal.MEASURED_ROWS))
    heading = [*map(printable, names)]
    measured = zip(heading, *(_cells(row, texts) for row in first), strict=True)
    widths = [max(map(terminal.width, column)) for column in measured]
    spare = terminal.columns() - sum(widths) - len(terminal.GAP) * (len(widths) - 1)
    most = max((abs(float(row[bar_column])) for row in first), default=0) or 1

    def line(cells: Sequence[str], share: float = 0) -> str:
        left = map(terminal.padded, cells[:texts], widths)
        right = map(str.rjust, cells[texts:], widths[texts:])
        bar = terminal.bar(terminal.bar_room(spare) * min(share, 1))
        return terminal.GAP.join([*right, *left] if spare < 0 else [*left, *right, bar]).rstrip()

    yield line(heading)
    for row in chain(first, rest):
        yield line(_cells(row, texts), abs(float(row[bar_column])) / most)


def brief(
    names: Sequence[str], texts: int, rows: Iterable[Sequence[Any]], bar_column: int
) -> Iterator[str]:
    """The same for a `repr`, which stays small however long the texts are."""

    def shortened(text: str | None) -> str | None:
        is_long = text and len(text) > _MOST_CHARACTERS
        return terminal.shortened(str(text), _MOST_CHARACTERS) if is_long else text

    short = ([*map(shortened, row[:texts]), *row[texts:]] for row in rows)
    return lines(names, texts, short, bar_column)


def figure(number: int | float | Decimal) -> str:
    if isinstance(number, float):
        return f"{number:,.1f}"
    return f"{number:,f}" if isinstance(number, Decimal) else f"{number:,}"


def _cells(row: Sequence[Any], texts: int) -> list[str]:
    shown = [_NULL if text is None else printable(text) for text in row[:texts]]
    return [*shown, *map(figure, row[texts:])]
