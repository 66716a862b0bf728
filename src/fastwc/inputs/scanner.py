"""The readers' loops over bytes: in plain Python, and the same in native code."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse, pairwise
from typing import Any

from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.selection import LineTest
from fastwc.tokens.text import Bytes, count_lines, encode, split_lines

LINE = rb"[^\r\n]+"
_ROWS = 1024

LineFilter = Callable[[Bytes], Bytes]


class Scanner:
    """The plain-Python loops, which are also the specification of the native ones."""

    def count_lines(self, block: Bytes) -> int:
        return count_lines(block)

    def line_filters(self, tests: Sequence[LineTest]) -> list[LineFilter]:
        """Make the functions that a block of whole lines goes through."""
        return [partial(_search_lines, tests)] if tests else []

    def pick_json(
        self, block: Bytes, column: bytes, pick_line: Callable[[int, int], bytes]
    ) -> tuple[Bytes, bool | None]:
        """Return a column's text in JSON Lines. `pick_line` gives that of one line.

        Also return whether the lines that were not left to `pick_line` had the column, or None if
        there were no such lines.
        """
        return b"".join([pick_line(*line.span()) for line in re.finditer(LINE, block)]), None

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
        from fastwc._native.scan import Kernel

        self._name, self._kernel = kernel, Kernel(kernel)

    def __reduce__(self) -> tuple[Any, ...]:
        return NativeScanner, (self._name,)

    def count_lines(self, block: Bytes) -> int:
        return self._kernel.count_lines(block)

    def line_filters(self, tests: Sequence[LineTest]) -> list[LineFilter]:
        if not tests:
            return []
        from fastwc import regex

        filters = [regex.LineFilter(pattern, keep, self._kernel) for pattern, keep in tests]
        filters.sort(key=lambda line_filter: line_filter.cost)
        return [*filters]

    def pick_json(
        self, block: Bytes, column: bytes, pick_line: Callable[[int, int], bytes]
    ) -> tuple[Bytes, bool | None]:
        from fastwc._native.jsonl import pick_field

        return pick_field(self._name, block, column, pick_line)

    def join_strings(self, array: Any, offset_type: str) -> Iterator[bytes]:
        from fastwc._native.arrays import join_lines

        validity, offsets, data = array.buffers()
        row, end, wide = array.offset, array.offset + len(array), offset_type == "q"
        while row < end:
            piece, row = join_lines(validity, offsets, data or b"", wide, row, end, BLOCK // 2)
            yield piece


def _search_lines(tests: Sequence[LineTest], block: Bytes) -> bytes:
    lines: Any = split_lines(block)
    for pattern, keep in tests:
        select = filter if keep else filterfalse
        lines = select(re.compile(pattern).search, lines)
    return encode("\n".join([*lines, ""]))
