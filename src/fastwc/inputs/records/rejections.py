"""An invalid record is an error with its file and line, or under `--skip-invalid` is counted."""

from __future__ import annotations

from collections.abc import Callable

from fastwc.errors import InputError
from fastwc.inputs.records.stats import RecordStats, Skipped


class InvalidRecord(ValueError):
    """A grammar's reason, to which the reader adds the file and the line."""


class RecordTooLong(InvalidRecord):
    """This record cannot be skipped, since the next one's start is not known for sure."""


class NoMatch(Exception):
    """A line in which `--parse` finds no match is no record. It is counted, and is no error."""


class Rejections:
    """The invalid records of one part of a chunk.

    `before()` counts the file's lines before the part. It may read them, so only errors call it.
    If the part has several files, `locate` gives the file and the line for a line of the part.
    """

    def __init__(
        self,
        name: str,
        unit: str = "line",
        skips: bool = False,
        before: Callable[[], int] = lambda: 0,
        locate: Callable[[int], tuple[str, int]] | None = None,
    ) -> None:
        self._unit, self._skips, self._before = unit, skips, before
        self._locate = locate or (lambda number: (name, number))
        self._count = self._lines = 0
        self._first: Skipped | None = None
        self.end_batches()

    def begin_batch(
        self,
        number_of: Callable[[int], int],
        lines_of: Callable[[int], int] = lambda _: 0,
        text_of: Callable[[int], bytes] = lambda _: b"",
    ) -> None:
        """`number_of(position)` gives the line or row of a record, from 1 at the part's start.

        `lines_of(position)` gives how many lines it has, and `text_of(position)` its text, if any.
        """
        self._number_of, self._lines_of, self._last = number_of, lines_of, -1
        self.text_of = text_of
        self._earliest = float("inf") if self._first is None else 0

    def end_batches(self) -> None:
        """Let go of the last batch's text, which a cycle would keep until the next collection."""
        self.begin_batch(lambda position: 1)

    def number_of(self, position: int, is_absolute: bool = False) -> int:
        """Number a record's line or row, from the start of the part or else of the file."""
        return self._number_of(position) + (self._before() if is_absolute else 0)

    def reject(self, position: int, reason: str, lines: int | None = None) -> None:
        if not self._skips:
            raise self.error(position, f"{reason}; `--skip-invalid` leaves such records out")
        self._count += 1
        if position != self._last:  # The elements of a list may be records on the same lines.
            self._lines += self._lines_of(position) if lines is None else lines
        self._last = position
        if position < self._earliest:  # A later step may reject an earlier record of the batch.
            self._earliest = position
            name, number = self._locate(self._number_of(position))
            self._first = Skipped(name, self._unit, number, reason)

    def error(self, position: int, reason: str) -> InputError:
        name, number = self._locate(self._before() + self._number_of(position))
        return InputError(f"{name}: {self._unit} {number}: {reason}")

    def report(self, stats: RecordStats) -> None:
        if self._first:
            stats.saw_skipped(self._count, self._lines, self._first)
