"""What the readers found out about records, added up over the parts of the input in their order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import add
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, some
from fastwc.inputs.formats import Format
from fastwc.tokens.selectors import TEXT_COLUMN

NO_FORMAT = (
    "has no columns that fastwc knows by itself; name its format with `--records` "
    "(csv, jsonl, json, logfmt, access or syslog), or its columns with `--parse`"
)
MOST_KEYS = 2000  # Each record of a batch has room for all columns, however few it fills.
_MOST_COLUMNS_SHOWN = 50


class Skipped(NamedTuple):
    name: str
    unit: str  # "line" or "row"
    number: int
    reason: str


class HeldRow(NamedTuple):
    """A row that may be a total, and is not counted until that is known. See `totals`."""

    texts: list[list[str]]  # the elements of each column
    summed: list[int]  # the columns of its figures
    terms: list[list[int]]  # the numbers in each of those, in units of 10**-18


class FileSum(NamedTuple):
    """What some rows of a file add up to, whether they pass the conditions or not."""

    totals: list[int]  # one for each column that is added up
    rows: int
    last: HeldRow | None

    @property
    def ends_in_total(self) -> bool:
        """A row of totals may leave a column blank, or give its mean. Zeros prove nothing."""
        if self.last is None or self.rows < 2:
            return False
        pairs = zip(self.last.terms, self.totals, strict=True)
        matching = [total for terms, total in pairs if 2 * sum(terms) == total]
        return any(matching) or len(matching) == len(self.totals)


class RecordStats:
    """Every attribute is JSON data."""

    def __init__(self) -> None:
        self.lacking: dict[str, list[str]] = {}  # for each file with records, the names none had
        self.first_columns: list[str] = []  # of the first file with records
        self.read = 0  # lines, or rows of tables
        self.parsed = 0  # the records in those
        self.kept = 0  # those of them that are valid, and pass `--where`
        self.skipped = 0
        self.skipped_lines = 0  # the lines that those records are on
        self.unmatched = 0  # the lines in which `--parse` found no match
        self.untimed = 0  # the records that were left out for having no time
        self.newest = ""  # the latest second of any record, under `--last`
        self.first_skipped: Skipped | None = None
        self.lines_read: dict[str, int] = {}  # in each file, to number a later part's lines
        self.other_keys: list[str] = []  # sorted, if the spec `notes_other_keys`
        self.left_out: list[str] = []  # files of a folder that cannot be records
        self.sums: dict[str, FileSum] = {}  # for each file, under `--sum`
        self.held: list[tuple[str, HeldRow]] = []  # with their files; other rows came after them
        # For each column that is added up: its units, each with the first file to have it.
        self.units: dict[str, dict[str, str]] = {}

    def saw_sum(self, name: str, found: FileSum) -> None:
        """Add the next part of a file."""
        if found.rows:
            totals, rows, last = self.sums.get(name, ([0] * len(found.totals), 0, None))
            self.held += [(name, last)] if last else []
            totals = [*map(add, totals, found.totals)]
            self.sums[name] = FileSum(totals, rows + found.rows, found.last)

    def take_held_rows(self) -> list[tuple[str, HeldRow]]:
        """Once all input is read: give up the rows that were held back, and are no totals."""
        held, self.held = self.held, []
        for name, found in self.sums.items():
            if found.last and not found.ends_in_total:
                held.append((name, found.last))
                self.sums[name] = found._replace(last=None)
        return held

    def saw_records(self, name: str, columns: list[str], lacking: list[str]) -> None:
        if not self.lacking:
            self.first_columns = columns[: _MOST_COLUMNS_SHOWN + 1]
        self.lacking[name] = [text for text in self.lacking.get(name, lacking) if text in lacking]

    def saw_skipped(self, count: int, lines: int, first: Skipped) -> None:
        """`first` is numbered from the start of the next part of its file."""
        self.skipped, self.skipped_lines = self.skipped + count, self.skipped_lines + lines
        if self.first_skipped is None:
            before = self.lines_read.get(first.name, 0)
            self.first_skipped = first._replace(number=before + first.number)

    def saw_keys(self, keys: Iterable[str]) -> None:
        if len(self.other_keys) <= MOST_KEYS:
            self.other_keys = sorted({*self.other_keys, *keys})

    def saw_lines(self, name: str, count: int) -> None:
        self.lines_read[name] = self.lines_read.get(name, 0) + count

    def add(self, other: dict[str, Any]) -> None:
        """Add the attributes of the next task's."""
        for name, lacking in other["lacking"].items():
            self.saw_records(name, other["first_columns"], lacking)
        self.read += other["read"]
        self.parsed += other["parsed"]
        self.kept += other["kept"]
        if other["skipped"]:
            first = Skipped(*other["first_skipped"])
            self.saw_skipped(other["skipped"], other["skipped_lines"], first)
        self.unmatched += other["unmatched"]
        self.untimed += other["untimed"]
        self.newest = max(self.newest, other["newest"])
        for name, count in other["lines_read"].items():
            self.saw_lines(name, count)
        self.left_out += other["left_out"]
        self.saw_keys(other["other_keys"])
        self.held += [(name, HeldRow(*row)) for name, row in other["held"]]
        for name, (totals, rows, last) in other["sums"].items():
            self.saw_sum(name, FileSum(totals, rows, last and HeldRow(*last)))
        for column, units in other["units"].items():
            known = self.units.setdefault(column, {})
            known |= {unit: name for unit, name in units.items() if unit not in known}

    def check(self, implies_column: bool = False) -> None:
        """Once all input is read: refuse a column that no record had."""
        if self.left_out and not self.lacking:
            raise InputError(f"{self.left_out[0]}: {NO_FORMAT}")
        for column, units in self.units.items():
            if len(units) > 1:
                (unit, name), (other_unit, other) = [*units.items()][:2]
                raise InputError(
                    f"{column} has {unit} in {name}, but {other_unit} in {other}; count them apart"
                )
        for column, names in self._files_lacking().items():
            if len(names) == len(self.lacking):
                shown = _shown(self.first_columns)
                has = f"; the first has {shown}" if shown else ""
                if implies_column and column == TEXT_COLUMN.text:
                    raise no_text(names[0], None, self.first_columns)
                raise InputError(f"{names[0]}: no record has the column '{column}'{has}")

    def warnings(self) -> list[str]:
        """One line for each kind, however many files it is about."""
        messages = [
            f"{some(names)}: no record has the column '{column}'"
            for column, names in self._files_lacking().items()
        ]
        if self.left_out:
            messages.append(f"{some(self.left_out)}: not records, and left out")
        if totals := [name for name, found in self.sums.items() if found.ends_in_total]:
            messages.append(f"{some(totals)}: left out the last row, which is the others' total")
        if self.first_skipped:
            name, unit, number, reason = self.first_skipped
            first = f"{name}: {unit} {number}: {reason}"
            lines = f", on {_lines(self.skipped_lines)}" if self.skipped_lines else ""
            messages.append(f"{self.skipped:,} skipped as invalid{lines}; the first is {first}")
        if self.untimed:
            messages.append(f"left out {self.untimed:,} of {self.parsed:,} records, with no time")
        if self.unmatched and self.parsed:  # With no match at all, the empty result says so.
            messages.append(f"left out {_lines(self.unmatched)} that `--parse` did not match")
        return messages

    def _files_lacking(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for name, lacking in self.lacking.items():
            for column in lacking:
                files.setdefault(column, []).append(name)
        return files


def no_text(name: str, row: Format | None, columns: Sequence[str]) -> InputError:
    """Refuse to count the words of records that do not say where those are."""
    title, is_text = row.title if row else "records", not row or row.kind == "text"
    if not columns and not is_text:
        return InputError(f"{name}: is {title} with no columns")
    if not columns:
        return InputError(
            f'{name}: is {title} with no columns; write each text as {{"text": ...}} or on a '
            "line of its own, or count it as it is with `--records text`"
        )
    cures = ["name a column with `--column` or `--field`"]
    if is_text:  # The only column of a list of words is no header.
        cures.insert(len(columns) > 1, "count it as it is with `--records text`")
    return InputError(
        f"{name}: is {title} with no column 'text'; it has {_shown(columns)}; {', or '.join(cures)}"
    )


def _shown(columns: Sequence[str]) -> str:
    more = ", ..." if len(columns) > _MOST_COLUMNS_SHOWN else ""
    return ", ".join(columns[:_MOST_COLUMNS_SHOWN]) + more


def _lines(count: int) -> str:
    return "1 line" if count == 1 else f"{count:,} lines"
