"""A selector picks a value of a record: a column by its name, or fields by their numbers."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import Any, Protocol, TypeAlias

from fastwc.base.checks import as_list
from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.tokens import fields

Ranges: TypeAlias = tuple[tuple[int, int], ...]  # (first, last): from 1, or back from -1

_SLICED = r"(?s)(.+)\[ *(-?[0-9]{1,9})? *: *(-?[0-9]{1,9})? *\]"
_NUMBERS = r"[-,\s\d]*"


class Slice(NamedTuple):
    """The step that keeps some characters. It is done as the value is picked, so it comes first."""

    start: int | None
    stop: int | None


class Step(Hashable, Protocol):
    """What is done to each value of a selector, or to each element of a list."""

    def apply(self, text: bytes) -> bytes:
        """Do the step in plain Python."""

    def native(self) -> Any:
        """Return the native form of the step, which has `apply(batch, column)`."""


class Selector(NamedTuple):
    """With neither a name nor fields, it picks the record's whole line."""

    text: str = ""  # as the user wrote it, which may itself be a column's name
    name: str | None = None  # without the slice
    fields: Ranges = ()  # With a name too, these apply if CSV has no such column.
    steps: tuple[Slice | Step, ...] = ()

    @property
    def characters(self) -> Slice | None:
        return self.steps[0] if self.steps and isinstance(self.steps[0], Slice) else None

    @property
    def later_steps(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if not isinstance(step, Slice))

    def then(self, step: Step | None) -> Selector:
        return self if step is None else self._replace(steps=(*self.steps, step))


def parse(given: Any) -> Selector:
    """Read a selector as `--field` and `--where` take it.

    >>> parse("time[:13]")
    Selector(text='time[:13]', name='time', fields=(), steps=(Slice(start=None, stop=13),))
    >>> parse("3,1").fields
    ((3, 3), (1, 1))
    """
    items = as_list(given)
    text = ",".join(map(str, items))
    base, steps = _split_slice(text)
    if re.fullmatch(_NUMBERS, base) or not all(isinstance(item, str) for item in items):
        return Selector(text, None, fields.parse_list(base), steps)
    if len(items) > 1:
        raise UsageError(f"field takes one name, not {items!r}")
    return Selector(text, base, (), steps)


def parse_several(given: Any) -> list[Selector]:
    """Parse a list of several selectors. A list of field numbers counts as one selector.

    >>> [len(parse_several(given)) for given in (["a", "b"], "1[:3],2", "a,b", [3, 1])]
    [2, 2, 0, 0]
    """
    if isinstance(given, str) and parse(given).name is not None:
        parts = split(given)
        return parts if all(part.name is None for part in parts) else []
    if not isinstance(given, list | tuple) or len(given) < 2:
        return []
    if not any(isinstance(item, str) and not re.fullmatch(_NUMBERS, item) for item in given):
        return []
    return [*map(parse, given)]


def split(text: str) -> list[Selector]:
    """Read selectors between commas. Return none if any is not valid, as in `size,0`."""
    try:
        return [parse(part.strip()) for part in text.split(",")]
    except UsageError:
        return []


def parse_column(text: str) -> Selector:
    """Read a selector as `--column` takes it. Even a number is a name."""
    base, steps = _split_slice(text)
    cell = fields.parse_list(base) if re.fullmatch("-?[1-9][0-9]{0,8}", base) else ()
    return Selector(text, base, cell, steps)


def _split_slice(text: str) -> tuple[str, tuple[Slice, ...]]:
    if not (match := re.fullmatch(_SLICED, text)):
        return text, ()
    start, stop = (None if end is None else int(end) for end in match.group(2, 3))
    return match[1], (Slice(start, stop),)


TEXT_COLUMN = Selector("text", "text")  # Its words are those of a record, if no column is named.
