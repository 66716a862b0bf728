"""A row of a summary as one string of bytes, which sorts into the summary's order.

groups    a cell for each
rank      the ranking figure, big-endian, and inverted if it descends; absent for `--sort token`
tokens    a cell for each
figures   the count, and any sum, number of distinct values and G², little-endian

A *cell* is the byte 2 for null. Otherwise it is 1, the value with the bytes 0 and 1 written as
1 1 and 1 2, and then 0. In a column that is ordered by value, a number or a time has 0 and its key
before that; see `inputs.values.order`. `_fastwc/summary` makes and reads the same rows.

G² is the bits of a double, which sort as its value does, since it is never negative. Any bytes
after the figures only break ties.
"""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from fastwc.counting.measures.breakdown import Breakdown
from fastwc.inputs.records.values.order import KEY_BYTES
from fastwc.rows import Rows

Text = bytes | None

_KEYED, _NULL = b"\0", b"\2"


def encode(breakdown: Breakdown, texts: Sequence[Text], figures: Sequence[int]) -> bytes:
    """`figures` are in the order of their columns. A sum is scaled to a whole number."""
    cells = [*map(_cell, texts)]
    for column, order in enumerate(breakdown.orders):
        if key := order.key(texts[column] or b""):
            cells[column] = _KEYED + key + cells[column]
    if size := breakdown.rank_bytes:
        figure = figures[breakdown.figures.index(breakdown.ranking_figure)]
        rank = figure + (1 << 8 * size - 1) if breakdown.sum else figure
        if breakdown.sort != "rare":
            rank ^= (1 << 8 * size) - 1
        cells.insert(breakdown.groups, rank.to_bytes(size, "big"))
    sized = zip(figures, breakdown.figure_sizes, strict=True)
    return b"".join([*cells, *(n.to_bytes(size, "little", signed=True) for n, size in sized)])


def decode(breakdown: Breakdown, rows: Rows) -> Iterator[tuple[list[Text], list[int]]]:
    """Yield each row's texts and figures."""
    skips = [0] * breakdown.groups + [breakdown.rank_bytes] + [0] * (breakdown.tokens - 1)
    sizes = breakdown.figure_sizes
    for row in map(rows.token, range(len(rows))):
        texts, figures, end = [], [], 0
        for skip in skips:
            start, end = end + skip, _cell_end(row, end + skip)
            texts.append(_value(row[start + _key_size(row, start) : end]))
        for size in sizes:
            start, end = end, end + size
            figures.append(int.from_bytes(row[start:end], "little", signed=True))
        yield texts, figures


def float_as_figure(number: float) -> int:
    return int.from_bytes(struct.pack(">d", number))


def figure_as_float(figure: int) -> float:
    return float(struct.unpack(">d", figure.to_bytes(8))[0])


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


def _cell(text: Text) -> bytes:
    if text is None:
        return _NULL
    return b"\1%b\0" % text.replace(b"\1", b"\1\2").replace(b"\0", b"\1\1")


def _cell_end(row: bytes, start: int) -> int:
    start += _key_size(row, start)
    return start + 1 if row.startswith(_NULL, start) else row.index(0, start) + 1


def _key_size(row: bytes, start: int) -> int:
    return 1 + KEY_BYTES if row.startswith(_KEYED, start) else 0


def _value(cell: bytes) -> Text:
    return None if cell == _NULL else cell[1:-1].replace(b"\1\1", b"\0").replace(b"\1\2", b"\1")
