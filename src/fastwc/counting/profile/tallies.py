"""What is kept of each column's distinct values, and the row that this makes.

The values of a column fall into *classes*: one for each of `order.KINDS`, then text, and then the
marks of an absent value, such as `NA`. `_fastwc/summary/profile.pyx` is the native twin.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fastwc.counting.measures.layout import Column, Layout
from fastwc.counting.ranked import Ranked
from fastwc.inputs.records.values.numbers import is_absent
from fastwc.inputs.records.values.order import KINDS, Order
from fastwc.rows import Rows
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import encode

TEXT, ABSENT = len(KINDS), len(KINDS) + 1
TOP = 3
LAYOUT = Layout(
    (
        *(Column("column"), Column("kind")),
        *(Column("filled", "count"), Column("distinct", "count")),
        *(Column("min", style="40"), Column("max", style="40"), Column("top", style="60")),
    )
)


class Profile(NamedTuple):
    """The columns to describe. The input settles their orders, and any that the user left open."""

    selectors: tuple[Selector, ...] = ()
    orders: tuple[Order, ...] = ()
    is_of_all: bool = False  # whether the readers are to tell of any other columns


class Tally(NamedTuple):
    """Some distinct values of one class. No other tally has any of them."""

    column: int
    of_class: int
    filled: int
    distinct: int
    # At least the commonest of them, and the first and last both by value and by bytes.
    counts: dict[bytes, int]


def tally_of(column: int, order: Order, value: bytes, count: int) -> Tally:
    key = order.key(value)
    of_class = key[0] // 3 if key else ABSENT if is_absent(value) else TEXT
    return Tally(column, of_class, count, 1, {value: count})


def rows_of(profile: Profile, tallies: Iterable[Tally]) -> Ranked:
    by_column = defaultdict[int, list[Tally]](list)
    for tally in tallies:
        by_column[tally.column].append(tally)
    rows = [
        LAYOUT.encode([encode(selector.text), *_figures(profile.orders[n], by_column[n])])
        for n, selector in enumerate(profile.selectors)
    ]
    return Ranked([Rows.from_pairs([(row, 1) for row in rows])])


def _figures(order: Order, tallies: list[Tally]) -> list[object]:
    """`NA` is absent among numbers or times, but a value like any other among text."""
    classes = {tally.of_class for tally in tallies} - {ABSENT}
    kind = KINDS[min(classes)] if len(classes) == 1 and TEXT not in classes else "text"
    if kind != "text":
        tallies = [tally for tally in tallies if tally.of_class != ABSENT]
    counts = {value: count for tally in tallies for value, count in tally.counts.items()}
    if not counts:
        return [b"empty", 0, 0, None, None, None]
    filled, distinct = sum(t.filled for t in tallies), sum(t.distinct for t in tallies)
    values = sorted(counts, key=None if kind == "text" else lambda text: order.key(text) + text)
    is_boolean = distinct <= 2 and {value.lower() for value in values} <= {b"true", b"false"}
    top = sorted(counts, key=lambda value: (-counts[value], value))[:TOP]
    name = b"boolean" if is_boolean else kind.encode()
    return [name, filled, distinct, values[0], values[-1], b", ".join(map(_quoted, top))]


def _quoted(value: bytes) -> bytes:
    needs_quotes = b"," in value or b'"' in value or value != value.strip()
    return b'"%b"' % value.replace(b'"', b'""') if needs_quotes else value
