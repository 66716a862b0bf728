"""The text of a column in records that are Python objects, whatever format they came from."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from fastwc.tokens.text import decode

_HALF_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # lone surrogates, but not stray bytes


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
