"""A result as people see it: headings, and rows of cells that each have a bar."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from fastwc.counting.measures.layout import Column
from fastwc.results.examples import Examples, of_rows
from fastwc.results.table import Table
from fastwc.runtime.report import printable


class Line(NamedTuple):
    cells: Sequence[str | None]  # None is null.
    amount: float = 0  # what its bar shows


class Grid(NamedTuple):
    headings: Sequence[str]
    texts: Collection[int]  # the columns that hold the user's text; the others hold figures
    lines: Iterable[Line]
    length: int  # of the whole result, which may have more lines
    below: Sequence[Sequence[str]] = ()  # for each line, any printable texts to show below it

    def first(self, count: int) -> Grid:
        return self._replace(lines=[*islice(self.lines, count)])

    def numbered(self) -> Grid:
        lines = enumerate(self.lines, 1)
        return Grid(
            ["rank".rjust(len(str(self.length))), *self.headings],
            [column + 1 for column in self.texts],
            (Line([str(rank), *cells], amount) for rank, (cells, amount) in lines),
            self.length,
            self.below,
        )


def of(table: Table, examples: Examples | None = None) -> Grid:
    places = of_rows(table, examples) if examples else ()
    below = [[printable(f"{file}:{line}: {text}") for file, line, text in its] for its in places]
    return _of_rows(table)._replace(below=below)


def _of_rows(table: Table) -> Grid:
    """Plain counts get their ranks and their shares."""
    columns, ranking = table.layout.columns, table.layout.ranking
    headings = [column.heading or column.name for column in columns]
    if corpus := table.corpus:
        lines = (Line([token, f"{n:,}", percentage(n, corpus.whole)], n) for token, n in table)
        return Grid([*headings, "share".rjust(len("100.00%"))], [0], lines, len(table)).numbered()
    bar = table.layout.names.index(ranking) if ranking else None
    lines = (
        Line([*map(_cell, row, columns)], 0 if bar is None else float(row[bar] or 0))
        for row in table
    )
    texts = [number for number, column in enumerate(columns) if column.type == "text"]
    return Grid(headings, texts, lines, len(table))


def _cell(value: Any, column: Column) -> str | None:
    if isinstance(value, str) and column.style.isdigit():
        return _without_middle(value, int(column.style))
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Decimal) and column.style and 0 < abs(value) < 1:
        # Three significant digits show, however small the value is.
        return f"{value:.{2 - value.adjusted()}f}"
    return format(value, column.style or (",f" if isinstance(value, Decimal) else ","))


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


def visible(text: str) -> str:
    """Make text printable, and mark each space that does not stand alone between two words.

    >>> visible(" elm  oak ash\\n"), visible("")
    ('␣elm␣␣oak ash\\\\n', '(empty)')
    """
    marked = re.sub(r"(?<!\S) | (?!\S)", "␣", text) if " " in text else text
    return printable(marked) or "(empty)"


def shortened(text: str, most: int) -> str:
    """Make text visible and at most `most` characters long, by leaving out its middle."""
    shown = visible(text if len(text) <= 2 * most else text[:most] + text[-most:])
    return _without_middle(shown, most)


def _without_middle(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
