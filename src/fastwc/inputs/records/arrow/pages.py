"""How much memory the pages of Parquet take, since pyarrow inflates each whole.

pyarrow's metadata has only the size of a column chunk, which may be one page or a thousand. So this
reads each page's header, in Thrift's compact encoding: its type, its size, and its size as stored.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import length_hint
from typing import Any

_LONGEST_HEADER = 1 << 14  # A page's header may hold two values of 4 KiB, as its statistics.
_DICTIONARY_PAGE = 2
_STOP, _TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 0, 1, 2, 4, 5, 6, 8, 12  # Thrift's types


def held_bytes(read: Callable[[int, int], bytes], column: Any) -> int:
    """Add up a column chunk's dictionary and its largest page, both stored and inflated."""
    start = column.dictionary_page_offset or column.data_page_offset
    end, dictionary, largest = start + column.total_compressed_size, 0, 0
    while start < end:
        header = read(start, min(start + _LONGEST_HEADER, end))
        rest = iter(header)
        try:
            kind, size, stored, *_ = _numbers(rest)
        except (StopIteration, ValueError, RecursionError):  # If it is damaged, pyarrow will say.
            break
        if kind == _DICTIONARY_PAGE:
            dictionary = size + stored
        else:
            largest = max(largest, size + stored)
        start += len(header) - length_hint(rest) + stored
    return dictionary + largest


def _numbers(data: Iterator[int]) -> list[int]:
    """Read a struct to its end, and return those of its own fields that are sizes or kinds."""
    numbers = []
    while (field := next(data)) != _STOP:
        if not field >> 4:  # In Thrift's long form, the field's id follows as a number of its own.
            _varint(data)
        kind = field & 15
        if kind in (_I16, _I32, _I64):
            numbers.append(_varint(data) >> 1)
        elif kind == _BINARY:
            for _ in range(_varint(data)):
                next(data)
        elif kind == _STRUCT:
            _numbers(data)
        elif kind not in (_TRUE, _FALSE):
            raise ValueError(kind)
    return numbers


def _varint(data: Iterator[int]) -> int:
    number = shift = 0
    while (byte := next(data)) & 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    return number | byte << shift
