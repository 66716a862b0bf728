"""Which text of the input is counted: its encoding, its column, and its lines."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from fastwc.errors import UsageError
from fastwc.inputs import encodings
from fastwc.tokens import patterns
from fastwc.tokens.rule import Regex


class SelectOptions(TypedDict, total=False):
    encoding: str | None
    column: str | None
    grep: Regex | Sequence[Regex] | None
    exclude_lines: Regex | Sequence[Regex] | None


class LineTest(NamedTuple):
    pattern: str
    keep: bool  # whether the lines that match are kept or dropped


class Selection(NamedTuple):
    encoding: str | None = None
    column: str | None = None
    grep: tuple[str, ...] = ()
    exclude_lines: tuple[str, ...] = ()

    @property
    def filters_lines(self) -> bool:
        return bool(self.grep or self.exclude_lines)

    @property
    def line_tests(self) -> list[LineTest]:
        kept = [LineTest(pattern, keep=True) for pattern in self.grep]
        return kept + [LineTest(pattern, keep=False) for pattern in self.exclude_lines]


def make_selection(
    encoding: Any = None, column: Any = None, grep: Any = None, exclude_lines: Any = None
) -> Selection:
    if column is not None and not isinstance(column, str):
        raise UsageError(f"column must be a name, not {column!r}")
    return Selection(
        None if encoding is None else encodings.check(encoding),
        column,
        patterns.check_each("grep", grep),
        patterns.check_each("exclude_lines", exclude_lines),
    )
