"""A batch: the same few values of each of some records."""

from array import array
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import accumulate
from typing import Any, Protocol

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.values.types import Amount, Misfit, Number, Row, Value, elements
from fastwc.tokens.selectors import Slice
from fastwc.tokens.text import Bytes, decode, encode


class Choice(NamedTuple):
    """One place where a selector's value may be."""

    column: int
    characters: Slice | None = None


class Batch(Protocol):
    """`PythonBatch` says what each method does. `_fastwc/records/batch.pyx` has the flat arrays."""

    @property
    def width(self) -> int: ...
    def __len__(self) -> int: ...
    def clear(self, width: int) -> None: ...
    def add(self, position: int, row: Row) -> None: ...
    def add_empty(self, count: int) -> None: ...
    def position(self, record: int) -> int: ...
    def rows(self) -> list[Row]: ...
    def row(self, record: int) -> Row: ...
    def has(self, column: int) -> bool: ...
    def sample(self, column: int) -> tuple[bytes, bytes]: ...
    def total(self, column: int) -> int: ...
    def numbers(self, record: int, column: int) -> list[int]: ...
    def misfits(self) -> dict[int, tuple[int, bytes]]: ...
    def all_positions(self) -> bytes: ...
    def move_to(self, positions: bytes) -> None: ...
    def objects(self) -> dict[int, dict[bytes, None]]: ...
    def select(self, choices: Sequence[Sequence[Choice]]) -> None: ...
    def drop(self, records: Container[int]) -> None: ...
    def compose(self, columns: Sequence[int], composed: Mapping[bytes, bytes]) -> None: ...
    def repeat(self, records: Any) -> None: ...
    def drop_repeats(self, column: int) -> None: ...
    def lines(self, column: int | None = None) -> Bytes: ...
    def line_ends(self) -> memoryview: ...


class PythonBatch:
    def __init__(self) -> None:
        self.clear(0)

    def __len__(self) -> int:
        return len(self._rows)

    def clear(self, width: int) -> None:
        self.width = width
        self._rows: list[Row] = []
        self._positions: list[int] = []

    def add(self, position: int, row: Row) -> None:
        """Add a record. The columns after those of `row` are absent."""
        self._rows.append(row + [None] * (self.width - len(row)))
        self._positions.append(position)

    def add_empty(self, count: int) -> None:
        """Add records whose values are all absent, at the positions from 0."""
        for position in range(count):
            self.add(position, [])

    def position(self, record: int) -> int:
        """Where a record was read: an offset in its block, or a row of its Arrow batch."""
        return self._positions[record]

    def rows(self) -> list[Row]:
        return self._rows

    def has(self, column: int) -> bool:
        """Whether any record has a value in a column."""
        return any(row[column] is not None for row in self._rows)

    def row(self, record: int) -> Row:
        return self._rows[record]

    def sample(self, column: int) -> tuple[bytes, bytes]:
        """Return a column's texts, and apart from them its typed numbers, each ending a line."""
        texts = [text for row in self._rows for text in elements(row[column])]
        return (
            b"".join(text + b"\n" for text in texts if not isinstance(text, Number)),
            b"".join(text + b"\n" for text in texts if isinstance(text, Number)),
        )

    def total(self, column: int) -> int:
        return sum(sum(self.numbers(record, column)) for record in range(len(self)))

    def numbers(self, record: int, column: int) -> list[int]:
        """Return the amounts of one value, in units of 10**-18."""
        from fastwc.inputs.records.values.numbers import scaled

        texts = elements(self._rows[record][column])
        return [scaled(text.number) or 0 for text in texts if isinstance(text, Amount)]

    def misfits(self) -> dict[int, tuple[int, bytes]]:
        """Return the records that hold a `Misfit`, with the column and the text of their first."""
        found: dict[int, tuple[int, bytes]] = {}
        for record, row in enumerate(self._rows):
            for column, value in enumerate(row):
                for text in elements(value):
                    if isinstance(text, Misfit):
                        found.setdefault(record, (column, bytes(text)))
        return found

    def all_positions(self) -> bytes:
        """Return every record's position, as numbers of 32 bits."""
        return array("I", self._positions).tobytes()

    def move_to(self, positions: bytes) -> None:
        """Take each position for an index into those that `all_positions` gave."""
        self._positions = [*map(array("I", positions).__getitem__, self._positions)]

    def objects(self) -> dict[int, dict[bytes, None]]:
        """Return the records that hold an object, each with its first."""
        found: dict[int, dict[bytes, None]] = {}
        for record, row in enumerate(self._rows):
            for value in row:
                if isinstance(value, dict):
                    found.setdefault(record, value)
        return found

    def select(self, choices: Sequence[Sequence[Choice]]) -> None:
        """Make new columns. Each value is that of its first choice which the record has.

        From here on a null or an empty list is absent.
        """
        self._rows = [[_choose(row, places) for places in choices] for row in self._rows]
        self.width = len(choices)

    def drop(self, records: Container[int]) -> None:
        kept = [record for record in range(len(self)) if record not in records]
        self._rows = [self._rows[record] for record in kept]
        self._positions = [self._positions[record] for record in kept]

    def compose(self, columns: Sequence[int], composed: Mapping[bytes, bytes]) -> None:
        """Replace each text of some columns by its NFC, which `composed` has."""
        for row in self._rows:
            for column in columns:
                if given := elements(row[column]):
                    texts = [text if text.isascii() else composed[text] for text in given]
                    row[column] = texts if isinstance(row[column], list) else texts[0]

    def repeat(self, records: Any) -> None:
        """Make the records copies of some of them, which an array of 64 bits gives by number."""
        self._rows = [[*self._rows[record]] for record in records]
        self._positions = [self._positions[record] for record in records]

    def drop_repeats(self, column: int) -> None:
        """Drop each record that has the position of the one before, and its text in a column."""
        keys = [(at, row[column]) for at, row in zip(self._positions, self._rows, strict=True)]
        self.drop(
            {n for n, key in enumerate(keys) if n and key[1] is not None and key == keys[n - 1]}
        )

    def keep(self, column: int, passes: Callable[[Value], bool]) -> None:
        self.drop({record for record, row in enumerate(self._rows) if not passes(row[column])})

    def apply(self, column: int, step: Callable[[bytes], bytes]) -> None:
        for row in self._rows:
            if isinstance(value := row[column], bytes | list):
                row[column] = step(value) if isinstance(value, bytes) else [*map(step, value)]

    def lines(self, column: int | None = None) -> bytes:
        """Return the text of every value, or of those in one column, each ending a line."""
        values = (v for row in self._rows for v in (row if column is None else [row[column]]))
        return b"\n".join([*(text for value in values for text in elements(value)), b""])

    def line_ends(self) -> memoryview:
        """Return where each record ends in `lines()`, as numbers of 32 bits."""
        sizes = (sum(len(t) + 1 for value in row for t in elements(value)) for row in self._rows)
        return memoryview(array("I", accumulate(sizes)))


def _choose(row: Row, choices: Sequence[Choice]) -> Value:
    for column, characters in choices:
        value = row[column]
        if value is None:
            continue
        if value == []:
            return None
        if characters is None or isinstance(value, dict):
            return value
        sliced = [encode(decode(text)[slice(*characters)]) for text in elements(value)]
        return sliced if isinstance(value, list) else sliced[0]
    return None
