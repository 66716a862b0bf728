"""Which text of the input is counted: its files, encoding, records, columns and lines."""

import os
import re
from collections.abc import Sequence
from typing import Any, Literal, Self, TypedDict

from fastwc.base.checks import as_list, check_names, check_switches
from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.inputs.discover.file_filter import FileChoice
from fastwc.inputs.formats import RECORD_FORMATS
from fastwc.inputs.read import encodings
from fastwc.inputs.records.where import conditions
from fastwc.inputs.records.where.conditions import Condition
from fastwc.tokens import fields, patterns, selectors
from fastwc.tokens.rule import Regex
from fastwc.tokens.selectors import Selector


class FileOptions(TypedDict, total=False):
    include: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    gitignore: bool
    skip_binary: bool


class SelectOptions(FileOptions, total=False):
    encoding: str | None
    strip_ansi: bool
    records: (
        Literal["csv", "jsonl", "json", "logfmt", "access", "syslog", "parquet", "arrow", "text"]
        | None
    )
    parse: Regex | None
    header: bool | None
    skip_invalid: bool
    where: str | Sequence[str] | None
    decimal: Literal[".", ","] | None
    time_format: str | None
    time_zone: str | None
    time: int | str | None
    since: Any
    until: Any
    column: str | Sequence[str] | None
    grep: Regex | Sequence[Regex] | None
    exclude_lines: Regex | Sequence[Regex] | None


class LineTest(NamedTuple):
    pattern: str
    keep: bool  # whether the lines that match are kept or dropped


class Selection(NamedTuple):
    encoding: str | None = None
    records: str | None = None  # one of RECORD_FORMATS, if the user named it
    parse: str | None = None
    header: bool | None = None
    skip_invalid: bool = False
    where: tuple[Condition, ...] = ()
    columns: tuple[Selector, ...] = ()
    grep: tuple[str, ...] = ()
    exclude_lines: tuple[str, ...] = ()
    # How a record is split into cells or fields, where the token rule does not say.
    delimiter: str = ""
    quoted: bool | None = None
    # What a summary needs to know of each record, besides its text.
    beside: tuple[Selector, ...] = ()
    by_file: bool = False
    files: FileChoice = FileChoice()
    strip_ansi: bool = True
    is_verbatim: bool = False  # whether marks and padding stay, since the tokens are a model's
    # What `discover.classification` has found out from the files.
    has_records: bool = False  # whether some are records, even if no option says so
    implies_column: bool = False  # whether `columns` is the column `text`, which nobody named
    has_several_files: bool = False
    # How values are written, where the user has said so.
    decimal: str = ""
    time_format: str = ""
    time_zone: int | str | None = None  # an offset in seconds, or a zone's name
    period: Any = None  # a `Period`, if records are kept or grouped by their time

    @property
    def picks_text(self) -> bool:
        """Whether any option says more than which files are read, and how values are written."""
        return self._replace(decimal="", time_format="", time_zone=None) != Selection(
            files=self.files, has_several_files=self.has_several_files
        )

    @property
    def is_utf8(self) -> bool:
        return self.encoding in (None, "utf-8")

    @property
    def keeps_bytes(self) -> bool:
        """Whether the user has asked for the bytes as they are: stray ones, NULs and marks."""
        return self.encoding == "utf-8"

    @property
    def names_records(self) -> bool:
        """Whether the input is to be records, and not plain lines."""
        others = [*self.beside, *(condition.selector for condition in self.where)]
        has_names = self.columns or any(selector.name is not None for selector in others)
        has_format = self.records not in (None, "text") or self.parse or self.header is not None
        return bool(has_names or has_format or self.is_quoted_table or self.has_records)

    @property
    def reads_values(self) -> bool:
        """Whether any step needs a value of each record or line."""
        return bool(self.where or self.period or self.beside or self.names_records)

    @property
    def is_quoted_table(self) -> bool:
        """Whether `--quoted` and `--delimiter` together say that the input is CSV."""
        return bool(self.quoted and self.delimiter)

    @property
    def keeps_records_apart(self) -> bool:
        """Whether it matters which record, or which file, a token comes from."""
        return bool(self.beside) or self.by_file

    @property
    def filters_lines(self) -> bool:
        return bool(self.grep or self.exclude_lines)

    @property
    def line_tests(self) -> list[LineTest]:
        kept = [LineTest(pattern, keep=True) for pattern in self.grep]
        return kept + [LineTest(pattern, keep=False) for pattern in self.exclude_lines]

    @property
    def text_tests(self) -> list[LineTest]:
        """The tests on the lines of a column that the user has named."""
        return self.line_tests if self.columns and not self.implies_column else []

    @property
    def record_tests(self) -> list[LineTest]:
        """The tests on the lines of the input itself."""
        return [] if self.text_tests else self.line_tests

    @property
    def lacks_time(self) -> bool:
        """Whether the input has yet to show which column has a record's time."""
        return self.period is not None and self.period.column is None

    def with_period(self, period: Any) -> Self:
        """Once its column is known, the time is read as that of a condition which always holds."""
        if period.column is None or period.per:
            return self._replace(period=period)
        return self._replace(
            period=period, where=(*self.where, Condition(period.selector, "!=", ()))
        )

    def split_by(self, delimiter: Any, quoted: Any) -> Self:
        checked = "" if delimiter is None else fields.parse_delimiter(delimiter, quoted)
        return self._replace(delimiter=checked, quoted=quoted)


