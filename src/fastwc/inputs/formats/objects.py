"""Texts that a Python program holds, as lines."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from fastwc.errors import UsageError
from fastwc.inputs.records.values import text_bytes
from fastwc.inputs.scanner import Scanner
from fastwc.tokens.text import decode

_AT_ONCE = 256


def pieces_of(texts: Any, scanner: Scanner) -> tuple[Iterator[bytes], int | None]:
    """Return the texts, each ending a line, without the nulls; and their size, if that is known.

    Arrow data is read in place.
    """
    if isinstance(texts, str | bytes):
        texts = [texts]
    is_table = hasattr(texts, "columns") or getattr(texts, "ndim", 1) > 1
    if is_table or isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise UsageError(f"texts must be one column or iterable of str, not {type(texts).__name__}")
    if (column := _as_arrow(texts)) is not None:
        return _from_arrow(column, scanner), column.nbytes
    is_array = hasattr(texts, "dtype") and not isinstance(texts, Iterator)
    size = sum(map(sys.getsizeof, texts)) if is_array or isinstance(texts, list | tuple) else None
    return from_objects(iter(texts)), size


def _as_arrow(texts: Any) -> Any:
    """Return the texts as a chunked array, if that needs no conversion."""
    if hasattr(texts, "iloc") or hasattr(texts, "__arrow_array__"):  # pandas
        array = getattr(texts, "array", texts)
        in_arrow = getattr(array.dtype, "storage", "").startswith("pyarrow")
        return array.__arrow_array__() if in_arrow else None
    if not hasattr(texts, "__arrow_c_stream__") and not hasattr(texts, "__arrow_c_array__"):
        return None
    import pyarrow as pa

    return pa.chunked_array(texts)


def _from_arrow(column: Any, scanner: Scanner) -> Iterator[bytes]:
    from fastwc.inputs.formats import arrays

    for array in column.chunks:
        if arrays.holds_text(array.type):
            texts = arrays.texts(array)
            yield from scanner.join_strings(texts, "q" if arrays.is_wide(texts) else "i")
        else:
            yield from from_objects(value.as_py() for value in array)


def from_objects(texts: Iterator[Any]) -> Iterator[bytes]:
    while batch := list(islice(texts, _AT_ONCE)):
        if not all(isinstance(text, str) for text in batch):
            batch = [_as_str(text) for text in batch if not _is_null(text)]
        yield text_bytes("\n".join([*batch, ""]))


def _is_null(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    is_missing = pandas is not None and (value is pandas.NA or value is pandas.NaT)
    return value is None or is_missing or (isinstance(value, float) and value != value)


def _as_str(text: Any) -> str:
    if not isinstance(text, str | bytes):
        raise UsageError(f"texts must be str or null, but one is {type(text).__name__}")
    return text if isinstance(text, str) else decode(text)
