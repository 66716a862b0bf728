"""A file's last row may be the total of the others, which `--sum` and `--stats` must leave out.

No task knows by itself whether a row is a total. So a part's last row is held back if its key is
empty or says "total", and each task tells what its rows add up to. Once all are done, the caller
knows which of those rows are totals, and one more task counts the others.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from operator import add

from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.stats import FileSum, HeldRow
from fastwc.inputs.records.values.types import Number, Row, elements
from fastwc.tokens.text import decode, encode

_TOTAL = rb"(?i)\b(?:sub)?totals?\b"


def may_be_among(keys: Iterable[bytes]) -> bool:
    """Whether some columns, each with a value on every line, may have the key of a total."""
    return any(
        b"total" in lines.lower() or b"\n\n" in b"\n" + lines.replace(b" ", b"") for lines in keys
    )


def is_key_of_total(keys: Row) -> bool:
    texts = [text for value in keys for text in elements(value)]
    is_empty = not b"".join(texts).strip()
    says_total = any(re.search(_TOTAL, text) for text in texts)
    return bool(keys) and keys[0] is not None and (is_empty or says_total)


class LastRow:
    """Watches the batches of one part. They have `width` columns besides those of conditions."""

    def __init__(self, summed: list[int], width: int) -> None:
        self._summed, self._width = summed, width
        self.found = FileSum([0] * len(summed), 0, None)
        self._last: tuple[int, Row, list[list[int]]] | None = None  # its position, values and terms

    def add(self, batch: Batch) -> HeldRow | None:
        """Take in a batch that no condition has filtered. Return a row that is no longer last."""
        self._last, before = None, self.found
        if not (count := len(batch)):
            return None
        totals = [*map(add, before.totals, map(batch.total, self._summed))]
        self.found, row = FileSum(totals, before.rows + count, None), batch.row(count - 1)
        keys = [value for n, value in enumerate(row[: self._width]) if n not in self._summed]
        if is_key_of_total(keys):
            terms = [batch.numbers(count - 1, column) for column in self._summed]
            self._last = batch.position(count - 1), row[: self._width], terms
        return before.last

    def hold_back(self, batch: Batch) -> None:
        """Take the last row out of the batch, if it has passed the conditions."""
        if not self._last or not (count := len(batch)):
            return
        position, row, terms = self._last
        if batch.position(count - 1) == position and batch.row(count - 1) == row:
            batch.drop({count - 1})
            texts = [[*map(decode, elements(value))] for value in row]
            self.found = self.found._replace(last=HeldRow(texts, self._summed, terms))


def put_back(held: HeldRow, batch: Batch) -> None:
    """Make a batch of a row that is no total. Each term is a `Number`, and is still to be read."""
    row: Row = [[*map(encode, texts)] or None for texts in held.texts]
    for column, terms in zip(held.summed, held.terms, strict=True):
        row[column] = [Number(b"%de-18" % term) for term in terms] or None
    batch.clear(len(row))
    batch.add(0, row)
