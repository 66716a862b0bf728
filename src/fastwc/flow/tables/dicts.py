"""A *row* is an item as a dict, in which every record is a dict and every sequence a list."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from fastwc.base.checks import as_list
from fastwc.errors import UsageError
from fastwc.flow.plan.step import Step, brief
from fastwc.flow.run.frames import batches
from fastwc.flow.run.workspace import Workspace

Row = dict[str, Any]
Columns = tuple[str, ...] | None

_PLAIN = frozenset([str, int, float, bool, type(None)])


def check_columns(columns: Any) -> Columns:
    if columns is None:
        return None
    names = tuple(as_list(columns))
    if not names or not all(isinstance(name, str) for name in names) or len({*names}) < len(names):
        raise UsageError(f"columns must be names that differ, not {columns!r}")
    return names


def as_rows(columns: Columns, step: Step, items: Iterable[Any]) -> Iterator[Row]:
    for item in items:
        row = _named(item, columns, step)
        if _PLAIN.issuperset(map(type, row.values())):
            yield row
            continue
        try:
            row = _plain(row)
        except RecursionError:
            raise misfit(step, item, "it is nested too deeply, or holds itself") from None
        yield row


def as_json_lines(step: Step, rows: Iterable[Row], workspace: Workspace) -> None:
    """Write rows as JSON Lines. A lone surrogate is escaped, and so reads back unchanged."""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode

    def line(row: Row) -> str:
        try:
            return encode(row)
        except (TypeError, ValueError) as error:
            raise misfit(step, row, str(error)) from None

    with open(workspace.new_part().path, "wb") as file:
        for batch, _ in batches(rows):
            file.write("\n".join([*map(line, batch), ""]).encode("utf-8", "backslashreplace"))


def misfit(step: Step, item: object, reason: str) -> UsageError:
    return UsageError(f"{step}: cannot make a row of the item {brief(item)}: {reason}")


def _named(item: Any, columns: Columns, step: Step) -> Row:
    members = item if type(item) is dict else _members(item)
    if members is not None:
        if columns is None:
            return members
        if isinstance(item, Mapping) or all(name in members for name in columns):
            return {name: members.get(name) for name in columns}
    if columns is None:
        raise misfit(step, item, "it is no dict, named tuple or dataclass, so give columns=")
    is_sequence = isinstance(item, tuple | list)
    if members is not None and not is_sequence:
        raise misfit(step, item, f"it lacks one of the columns {', '.join(columns)}")
    values: Sequence[Any] = item if is_sequence else [item]
    if len(values) != len(columns):
        raise misfit(step, item, f"columns= names {len(columns)}, and it has {len(values)}")
    return dict(zip(columns, values, strict=True))


def _members(value: Any) -> Row | None:
    if isinstance(value, tuple):
        return dict(zip(value._fields, value, strict=True)) if hasattr(value, "_fields") else None
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if (members := value if kind is dict else _members(value)) is not None:
        return {name: _plain(member) for name, member in members.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, UUID | PurePath) or kind.__name__ == "ObjectId":
        return str(value)
    if kind.__name__ in ("NAType", "NaTType"):  # the missing values of pandas
        return None
    if kind.__module__ == "numpy" and hasattr(value, "dtype"):
        # In nanoseconds, a time would become an integer.
        is_time = value.dtype.kind in "mM"
        found = (value.astype(f"{value.dtype.kind}8[us]") if is_time else value).tolist()
        return _plain(found) if isinstance(found, list) else found
    return value


def _as_text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError(f"JSON has no type for the {type(value).__name__} {brief(value)}")
