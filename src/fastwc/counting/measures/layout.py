"""The columns of a table, and each row as one string of bytes that sorts into the table's order.

groups    a cell for each
rank      the ranking figure, big-endian, and inverted if it descends; absent in the order of keys
the rest  a cell for each text, and the bytes of each figure, little-endian

A *cell* is the byte 2 for null. Otherwise it is 1, the value with the bytes 0 and 1 written as
1 1 and 1 2, and then 0. In a column that is ordered by value, a number or a time has 0 and its key
before that; see `inputs.records.values.order`. `_fastwc/summary` makes and reads the same rows.

A count has 64 bits. A decimal is a whole multiple of 10**-18 in 128 bits, and the lowest of those
is null. A float is the bits of a double, which sort as its value does unless it is negative. Any
bytes after the last column only break ties.
"""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from fastwc.base.tuples import NamedTuple
from fastwc.rows import Rows
from fastwc.tokens.text import decode, encode

Figure = int | float | None  # A decimal is given as a whole multiple of 10**-18.
Order = Literal["descending", "ascending", "keys"]

_KEYED, _NULL = b"\0", b"\2"
_KEYED_BYTES = 22  # the byte 0 and a key
_NULL_FIGURE = -(1 << 127)
_SIZES = {"text": 0, "count": 8, "float": 8, "decimal": 16}


class Column(NamedTuple):
    name: str
    type: Literal["text", "count", "decimal", "float"] = "text"
    heading: str = ""  # in a table for people, if it is not the name
    # How `format` is to write a figure for people, if not with all its digits. For a text, "time"
    # marks the spans of `--per`, and a number is the most characters that people are shown.
    style: str = ""

    @property
    def size(self) -> int:
        """The bytes of a figure, or 0 for a text."""
        return _SIZES[self.type]


class Layout(NamedTuple):
    """A *stored* row has bytes for each text and a `Figure` for each figure, or None for null."""

    columns: tuple[Column, ...]
    groups: int = 0  # how many of the first columns name a row's group
    ranking: str = ""  # the name of the figure that ranks the rows, and that bars show
    order: Order = "keys"
    orders: tuple[Any, ...] = ()  # for each of the first columns, how its texts go by value

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def rank_bytes(self) -> int:
        return 0 if self.order == "keys" else self.columns[self.names.index(self.ranking)].size

    def headed(self, heading: str) -> Layout:
        """Give the column of tokens the heading under which people know it."""
        columns = [*self.columns]
        if columns[self.groups].name.rstrip("_") == "token":
            columns[self.groups] = columns[self.groups]._replace(heading=heading)
        return self._replace(columns=tuple(columns))

    def encode(self, stored: Sequence[Any]) -> bytes:
        cells = [_encoded(*pair) for pair in zip(stored, self.columns, strict=True)]
        for number, order in enumerate(self.orders):
            if key := order.key(stored[number] or b""):
                cells[number] = _KEYED + key + cells[number]
        if self.order != "keys":
            number = self.names.index(self.ranking)
            size, rank = len(cells[number]), int.from_bytes(cells[number], "little")
            ones = (1 << 8 * size) - 1
            rank ^= 1 << 127 if self.columns[number].type == "decimal" else 0
            rank ^= ones if self.order == "descending" else 0
            cells.insert(self.groups, (ones if stored[number] is None else rank).to_bytes(size))
        return b"".join(cells)

    def decode(self, rows: Rows) -> Iterator[list[Any]]:
        """Yield each row as it is stored."""
        skips = [self.rank_bytes * (n == self.groups) for n in range(len(self.columns))]
        steps = [(skip, c.size, c.type) for skip, c in zip(skips, self.columns, strict=True)]
        for row in map(rows.token, range(len(rows))):
            stored: list[Any] = []
            end = 0
            for skip, size, kind in steps:
                start = end + skip
                end = start + size if size else _cell_end(row, start)
                stored.append(_figure(row[start:end], kind) if size else _text(row[start:end]))
            yield stored

    def loaded(self, stored: Sequence[Any]) -> tuple[Any, ...]:
        """Return a row as a program sees it, with `str` and `Decimal`."""
        return tuple(map(_loaded, stored, self.columns))

    def stored(self, loaded: Sequence[Any]) -> list[Any]:
        return [_stored(*pair) for pair in zip(loaded, self.columns, strict=True)]


