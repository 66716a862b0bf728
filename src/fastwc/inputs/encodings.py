"""Text in other encodings is turned into UTF-8 on request. Nothing is guessed."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import Any

from fastwc.errors import InputError, UsageError
from fastwc.tokens.text import Bytes, decode, encode

_HEAD = 1 << 16


def check(encoding: Any) -> str:
    """Return the codec's usual name."""
    try:
        "".encode(encoding)  # Unlike `codecs.lookup`, this refuses codecs such as base64.
    except (LookupError, TypeError, ValueError) as error:
        raise UsageError(
            f"encoding: {encoding!r} is not a text encoding known to Python"
        ) from error
    return codecs.lookup(encoding).name.replace("utf-8-sig", "utf-8")


def to_utf8(pieces: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        yield from map(encode, codecs.iterdecode(pieces, encoding, "surrogateescape"))
    except UnicodeError as error:
        reason = getattr(error, "reason", error)
        raise InputError(f"{name}: not valid {encoding}: {reason}; see --encoding") from error


def doubt(name: str, block: Bytes) -> str | None:
    """Return a warning if a source's first block is plainly not UTF-8."""
    head = bytes(block[:_HEAD])
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _is_wide(head):
        return f"{name}: looks like UTF-16 or UTF-32 but was read as UTF-8; see --encoding"
    if head.isascii():
        return None
    text = decode(head)
    valid = len(head.decode("utf-8", "ignore"))
    strays, accented = len(text) - valid, valid - len(text.encode("ascii", "ignore"))
    if strays > accented and not (len(head) == _HEAD and strays <= 3):  # Not just a cut character.
        return f"{name}: is not UTF-8; if it is text, name its --encoding (such as cp1252)"
    return None


def _is_wide(head: bytes) -> bool:
    """Whether nearly every second byte is NUL."""
    start = head[:64]
    return b"\0" in start and any(
        half.count(0) > max(0.8 * len(half), 3) for half in (start[::2], start[1::2])
    )
