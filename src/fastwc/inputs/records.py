"""The text in one column of records, as JSON Lines and Parquet hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fastwc.errors import InputError
from fastwc.tokens.text import Bytes, count_lines, decode

_LINE = re.compile(rb"[^\r\n]+")
_HALF_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # lone surrogates, but not stray bytes
_parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


class NotTextError(ValueError):
    """A column holds something that has no text of its own."""


def values_at(record: Any, column: str) -> list[Any]:
    """Follow a column's name into a record. The result is empty if the record has no such field.

    >>> values_at({"a": [{"b": 1}, {"b": 2}]}, "a.b"), values_at({"a.b": 3, "a": {"b": 4}}, "a.b")
    ([1, 2], [3])
    """
    if isinstance(record, list):
        return [value for element in record for value in values_at(element, column)]
    if isinstance(record, dict):
        for key, rest in splits(column):
            if key in record and (found := values_at(record[key], rest) if rest else [record[key]]):
                return found
    return []


def splits(column: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a name as a key and the rest of the path, longest key first."""
    yield column, ""
    for dot in range(len(column) - 2, -1, -1):
        if column[dot] == ".":
            yield column[:dot], column[dot + 1 :]


def lines_of(values: Iterable[Any]) -> bytes:
    """Return the text of values, each ending a line."""
    return b"".join([_line(value) for value in values if value is not None])


def _line(value: Any) -> bytes:
    if isinstance(value, str):
        return text_bytes(value) + b"\n"
    if isinstance(value, list):
        return lines_of(value)
    if isinstance(value, dict):
        example = next(iter(value), "field")
        raise NotTextError(f"the column holds an object; name a field in it, as in NAME.{example}")
    if isinstance(value, bytes):
        return value + b"\n"
    return _line(json.dumps(value) if isinstance(value, bool | int | float) else str(value))


def text_bytes(text: str) -> bytes:
    """Encode any `str`. Half a surrogate pair, as in a cut-off tweet, becomes three stray bytes."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text_bytes(
            _HALF_PAIR.sub(lambda half: decode(half[0].encode("utf-8", "surrogatepass")), text)
        )


class JsonLines:
    """Picks a column out of consecutive blocks of whole lines."""

    def __init__(
        self, column: str, kernel: str, name: str, lines_before: Callable[[], int]
    ) -> None:
        self._column, self._kernel, self._name = column, kernel, name
        self._lines_before = lines_before  # before the first block; slow, so only for errors
        self._lines = 0
        self.keys: list[str] | None = None  # of the first record, for when none has the column
        self.found = False

    def pick(self, block: Bytes, lines: int) -> Bytes:
        def pick_line(start: int, end: int) -> bytes:
            try:
                return self._pick_line(decode(block[start:end]))
            except (ValueError, RecursionError) as error:
                line = self._lines_before() + self._lines + count_lines(block[:start]) + 1
                raise InputError(f"{self._name}: line {line}: {_explain(error)}") from error

        text: Bytes
        if self._kernel == "python":
            text = b"".join([pick_line(*line.span()) for line in _LINE.finditer(block)])
        else:
            from fastwc._native.jsonl import pick_field

            if self.keys is None and (first := _LINE.search(block)):
                pick_line(*first.span())
            text, found = pick_field(self._kernel, block, text_bytes(self._column), pick_line)
            if found is not None:
                self.keys, self.found = self.keys or [], self.found or found
        self._lines += lines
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
