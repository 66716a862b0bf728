"""Bytes to UTF-8, as a byte order mark or `--encoding` says. Nothing is guessed."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import Any

from fastwc.errors import InputError, UsageError
from fastwc.tokens.text import MARKS, encode


def check(encoding: Any) -> str:
    """Return the codec's usual name."""
    try:
        "".encode(encoding)  # Unlike `codecs.lookup`, this refuses codecs such as base64.
    except (LookupError, TypeError, ValueError) as error:
        raise UsageError(
            f"encoding: {encoding!r} is not a text encoding known to Python"
        ) from error
    return codecs.lookup(encoding).name.replace("utf-8-sig", "utf-8")


def of_text(head: bytes, given: str | None) -> str:
    """Return the codec of a text. Its mark wins, unless the user asks for the bytes as they are."""
    marked = (codec for mark, codec in MARKS.items() if head.startswith(mark))
    return given if given == "utf-8" else next(marked, given or "utf-8")


def to_utf8(pieces: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        yield from map(encode, codecs.iterdecode(pieces, encoding, "surrogateescape"))
    except UnicodeError as error:
        reason = getattr(error, "reason", error)
        raise InputError(f"{name}: not valid {encoding}: {reason}; see `--encoding`") from error
