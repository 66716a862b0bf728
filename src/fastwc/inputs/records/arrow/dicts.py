"""The rows of an Arrow batch as Python objects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import pyarrow as pa

from fastwc.inputs.records.arrow.arrays import from_integers


def python_values(column: Any, name: str) -> list[Any]:
    """Return an array's values. A map is a dict."""
    try:
        values: list[Any] = column.to_pylist(
            maps_as_pydicts="lossy" if _has_map(column.type) else None
        )
    except (OverflowError, ValueError) as error:  # such as a date in the year 10000
        raise pa.ArrowInvalid(
            f"the column '{name}' has a value that Python cannot hold: {error}"
        ) from error
    return values


def as_dicts(
    keys: Sequence[str], columns: Sequence[list[Any]], count: int
) -> Iterator[dict[str, Any]]:
    rows = zip(*columns, strict=True) if columns else repeat((), count)
    return map(dict, map(zip, repeat(keys), rows))


def taken(rows: Any, numbers: list[int]) -> Any:
    """Take some rows without importing pandas, even if they have views of strings."""
    try:
        return rows.take(from_integers(numbers))
    except pa.ArrowNotImplementedError:
        return pa.concat_batches([rows.slice(number, 1) for number in numbers])


def _has_map(kind: Any) -> bool:
    return pa.types.is_map(kind) or any(
        _has_map(kind.field(n).type) for n in range(kind.num_fields)
    )
