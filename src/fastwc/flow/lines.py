"""Items as lines of UTF-8 text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from fastwc.errors import UsageError
from fastwc.flow.plan.step import Step, brief
from fastwc.flow.run.frames import batches
from fastwc.tokens.text import decode, encode


def write(path: str, items: Iterable[Any], step: Step) -> None:
    with open(path, "wb") as file:
        for batch, _ in batches(items):
            text = "\n".join([*(_line(item, step) for item in batch), ""])
            try:
                file.write(encode(text))
            except UnicodeEncodeError as error:
                half = text[error.start]
                raise UsageError(f"{step}: an item holds {half!r}, half a surrogate pair") from None


def _line(item: Any, step: Step) -> str:
    """One line, with tabs between the members of a tuple."""
    line = "\t".join(map(_field, item)) if isinstance(item, tuple) else _field(item)
    if "\n" in line or "\r" in line:
        raise UsageError(
            f"{step}: {brief(line)} would not be one line; strip the line end, or use json.dumps"
        )
    return line


def _field(value: object) -> str:
    return decode(value) if isinstance(value, bytes) else str(value)
