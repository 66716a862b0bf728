"""Which text of the input is counted: its encoding, its column, and its lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse
from typing import Any, NamedTuple, TypedDict

from fastwc.errors import UsageError
from fastwc.inputs import encodings
from fastwc.tokens import patterns
from fastwc.tokens.rule import Regex
from fastwc.tokens.text import Bytes, encode, split_lines


class SelectOptions(TypedDict, total=False):
    encoding: str | None
    column: str | None
    grep: Regex | Sequence[Regex] | None
    exclude_lines: Regex | Sequence[Regex] | None


class Selection(NamedTuple):
    encoding: str | None = None
    column: str | None = None
    grep: tuple[str, ...] = ()
    exclude_lines: tuple[str, ...] = ()

    @property
    def filters_lines(self) -> bool:
        return bool(self.grep or self.exclude_lines)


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


def line_filters(selection: Selection, kernel: str) -> list[Callable[[Bytes], Bytes]]:
    """Make the functions that a block of whole lines goes through. Substrings go first."""
    tests = [(pattern, True) for pattern in selection.grep]
    tests += [(pattern, False) for pattern in selection.exclude_lines]
    filters: list[Callable[[Bytes], Bytes]] = []
    searches = []
    for pattern, keep in tests:
        if kernel != "python" and (needle := patterns.literal(pattern)):
            from fastwc._native.scan import Kernel

            filters.append(partial(Kernel(kernel).grep, needle=needle, keep=keep))
        else:
            searches.append((filter if keep else filterfalse, re.compile(pattern).search))
    return [*filters, partial(_search_lines, searches)] if searches else filters


def _search_lines(searches: Sequence[tuple[Any, Callable[[str], object]]], block: Bytes) -> bytes:
    lines = split_lines(block)
    for select, search in searches:
        lines = select(search, lines)
    return encode("\n".join([*lines, ""]))
