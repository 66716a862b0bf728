"""Arrow arrays, from a Parquet file or from memory, as lines of text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from fastwc.inputs.formats import values
from fastwc.inputs.scanner import Scanner

_TEXT = {pa.string(): "i", pa.binary(): "i", pa.large_string(): "q", pa.large_binary(): "q"}
_ROWS = 1024


def holds_text(kind: Any) -> bool:
    return kind in _TEXT or pa.types.is_string_view(kind) or pa.types.is_null(kind)


def array_pieces(array: Any, scanner: Scanner) -> Iterator[bytes]:
    """Yield an array's values as lines, without the nulls."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    while pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        array = array.flatten()
    if pa.types.is_string_view(array.type):
        array = array.cast(pa.large_string())
    if pa.types.is_float32(array.type):  # Widened directly, 0.1 would be 0.10000000149011612.
        array = array.cast(pa.string()).cast(pa.float64())
    if array.type in _TEXT:
        yield from scanner.join_strings(array, _TEXT[array.type])
        return
    for start in range(0, len(array), _ROWS):
        yield values.lines_of(array.slice(start, _ROWS).to_pylist(maps_as_pydicts="lossy"))
