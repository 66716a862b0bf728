"""The examples of a top k, beside the rows of its table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastwc.counting.measures.layout import Column, Layout
from fastwc.counting.query import Example
from fastwc.results.table import Table

Examples = Mapping[Any, Sequence[Example]]
_COLUMNS = (Column("file"), Column("line", "count"), Column("text"))


def of_rows(table: Table, examples: Examples) -> Iterator[Sequence[Example]]:
    """Yield each row's examples. A row is known by its one key, or by the tuple of several."""
    keys = table.layout.names.index("count")
    return (examples.get(row[0] if keys == 1 else row[:keys], ()) for row in table)


def flat(table: Table, examples: Examples) -> Table:
    """Return a row for each example, after the columns of its own row."""
    columns = [*table.layout.columns]
    for column in _COLUMNS:
        while any(column.name == other.name for other in columns):
            column = column._replace(name=f"example_{column.name}")
        columns.append(column)
    pairs = zip(table, of_rows(table, examples), strict=True)
    none: Sequence[Any] = [(None, 0, None)]
    rows = ((*row, *each) for row, its in pairs for each in its or none)
    return Table.of_rows(Layout(tuple(columns)), rows)
