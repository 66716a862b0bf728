"""The pages of a column chunk of Parquet, of which pyarrow tells nothing.

Each has a header in Thrift's compact encoding, whose fields `parquet.thrift` numbers.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from operator import length_hint
from typing import Any

import numpy as np
import pyarrow as pa

from _fastwc.formats.arrays import plain_strings, unpack_runs

Read = Callable[[int, int], bytes]  # gives the bytes from a start to an end
Struct = dict[int, Any]

_LONGEST_HEADER = 1 << 14  # A page's header may hold two values of 4 KiB, as its statistics.
_FEW_PAGES, _LEAST_PAGE = 8, 4096  # Many pages of fewer rows would spend their time in Python.
_STOP, _TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 0, 1, 2, 4, 5, 6, 8, 12  # Thrift's types
_KIND, _SIZE, _STORED, _CRC, _DATA, _DICTIONARY, _DATA_V2 = 1, 2, 3, 4, 5, 7, 8  # of a header
_DATA_PAGE, _DICTIONARY_PAGE, _DATA_PAGE_V2 = 0, 2, 3
_PLAIN, _RLE, _INDICES = (0, 2), 3, (2, 8)  # encodings
_CODECS = ("UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP", "BROTLI")  # LZ4 has two framings.
_DAMAGE = (LookupError, TypeError, ValueError, OverflowError, RecursionError)


def held_bytes(read: Read, chunk: Any) -> int:
    """Add up the dictionary and the largest page, both stored and inflated, as pyarrow has them."""
    dictionary = largest = 0
    with suppress(*_DAMAGE):  # pyarrow will name it.
        for header, _ in _headers(read, chunk):
            if header[_KIND] == _DICTIONARY_PAGE:
                dictionary = header[_SIZE] + header[_STORED]
            else:
                largest = max(largest, header[_SIZE] + header[_STORED])
    return dictionary + largest


def dictionary_array(read: Read, chunk: Any, rows: int, is_nullable: bool) -> Any:
    """Read a flat column of strings that is only a dictionary and indices. Else return None.

    pyarrow takes several times as long, since it hashes every entry again. It is left whatever is
    unusual or damaged.
    """
    if chunk.compression not in _CODECS or chunk.num_values != rows:
        return None
    first = chunk.dictionary_page_offset
    stored = memoryview(read(first, first + chunk.total_compressed_size))
    entries, indices, done = None, np.empty(rows, np.int32), 0
    with suppress(*_DAMAGE, OSError, pa.ArrowException):
        headers = _headers(lambda a, b: bytes(stored[a - first : b - first]), chunk)
        for header, start in islice(headers, _FEW_PAGES + rows // _LEAST_PAGE):
            page = stored[start - first :][: header[_STORED]]
            if _CRC in header and header[_CRC] % (1 << 32) != zlib.crc32(page):
                return None
            if entries is None:
                entries = _entries(header, page, chunk)
            else:
                done += _fill(indices[done:], header, page, chunk, len(entries), is_nullable)
        if entries is not None and done == rows:
            is_valid = indices >= 0
            validity = None
            if not is_valid.all():
                validity = pa.py_buffer(np.packbits(is_valid, bitorder="little"))
                indices *= is_valid
            places = pa.Array.from_buffers(pa.int32(), rows, [validity, pa.py_buffer(indices)])
            return pa.DictionaryArray.from_arrays(places, entries, safe=False)
    return None


def _entries(header: Struct, page: memoryview, chunk: Any) -> Any:
    count, encoding = header[_DICTIONARY][1], header[_DICTIONARY][2]
    if header[_KIND] != _DICTIONARY_PAGE or encoding not in _PLAIN or count < 0:
        raise ValueError(encoding)
    buffers = plain_strings(_inflated(page, header[_SIZE], chunk), count)
    return pa.Array.from_buffers(pa.string(), count, [None, *map(pa.py_buffer, buffers)])


def _fill(
    indices: Any, header: Struct, page: memoryview, chunk: Any, entries: int, is_nullable: bool
) -> int:
    """Write a data page's indices, with -1 for a null. Return how many it has."""
    if header[_KIND] == _DATA_PAGE_V2:  # Its levels are never compressed.
        own = header[_DATA_V2]
        count, encoding, is_usual = own[1], own[4], own[5] >= 0 and not own[6]
        levels, page = page[: own[5]], page[own[5] :]
        if own.get(7, True):
            page = _inflated(page, header[_SIZE] - own[5], chunk)
    else:
        own = header[_DATA]
        count, encoding = own[1], own[2]
        is_usual = header[_KIND] == _DATA_PAGE and (own[3] == _RLE or not is_nullable)
        page = _inflated(page, header[_SIZE], chunk)
        end = 4 + int.from_bytes(page[:4], "little") if is_nullable else 0
        levels, page = page[4:end], page[end:]
    if not (is_usual and encoding in _INDICES and 0 <= count <= len(indices)):
        raise ValueError(encoding)
    rows, filled = slice(None), count
    if is_nullable:
        defined: Any = np.frombuffer(unpack_runs(levels, 1, count, 2), np.int32)
        if (filled := int(np.count_nonzero(defined))) < count:
            indices[:count], rows = -1, defined.astype(bool)
    if filled:
        places = unpack_runs(page[1:], page[0], filled, entries)
        indices[:count][rows] = np.frombuffer(places, np.int32)
    return int(count)


def _inflated(page: memoryview, size: int, chunk: Any) -> memoryview:
    if chunk.compression == "UNCOMPRESSED":
        return page
    if not 0 <= size <= chunk.total_uncompressed_size:
        raise ValueError(size)
    return memoryview(pa.decompress(page, size, chunk.compression.lower())).cast("B")


def _headers(read: Read, chunk: Any) -> Iterator[tuple[Struct, int]]:
    """Yield each page's header, and where the page starts after it."""
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    end = start + chunk.total_compressed_size
    while start < end:
        text = read(start, min(start + _LONGEST_HEADER, end))
        try:
            header = _struct(rest := iter(text))
        except StopIteration:
            raise ValueError(start) from None
        start += len(text) - length_hint(rest)
        if not 0 <= header[_STORED] <= end - start:
            raise ValueError(start)
        yield header, start
        start += header[_STORED]


def _struct(data: Iterator[int]) -> Struct:
    """Read a struct to its end, and return all its fields but the binary ones, by their ids."""
    fields: Struct = {}
    number = 0
    while (field := next(data)) != _STOP:
        number, kind = number + (field >> 4) if field >> 4 else _signed(data), field & 15
        if kind in (_I16, _I32, _I64):
            fields[number] = _signed(data)
        elif kind == _BINARY:
            size = _varint(data)
            next(islice(data, size, size), None)
        elif kind == _STRUCT:
            fields[number] = _struct(data)
        elif kind in (_TRUE, _FALSE):
            fields[number] = kind == _TRUE
        else:
            raise ValueError(kind)
    return fields


def _signed(data: Iterator[int]) -> int:
    number = _varint(data)
    return number >> 1 ^ -(number & 1)


def _varint(data: Iterator[int]) -> int:
    number = shift = 0
    while (byte := next(data)) & 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    return number | byte << shift
