"""Types whose stored values are not what they mean, such as the ordinal of a pandas `Period`."""

from __future__ import annotations

import json
import struct
from collections.abc import Callable
from typing import Any
from uuid import UUID

import pyarrow as pa

from fastwc.errors import require
from fastwc.inputs.records.arrow import arrays

_NAME, _PARAMETERS = b"ARROW:extension:name", b"ARROW:extension:metadata"
_OPAQUE = ("arrow.opaque", "arrow.parquet.variant", "parquet.variant")


class UnreadableType(pa.ArrowNotImplementedError):  # type: ignore[misc]
    """A column has no text. The reader adds the name of the file."""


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
    frequency = json.loads(parameters)["freq"]
    distinct = ordinals.dictionary_encode()
    texts = arrays.each(distinct.dictionary, lambda n: str(pd.Period(ordinal=n, freq=frequency)))
    return texts.cast(pa.large_string()).take(distinct.indices)


def _strings(text_of: Callable[[Any], str]) -> Callable[[Any, Any], Any]:
    return lambda array, _: arrays.each(array, text_of).cast(pa.large_string())


def _parquet_interval(stored: bytes) -> str:
    months, days, milliseconds = struct.unpack("<3I", stored)
    return arrays.interval_text((months, days, milliseconds * 10**6))


def _integers(signed: bool) -> Callable[[Any, Any], Any]:
    texts = _strings(lambda stored: str(int.from_bytes(stored, "little", signed=signed)))
    return lambda array, _: texts(array, None).cast(pa.decimal256(39, 0))


_MEANINGS: dict[str, Callable[[Any, Any], Any]] = {
    "arrow.bool8": lambda array, _: array.cast(pa.bool_()),
    "arrow.uuid": _strings(lambda stored: str(UUID(bytes=stored))),
    "pandas.period": _periods,
    "Int128": _integers(signed=True),
    "UInt128": _integers(signed=False),
    "Interval": _strings(_parquet_interval),
}
