"""Tables with the 128-bit integers of Polars, for which pyarrow refuses the whole schema.

Such a column is stored just as binary values of 16 bytes are. So pyarrow is shown the file with
that type in its place. A schema is a FlatBuffer, laid out by Arrow's `Schema.fbs`.
"""

from __future__ import annotations

import base64
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from fastwc.inputs.storage.files import File, Window

_INT, _FIXED_SIZE_BINARY = 2, 15  # members of the union `Type`
# The slots of a table's members: of `Footer`, `Message`, `Schema` and `Field`.
_FOOTER_SCHEMA, _MESSAGE_SCHEMA, _FIELDS = 1, 2, 1
_TYPE_TAG, _TYPE, _CHILDREN = 2, 3, 5
_PREFIX = 8  # A message follows a marker and its size.
_SCHEMA_IN_PARQUET = re.compile(rb"ARROW:schema\x18[\x80-\xff]*[\0-\x7f]([A-Za-z0-9+/]+=*)")


class _Patched(Window):
    """A view of a file in which `patch` replaces the bytes at `start`."""

    def __init__(self, file: File, start: int, patch: bytes) -> None:
        super().__init__(file)
        self._patch_start, self._patch = start, patch

    def readinto(self, buffer: Any) -> int:
        shift = self._patch_start - self.tell()
        size = super().readinto(buffer)
        start, end = max(shift, 0), min(shift + len(self._patch), size)
        if start < end:
            memoryview(buffer).cast("B")[start:end] = self._patch[start - shift : end - shift]
        return size


def as_binary(file: File) -> tuple[Any, dict[int, str]]:
    """Return the file for pyarrow to open, and the types that were replaced, by leaf column."""
    try:
        start, patch, types = _patch(file)
    except (struct.error, ValueError, LookupError, RecursionError) as error:
        raise pa.ArrowInvalid("its schema is damaged") from error
    return pa.PythonFile(io.BufferedReader(_Patched(file, start, patch))), types


def _patch(file: File) -> tuple[int, bytes, dict[int, str]]:
    kind, size = file.source.format, file.source.size
    if kind == "arrow-stream":
        start, end = _PREFIX, min(_PREFIX + _number(file.read(4, _PREFIX), 0), size)
    else:
        end = size - len("....PAR1" if kind == "parquet" else "....ARROW1")
        start = max(end - _number(file.read(end, end + 4), 0), 0)
    stored = file.read(start, end)
    if kind != "parquet":
        buffer = bytearray(stored)
        types = _replace(buffer, 0, _FOOTER_SCHEMA if kind == "arrow" else _MESSAGE_SCHEMA)
        return start, bytes(buffer), types
    [match] = _SCHEMA_IN_PARQUET.finditer(stored)
    buffer = bytearray(base64.b64decode(match[1]))
    types = _replace(buffer, _PREFIX, _MESSAGE_SCHEMA)
    return start + match.start(1), base64.b64encode(buffer), types


def _replace(buffer: bytearray, root: int, slot: int) -> dict[int, str]:
    schema = _target(buffer, _member(buffer, _target(buffer, root), slot))
    types = {}
    for leaf, field in enumerate(_leaves(buffer, _member(buffer, schema, _FIELDS))):
        if leaf > len(buffer):
            raise ValueError("the fields refer to each other")
        tag = _member(buffer, field, _TYPE_TAG)
        if buffer[tag] != _INT:
            continue
        kind = _target(buffer, _member(buffer, field, _TYPE))
        width, signed = _member(buffer, kind, 0), _member(buffer, kind, 1)
        if _number(buffer, width) == 128:
            types[leaf] = "Int128" if signed and buffer[signed] else "UInt128"
            buffer[tag], buffer[width] = _FIXED_SIZE_BINARY, 16
    return types


def _leaves(buffer: bytearray, fields: int) -> Iterator[int]:
    vector = _target(buffer, fields)
    for number in range(1, _number(buffer, vector) + 1):
        field = _target(buffer, vector + 4 * number)
        children = _member(buffer, field, _CHILDREN)
        if children and _number(buffer, _target(buffer, children)):
            yield from _leaves(buffer, children)
        else:
            yield field


def _member(buffer: bytearray, table: int, slot: int) -> int:
    """Return where a member of a table is, or 0 if the table lacks it."""
    slots = table - struct.unpack_from("<i", buffer, table)[0]
    size, at = _number(buffer, slots, "<H"), 4 + 2 * slot
    offset = _number(buffer, slots + at, "<H") if at < size else 0
    return offset and table + offset


def _target(buffer: bytearray, reference: int) -> int:
    return reference + _number(buffer, reference)


def _number(buffer: bytes | bytearray, at: int, format: str = "<I") -> int:
    return int(struct.unpack_from(format, buffer, at)[0])
