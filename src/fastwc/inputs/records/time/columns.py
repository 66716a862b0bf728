"""Which column has a record's time, if the user has named none. The first files decide."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.records import detection
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.parts import SettledSteps
from fastwc.inputs.records.time.periods import IN_LINE
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.steps import reading_in
from fastwc.inputs.records.values.times import Times
from fastwc.inputs.records.where.conditions import Condition
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source, unbundled
from fastwc.tokens.selectors import Selector

_NAMES = ("time", "ts", "timestamp", "@timestamp", "__realtime_timestamp")
_ANY_NAME = Selector("time", "time")
_MOST_FILES, _MOST_COLUMNS = 20, 100


def with_time(
    sources: Sequence[Source], spec: ReadSpec, head: bytes | None = None, is_open: bool = False
) -> Selection:
    """Return the selection with its time's column. `head` is for a text that a program holds.

    The spec `is_open` if only records are to be counted, so that no option names their text.
    """
    period, first = spec.selection.period, ""
    for source in islice(unbundled(sources), _MOST_FILES):
        file = _File(source, spec, head, is_open)
        if column := next(file.columns_of_times(), None):
            return spec.selection.with_period(period._replace(column=column))
        first = first or (source.name if file.has_text else "")
    if first:
        raise InputError(
            f"{first}: has no time that fastwc knows; "
            "name its column or fields with `--time`, and how it is written with `--time-format`"
        )
    return spec.selection.with_period(period._replace(column=IN_LINE))


def with_named_time(
    sources: Sequence[Source], spec: ReadSpec, column: Selector, is_open: bool
) -> list[Source]:
    """Where only records are counted, a log beside a table is records too, if it has the column."""
    plain = unbundled(source for source in sources if source.is_plain)
    for source in islice(plain, _MOST_FILES):
        file = _File(
            source._replace(is_plain=False), spec._replace(selectors=(column,)), None, False
        )
        if file.has_text and not (is_open and file.reading(column)):
            raise InputError(
                f"{source.name}: is plain text, but the time of other inputs is their column "
                f"{column.text!r}; count them apart, or give `--records text` to read all as lines"
            )
    return [source._replace(is_plain=False) for source in sources]


class _File:
    def __init__(self, source: Source, spec: ReadSpec, head: bytes | None, is_open: bool) -> None:
        if head is None and not source.table_format:
            head = (source.stream or Stream(source, spec.selection)).head(HEAD_BYTES)
        self._source, self._spec, self._head = source, spec, head
        if is_open:  # The first selector is yet to be chosen, so take one that this file can have.
            has_names = source.table_format or (head or b"").lstrip()[:1] in (b"{", b"[")
            is_named = has_names and spec.selection.names_records and not spec.selection.parse
            first = _ANY_NAME if is_named else _numbered(1)
            self._spec = spec._replace(selectors=(first, *spec.selection.beside))
        self.has_text = head is None or bool(head.strip())

    def columns_of_times(self) -> Iterator[Selector]:
        """Bare digits may be ids or sizes, so they are times only under a name that says so."""
        if not self.has_text:
            return
        names, width, _ = self._columns(self._spec)
        columns = [Selector(name, name) for name in names] or map(_numbered, range(1, width + 1))
        for column in islice(columns, _MOST_COLUMNS):
            if (reading := self.reading(column)) and _has_marks(reading):
                yield column
        yield from (Selector(name, name) for name in names if name.strip().lower() in _NAMES)
        if self._head and self.reading(IN_LINE, least_share=0):
            yield IN_LINE

    def reading(self, column: Selector, least_share: float = 0.5) -> Reading | None:
        """Return how a column writes times, if enough of its first values are times."""
        test = Condition(column.then(Reading(("time",), is_tolerant=True)), "=", ())
        selection = self._spec.selection._replace(where=(*self._spec.selection.where, test))
        with suppress(InputError, UsageError):
            spec = self._spec._replace(selection=selection)
            reading = reading_in(self._columns(spec)[2], spec.tested_columns[-1])
            # A date whose day may come first has no share, but is surely a time.
            if reading and (reading.share > least_share or _is_unsettled(reading)):
                return reading
        return None

    def _columns(self, spec: ReadSpec) -> tuple[Sequence[str], int, SettledSteps]:
        """Return the names of the columns, how many cells a row of CSV has, and the steps."""
        if self._head is not None:
            layout = detection.of_text(self._source, self._head, spec)
            return layout.columns, getattr(layout.dialect, "width", 0), layout.steps
        from fastwc.inputs.records.arrow.parts import TablePart

        table = TablePart(FileRange(self._source, 0, self._source.size), ReadContext(spec))
        return table.columns, 0, table.steps


def _numbered(number: int) -> Selector:
    return Selector(str(number), None, ((number, number),))


def _has_marks(reading: Reading) -> bool:
    form = reading.spelling.forms[0]
    return isinstance(form, Times) and not form.size


def _is_unsettled(reading: Reading) -> bool:
    return getattr(reading.spelling.forms[0], "is_unsettled", False)