def decimal_text(number: int) -> str:
    """Write a multiple of 10**-18 with no exponent and no trailing zeros."""
    whole, fraction = divmod(abs(number), 10**18)
    digits = f"{whole}.{fraction:018}".rstrip("0").rstrip(".")
    return f"-{digits}" if number < 0 else digits


def key_of(texts: Sequence[Any]) -> bytes:
    """Spell some tokens as a summary counts them: a cell for each but the last."""
    return b"".join(
        [*(_encoded(encode(text), Column("")) for text in texts[:-1]), encode(texts[-1])]
    )


def texts_of_key(key: bytes, count: int) -> tuple[str, ...]:
    """Undo `key_of`, for so many tokens."""
    *cells, last = key.split(b"\0", count - 1)
    return (*(decode(_text(cell + b"\0") or b"") for cell in cells), decode(last))


def first_of_groups(pieces: Iterable[Rows], groups: int, k: int) -> Iterator[Rows]:
    """Keep k rows of each group, from pieces that are in order and each hold at most k of any."""
    group, seen = None, 0
    for rows in filter(len, pieces):
        continued = _leading(rows, groups, group) if group else 0
        yield rows[: min(continued, max(k - seen, 0))]
        seen += continued
        if continued < len(rows):
            yield rows[continued:]
            group = _group_of(rows.token(len(rows) - 1), groups)
            seen = len(rows) - bisect_left(range(len(rows)), group, key=rows.token)


def _leading(rows: Rows, groups: int, group: bytes) -> int:
    """Count the rows at the start that are of a group."""
    return bisect_left(
        range(len(rows)), True, key=lambda row: _group_of(rows.token(row), groups) != group
    )


def _group_of(row: bytes, groups: int) -> bytes:
    end = 0
    for _ in range(groups):
        end = _cell_end(row, end)
    return row[:end]


def _encoded(value: Any, column: Column) -> bytes:
    if column.type == "float":
        return struct.pack("<d", value)
    if column.size:
        return int.to_bytes(
            _NULL_FIGURE if value is None else value, column.size, "little", signed=True
        )
    if value is None:
        return _NULL
    return b"\1%b\0" % value.replace(b"\1", b"\1\2").replace(b"\0", b"\1\1")


def _figure(cell: bytes, kind: str) -> Figure:
    if kind == "float":
        return float(struct.unpack("<d", cell)[0])
    number = int.from_bytes(cell, "little", signed=True)
    return None if number == _NULL_FIGURE else number


def _text(cell: bytes) -> bytes | None:
    cell = cell[_key_size(cell, 0) :]
    return None if cell == _NULL else cell[1:-1].replace(b"\1\1", b"\0").replace(b"\1\2", b"\1")


def _loaded(value: Any, column: Column) -> Any:
    if value is not None and column.type == "decimal":
        from decimal import Decimal

        return Decimal(decimal_text(value))
    return decode(value) if isinstance(value, bytes) else value


def _stored(value: Any, column: Column) -> Any:
    if value is not None and column.type == "decimal":
        numerator, denominator = value.as_integer_ratio()
        return numerator * 10**18 // denominator
    return encode(value) if isinstance(value, str) else value


def _cell_end(row: bytes, start: int) -> int:
    start += _key_size(row, start)
    return start + 1 if row.startswith(_NULL, start) else row.index(0, start) + 1


def _key_size(row: bytes, start: int) -> int:
    return _KEYED_BYTES if row.startswith(_KEYED, start) else 0
