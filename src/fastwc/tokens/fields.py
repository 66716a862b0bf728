"""Fields of a line: the `--field` list, and the plain-Python way to cut by it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from fastwc.base.checks import as_list
from fastwc.errors import UsageError

T = TypeVar("T")

_ITEM = r"(-?[1-9]\d{0,8})(?:(-)(-?[1-9]\d{0,8})?)?"
# A backslash pairs with the next one, so that the quote after `\\` closes the field.
_QUOTED = r'"((?:\\["\\]|""|[^"])*+)"?'


def parse_list(field: Any) -> tuple[tuple[int, int], ...]:
    """Read a field list as (first, last) ranges.

    >>> parse_list("3,1,2-4,6-,-1")
    ((3, 3), (1, 1), (2, 4), (6, -1), (-1, -1))
    """
    ranges = []
    for item in ",".join(map(str, as_list(field))).split(","):
        if not (match := re.fullmatch(_ITEM, item.strip())):
            raise UsageError(
                f"field must list fields from 1, such as 7, 3,1, 6-, 2-4 or -1, not {field!r}"
            )
        first = int(match[1])
        last = int(match[3] or -1) if match[2] else first
        if first > last and first * last > 0:
            raise UsageError(f"field: the range {item} runs backwards")
        ranges.append((first, last))
    return tuple(ranges)


def parse_delimiter(delimiter: Any, quoted: bool) -> str:
    if not isinstance(delimiter, str) or not re.fullmatch("[^\r\n\ud800-\udfff]+", delimiter):
        raise UsageError(f"delimiter must be some text without a line end, not {delimiter!r}")
    if quoted and '"' in delimiter:
        raise UsageError("`--quoted` conflicts with a `--delimiter` that holds a quote")
    return delimiter.replace("\\t", "\t")


def picker(
    ranges: tuple[tuple[int, int], ...], delimiter: str, quoted: bool
) -> Callable[[str], Iterable[str]]:
    """Make the function that gives a line's token, or none if it is empty or too short.

    Fields are `quoted` only between blanks. With a delimiter that is CSV, which a reader splits.
    """
    split = _quoted_splitter() if quoted else _plain_splitter(delimiter)

    def pick_from(line: str) -> Iterable[str]:
        picked = pick(split(line), ranges) if line else None
        return () if picked is None else ((delimiter or " ").join(picked),)

    return pick_from


def pick(fields: list[T], ranges: tuple[tuple[int, int], ...]) -> list[T] | None:
    """Return the fields in some ranges, or None if there are too few."""
    picked = []
    for first, last in ranges:
        start = first - 1 if first > 0 else len(fields) + first
        stop = last if last > 0 else len(fields) + last + 1
        if not 0 <= start < stop <= len(fields):
            return None
        picked += fields[start:stop]
    return picked


def _plain_splitter(delimiter: str) -> Callable[[str], list[str]]:
    if delimiter:
        return lambda line: line.split(delimiter)
    return re.compile(r"[^ \t]+").findall


def _quoted_splitter() -> Callable[[str], list[str]]:
    """Split at runs of blanks. A quote opens a field only at its start; text after it is kept."""
    field = re.compile(rf"(?=[^ \t])(?:{_QUOTED})?([^ \t]*)")
    escape = re.compile(r'(\\\\)|[\\"]"')

    def unescaped(inside: str) -> str:
        return escape.sub(lambda match: match[1] or '"', inside) if '"' in inside else inside

    return lambda line: [unescaped(inside) + after for inside, after in field.findall(line)]
