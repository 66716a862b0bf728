"""Signs that text is not what the user takes it for. Each is a warning; none changes a count."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection

from fastwc.tokens.text import Bytes, decode

HEAD_BYTES = 1 << 16  # of a file's text: its "first block", to the user

WIDE = "looks like UTF-16 or UTF-32 but was read as UTF-8; see --encoding"
NOT_UTF8 = "is not UTF-8; if it is text, name its --encoding (such as cp1252)"
BINARY = "has NUL bytes, but was counted as text; --skip-binary leaves such files out"
PADDING = (
    "has NUL padding, as after a crash or copytruncate, which joins the token beside it; "
    "tr -d '\\0' removes it"
)
COLOURS = "has terminal escape sequences, which were counted as text; --strip-ansi removes them"

_WIDE_BYTES = 64


def of_head(block: Bytes, encoding: str | None) -> str | None:
    """Judge a source's first block. If the user has named an `encoding`, that is believed."""
    head = bytes(block[:HEAD_BYTES])
    if not encoding and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return WIDE
    if 0 in head:
        if _is_wide(head[:_WIDE_BYTES]):
            return None if encoding else WIDE
        unpadded = re.sub(rb"\0{16,}", b"", head)
        return BINARY if 0 in unpadded or _is_not_utf8(unpadded) else PADDING
    return NOT_UTF8 if not encoding and _is_not_utf8(head) else None


def of_colours(block: Bytes, may_be_json: bool) -> str | None:
    head = bytes(block)
    has_any = 0x1B in head and b"\x1b[" in head
    return COLOURS if has_any or (may_be_json and rb"\u001b[" in head) else None


def _is_not_utf8(head: bytes) -> bool:
    if head.isascii():
        return False
    text = decode(head)
    valid = len(head.decode("utf-8", "ignore"))
    strays, accented = len(text) - valid, valid - len(text.encode("ascii", "ignore"))
    return strays > accented and not (len(head) == HEAD_BYTES and strays <= 3)  # a cut character


def _is_wide(data: bytes) -> bool:
    """Whether these bytes are mostly Latin text, in code units of two or four bytes."""
    for codec in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        text = data.decode(codec, "ignore")
        latin = sum(c < "\u0100" and (c.isprintable() or c.isspace()) for c in text)
        if latin > max(0.8 * len(text), 3):
            return True
    return False


def some(names: Collection[str]) -> str:
    """Name the first of some files, for a warning about them all."""
    first = next(iter(names))
    return first if len(names) == 1 else f"{first} and {len(names) - 1:,} more"
