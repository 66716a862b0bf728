"""Types whose stored values are not what they mean, such as the ordinal of a pandas `Period`."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from fastwc.errors import require
from fastwc.inputs.records.arrow import arrays

_NAME, _PARAMETERS = b"ARROW:extension:name", b"ARROW:extension:metadata"
_OPAQUE = ("arrow.opaque", "arrow.parquet.variant", "parquet.variant")


class UnreadableType(pa.ArrowNotImplementedError):  # type: ignore[misc]
    """A column has no text. The reader adds the name of the file."""


def has_none(field: Any) -> bool:
    return _NAME not in (field.metadata or {})


def meaning(column: str, array: Any, field: Any, mark: str | None) -> Any:
    """Return an array of a plain type that has the meaning of a column's innermost values.

    An extension's name is in the array's type if some library has registered it, and else in
    `field`. `mark` names a type of which pyarrow knows nothing.
    """
    metadata = field.metadata or {}
    name, parameters = mark or metadata.get(_NAME, b"").decode(), metadata.get(_PARAMETERS)
    if isinstance(kind := array.type, pa.BaseExtensionType):
        name, array = kind.extension_name, array.storage
        parameters = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else None
    if name in _MEANINGS:
        try:
            return _MEANINGS[name](array, parameters)
        except (ValueError, TypeError, LookupError, ImportError) as error:
            raise UnreadableType(f"the column '{column}' has the type {name}: {error}") from error
    is_plain = arrays.is_string(array.type) or pa.types.is_nested(array.type)
    if name and (name in _OPAQUE or not is_plain):
        raise UnreadableType(f"the column '{column}' has the type {name}; store it as text")
    return array


def _periods(ordinals: Any, parameters: bytes) -> Any:
    pd = require("pandas", "pandas")
    dtype, distinct = pd.PeriodDtype(json.loads(parameters)["freq"]), ordinals.dictionary_encode()
    periods = pd.arrays.PeriodArray(arrays.integers(distinct.dictionary), dtype=dtype)
    return pa.array(periods.astype(str), pa.large_string()).take(distinct.indices)


def _uuids(stored: Any, _: Any) -> Any:
    digits = np.frombuffer(_slots(stored, "V16").tobytes().hex().encode(), np.uint8)
    data = np.insert(digits.reshape(-1, 32), [8, 12, 16, 20], ord("-"), axis=1).tobytes()
    offsets = np.arange(len(stored) + 1, dtype=np.int64) * 36
    return arrays.with_nulls_of(stored, offsets, data).view(pa.large_string())


def _parquet_intervals(stored: Any, _: Any) -> Any:
    months, days, milliseconds = _slots(stored, "(3,)<u4").astype(np.int64).T
    return arrays.interval_texts(stored, months, days, milliseconds * 10**6).view(pa.large_string())


def _wide_integers(stored: Any, _: Any, is_signed: bool) -> Any:
    words = np.zeros((len(stored), 4), np.int64)
    words[:, :2] = _slots(stored, "(2,)<i8")
    words[:, 2:] = words[:, 1:2] >> 63 if is_signed else 0
    validity = stored.is_valid().buffers()[1] if stored.null_count else None
    return pa.Array.from_buffers(
        pa.decimal256(39), len(stored), [validity, pa.py_buffer(words.ravel())]
    )


def _slots(stored: Any, dtype: str) -> Any:
    """A file may give any type the name of an extension, so the width is checked."""
    return arrays.slots(stored.cast(pa.binary(np.dtype(dtype).itemsize)), dtype)


_MEANINGS: dict[str, Callable[[Any, Any], Any]] = {
    "arrow.bool8": lambda array, _: array.cast(pa.bool_()),
    "arrow.uuid": _uuids,
    "pandas.period": _periods,
    "Int128": partial(_wide_integers, is_signed=True),
    "UInt128": partial(_wide_integers, is_signed=False),
    "Interval": _parquet_intervals,
}