def make_selection(
    encoding: Any = None,
    records: Any = None,
    parse: Any = None,
    header: Any = None,
    skip_invalid: Any = False,
    where: Any = None,
    column: Any = None,
    grep: Any = None,
    exclude_lines: Any = None,
    include: Any = None,
    exclude: Any = None,
    gitignore: Any = False,
    skip_binary: Any = False,
    strip_ansi: Any = None,
    decimal: Any = None,
    time_format: Any = None,
    time_zone: Any = None,
    time: Any = None,
    since: Any = None,
    until: Any = None,
) -> Selection:
    """Check the options as the user gave them."""
    if decimal not in (None, ".", ","):
        raise UsageError(f"`--decimal` must be '.' or ',', not {decimal!r}")
    if time_format is not None or time_zone is not None:
        from fastwc.inputs.records.values import times, zones

        time_format = None if time_format is None else times.parse_format(time_format)
        time_zone = None if time_zone is None else zones.parse(time_zone)
    if records is not None:
        check_names([str(records)], RECORD_FORMATS, "format of records")
    if parse is not None:
        parse = patterns.check("parse", parse)
        if records is not None:
            raise UsageError("`--records` and `--parse` conflict: choose one way to read records")
        if not re.compile(parse).groupindex:
            raise UsageError(f"parse: '{parse}' has no named group, such as (?P<name>...)")
    check_switches(header=header, skip_invalid=skip_invalid, strip_ansi=strip_ansi)
    check_switches(gitignore=gitignore, skip_binary=skip_binary)
    if header is not None and (parse or records not in (None, "csv")):
        raise UsageError(f"`--{'header' if header else 'no-header'}` is only for CSV")
    columns = as_list(column)
    if not all(isinstance(name, str) for name in columns):
        raise UsageError(f"column must be a name, or a list of them, not {column!r}")
    selection = Selection(
        encoding=None if encoding is None else encodings.check(encoding),
        records=records,
        parse=parse,
        header=None if header is None else bool(header),
        skip_invalid=bool(skip_invalid),
        where=tuple(
            c for text in as_list(where) for c in conditions.parse(text, time_format or "")
        ),
        decimal=decimal or "",
        time_format=time_format or "",
        time_zone=time_zone,
        columns=tuple(map(selectors.parse_column, columns)),
        grep=patterns.check_each("grep", grep),
        exclude_lines=patterns.check_each("exclude_lines", exclude_lines),
        strip_ansi=strip_ansi is None or bool(strip_ansi),
        files=FileChoice(
            _globs("include", include),
            _globs("exclude", exclude),
            bool(gitignore),
            bool(skip_binary),
        ),
    )
    if time is None and since is None and until is None:
        return selection
    from fastwc.inputs.records.time.periods import make_period

    return selection.with_period(make_period(time, since, until, selection.time_format))


def _globs(option: str, given: Any) -> tuple[str, ...]:
    """A shell completes a name as `./name`, which git would never match; it means `/name`."""
    globs = [os.fspath(glob) if isinstance(glob, os.PathLike) else glob for glob in as_list(given)]
    if not all(isinstance(glob, str) and glob.strip() for glob in globs):
        raise UsageError(f"`--{option}` needs a pattern such as '*.txt', not {given!r}")
    return tuple(re.sub(r"^(!?)\./", r"\1/", glob) for glob in globs)
