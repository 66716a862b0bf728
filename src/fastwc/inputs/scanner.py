"""The readers' loops over bytes: in plain Python, and the same in native code."""

from __future__ import annotations

import codecs
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import filterfalse, pairwise
from typing import TYPE_CHECKING, Any, Protocol

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.selection import LineTest
from fastwc.inputs.sources import FILE_STAMP
from fastwc.tokens.cuts import ESC
from fastwc.tokens.text import Bytes, count_lines, encode, is_utf8, split_lines

if TYPE_CHECKING:
    from fastwc.inputs.records.scanner import RecordScanner

_ROWS = 1024
_UNREAD = FILE_STAMP.pack(-1, 0, 0)

LineFilter = Callable[[Bytes], Bytes]
Starts = tuple[list[bytes], bytes]  # of some files, and a FILE_STAMP for each


class Survey(NamedTuple):
    """What one pass over a block finds."""

    lines: int
    has_escapes: bool
    may_have_padding: bool
    is_ascii: bool


class Cleaning(Protocol):
    """The functions of `fastwc.inputs.read.cleaning`, and of its native twin."""

    def strip_lines(self, block: Bytes) -> Bytes: ...
    def drop_padding(self, block: Bytes, starts_line: bool) -> bytes: ...
    def strip_values(self, batch: Any) -> None: ...


class Scanner:
    """The plain-Python loops, which are also the specification of the native ones."""

    def count_lines(self, block: Bytes) -> int:
        return count_lines(block)

    def survey(self, block: Bytes) -> Survey:
        text = bytes(block)
        may_have_padding = 0 in text or codecs.BOM_UTF8 in text
        return Survey(count_lines(text), ESC in text, may_have_padding, text.isascii())

    def is_utf8(self, block: Bytes) -> bool:
        return is_utf8(block)

    def read_starts(self, folder: str, paths: Sequence[str], sizes: Sequence[int]) -> Starts:
        """Read the start of each file. If that fails or is cut short, its size is -1."""
        try:
            fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            return [b""] * len(paths), _UNREAD * len(paths)
        try:
            return self._read_starts(fd, paths, sizes)
        finally:
            os.close(fd)

    def _read_starts(self, folder: int, paths: Sequence[str], sizes: Sequence[int]) -> Starts:
        files = [*map(partial(_read_start, folder), paths, sizes)]
        return [start for start, _ in files], b"".join(stamp for _, stamp in files)

    @property
    def cleaning(self) -> Cleaning:
        """The loops that remove escape sequences and padding. Most text needs neither."""
        from fastwc.inputs.read import cleaning

        return cleaning

    def line_filters(self, tests: Sequence[LineTest]) -> list[LineFilter]:
        """Make the functions that a block of whole lines goes through."""
        return [partial(_search_lines, tests)] if tests else []

    @cached_property
    def records(self) -> RecordScanner:
        """The loops over records. Plain text is spared their imports."""
        from fastwc.inputs.records.scanner import RecordScanner

        return RecordScanner()

    def join_strings(self, array: Any, offset_type: str) -> Iterator[bytes]:
        """Yield the values of an Arrow string or binary array as lines, without the nulls."""
        array = array.drop_null()
        if not len(array):
            return
        _, offsets, data = array.buffers()
        offsets = memoryview(offsets).cast("B").cast(offset_type)  # type: ignore[call-overload]
        text, end = memoryview(data or b""), array.offset + len(array)
        for row in range(array.offset, end, _ROWS):
            spans = pairwise(offsets[row : min(row + _ROWS, end) + 1])
            yield b"\n".join([*(text[start:stop] for start, stop in spans), b""])


class NativeScanner(Scanner):
    def __init__(self, kernel: str) -> None:
        from _fastwc.cut.scan import Kernel

        self._name, self._kernel = kernel, Kernel(kernel)

    def __reduce__(self) -> tuple[Any, ...]:
        return NativeScanner, (self._name,)

    def count_lines(self, block: Bytes) -> int:
        return self._kernel.count_lines(block)

    def survey(self, block: Bytes) -> Survey:
        return Survey(*self._kernel.survey(block))

    def is_utf8(self, block: Bytes) -> bool:
        return self._kernel.is_utf8(block)

    def _read_starts(self, folder: int, paths: Sequence[str], sizes: Sequence[int]) -> Starts:
        from _fastwc import files

        return files.read_starts(folder, paths, sizes)

    @property
    def cleaning(self) -> Cleaning:
        from _fastwc.formats import cleaning

        return cleaning

    def line_filters(self, tests: Sequence[LineTest]) -> list[LineFilter]:
        if not tests:
            return []
        from fastwc import regex

        return [*regex.line_filters(tests, self._kernel)]

    @cached_property
    def records(self) -> RecordScanner:
        from fastwc.inputs.records.native_scanner import NativeRecordScanner

        return NativeRecordScanner(self._kernel)

    def join_strings(self, array: Any, offset_type: str) -> Iterator[bytes]:
        from _fastwc.formats.arrays import join_lines

        row = 0
        while row < len(array):
            piece, row = join_lines(array, offset_type == "q", row, BLOCK // 2)
            yield piece


def _read_start(folder: int, path: str, size: int) -> tuple[bytes, bytes]:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=folder)
        try:
            data, status = os.read(fd, size), os.fstat(fd)
        finally:
            os.close(fd)
    except OSError:
        return b"", _UNREAD
    if not stat.S_ISREG(status.st_mode) or len(data) != min(size, status.st_size):
        return b"", _UNREAD
    return data, FILE_STAMP.pack(status.st_size, status.st_mtime_ns, status.st_ino)


def _search_lines(tests: Sequence[LineTest], block: Bytes) -> bytes:
    lines: Any = split_lines(block)
    for pattern, keep in tests:
        select = filter if keep else filterfalse
        lines = select(re.compile(pattern).search, lines)
    return encode("\n".join([*lines, ""]))
