"""JSON Lines: the text of one column."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from fastwc.errors import InputError
from fastwc.inputs import raw
from fastwc.inputs.chunks import Excerpt, FileRange
from fastwc.inputs.context import ReadContext
from fastwc.inputs.formats.values import lines_of, text_bytes, values_at
from fastwc.inputs.scanner import LINE
from fastwc.tokens.text import Bytes, count_lines, decode

_parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


def read(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Bytes]:
    picker = _Picker(part, context)
    yield from map(picker.pick, raw.blocks_of(part, context))
    if picker.keys is not None:
        context.stats.saw_records(part.name, picker.keys, picker.found)


class _Picker:
    """Picks the column out of consecutive blocks of whole lines."""

    def __init__(self, part: FileRange | Excerpt, context: ReadContext) -> None:
        self._part, self._spec = part, context.spec
        self._column = str(context.spec.selection.column)
        self._lines = 0
        self.keys: list[str] | None = None  # of the first record, for when none has the column
        self.found = False

    def pick(self, block: Bytes) -> Bytes:
        def pick_line(start: int, end: int) -> bytes:
            try:
                return self._pick_line(decode(block[start:end]))
            except (ValueError, RecursionError) as error:
                line = raw.lines_before(self._part, self._spec)
                line += self._lines + count_lines(block[:start]) + 1
                raise InputError(f"{self._part.name}: line {line}: {_explain(error)}") from error

        if self.keys is None and (first := re.search(LINE, block)):
            pick_line(*first.span())  # for its keys
        scanner = self._spec.scanner
        text, found = scanner.pick_json(block, text_bytes(self._column), pick_line)
        if found is not None:
            self.keys, self.found = self.keys or [], self.found or found
        self._lines += scanner.count_lines(block)
        return text

    def _pick_line(self, line: str) -> bytes:
        if line.isspace():
            return b""
        record = _parse(line)
        if self.keys is None:
            self.keys = list(record) if isinstance(record, dict) else []
        values = values_at(record, self._column)
        self.found = self.found or bool(values)
        return lines_of(values)


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        if "\0" in error.doc[:4]:
            return "not valid JSON, and looks like UTF-16 or UTF-32; see --encoding"
        if error.pos == 0 or error.doc.strip() in ("[", "{"):  # Such as CSV, or indented JSON.
            return "not valid JSON Lines, which has one whole record a line; see --column"
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)
