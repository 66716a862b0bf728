"""Texts that a Python program holds, as lines."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from fastwc.base.checks import is_table
from fastwc.errors import UsageError
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.records.values.types import text_bytes
from fastwc.inputs.scanner import Scanner
from fastwc.tokens.text import decode

_BATCH_CHARACTERS = 1 << 16
_SLICE_BYTES = 1 << 20


def pieces_of(texts: Any, scanner: Scanner) -> tuple[Iterator[bytes], int | None]:
    """Return the texts, each ending a line, without the nulls; and their size, if that is known.

    Arrow data is read in place.
    """
    texts = _checked(texts)
    if (column := _as_arrow(texts)) is not None:
        return _from_arrow(column, scanner), column.nbytes
    return from_objects(iter(texts)), _size_of(texts)


def batches_of(texts: Any) -> tuple[Iterator[list[bytes]], int | None]:
    """The same with each text apart. A null is there too, with no bytes at all."""
    texts = _checked(texts)
    if (column := _as_arrow(texts)) is not None:
        values = chain.from_iterable(array.to_pylist() for array in _slices(column))
        return _separate(values), column.nbytes
    return _separate(iter(texts)), _size_of(texts)


def _separate(texts: Iterator[Any]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for text in texts:
        try:
            line = str.encode(text) + b"\n"
        except (TypeError, UnicodeEncodeError):
            line = b"" if _is_null(text) else text_bytes(_as_str(text) + "\n")
        batch.append(line)
        size += len(line) + 8
        if size >= BLOCK // 2:
            yield batch
            batch, size = [], 0
    yield batch


def _checked(texts: Any) -> Any:
    if isinstance(texts, str | bytes):
        texts = [texts]
    is_wide = is_table(texts) or getattr(texts, "ndim", 1) > 1
    if is_wide or isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise UsageError(f"texts must be one column or iterable of str, not {type(texts).__name__}")
    return texts


def _size_of(texts: Any) -> int | None:
    is_array = hasattr(texts, "dtype") and not isinstance(texts, Iterator)
    if not (is_array or isinstance(texts, list | tuple)):
        return None
    try:
        return sum(map(str.__sizeof__, texts))  # This is several times as fast.
    except TypeError:
        return sum(map(sys.getsizeof, texts))


def _as_arrow(texts: Any) -> Any:
    """Return the texts as a chunked array, if that needs no conversion."""
    if hasattr(texts, "iloc") or hasattr(texts, "__arrow_array__"):  # pandas
        array = getattr(texts, "array", texts)
        in_arrow = getattr(array.dtype, "storage", "").startswith("pyarrow")
        return array.__arrow_array__() if in_arrow else None
    if not hasattr(texts, "__arrow_c_stream__") and not hasattr(texts, "__arrow_c_array__"):
        return None
    if str(getattr(texts, "dtype", "")) == "Object":  # Polars would give the objects' addresses.
        return None
    import pyarrow as pa

    return pa.chunked_array(texts)


def _from_arrow(column: Any, scanner: Scanner) -> Iterator[bytes]:
    from fastwc.inputs.records.arrow import arrays

    for array in _slices(column):
        if arrays.holds_text(array.type):
            texts = arrays.texts(array)
            yield from scanner.join_strings(texts, "q" if arrays.is_wide(texts) else "i")
        else:
            yield from from_objects(value.as_py() for value in array)


def _slices(column: Any) -> Iterator[Any]:
    """Some types are copied to be read, so take few bytes at a time."""
    for array in column.chunks:
        step = max(len(array) * _SLICE_BYTES // max(array.nbytes, 1), 1)
        yield from (array.slice(row, step) for row in range(0, len(array), step))


def from_objects(texts: Iterator[Any]) -> Iterator[bytes]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if not isinstance(text, str):
            if _is_null(text):
                continue
            text = _as_str(text)
        batch.append(text)
        size += len(text) + 1
        if size >= _BATCH_CHARACTERS:
            yield from _lines(batch)
            batch, size = [], 0
    yield from _lines(batch)


def _lines(texts: list[str]) -> Iterator[bytes]:
    """The last text may be of any size, and is not copied whole."""
    if texts and len(last := texts[-1]) > BLOCK:
        yield from _lines(texts[:-1])
        yield from (text_bytes(last[at : at + BLOCK]) for at in range(0, len(last), BLOCK))
        yield b"\n"
    elif texts:
        yield text_bytes("\n".join([*texts, ""]))


def _is_null(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    is_missing = pandas is not None and (value is pandas.NA or value is pandas.NaT)
    return value is None or is_missing or (isinstance(value, float) and value != value)


def _as_str(text: Any) -> str:
    if not isinstance(text, str | bytes):
        raise UsageError(f"texts must be str or null, but one is {type(text).__name__}")
    return text if isinstance(text, str) else decode(text)
