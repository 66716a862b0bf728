"""Signs that text is not what the user takes it for. Each is a warning; none changes a count."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection, Iterable

from fastwc.inputs.sources import Source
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
PARTLY_WIDE = (
    "goes on in what looks like UTF-16 or UTF-32, which was read as UTF-8; "
    "count that part by itself, with its --encoding"
)
SPLIT_WORDS = (
    "has bytes that are not UTF-8, and words were split at them; "
    "if they are letters, name its --encoding (such as cp1252)"
)
RECORDS = (
    "{}: looks like {}, but was counted as plain text; "
    "--column NAME counts the text of one column, and --field NAME its values"
)
OFFICE = "{}: is a zip of markup, which was read with its tags; export it as text or CSV"

_OFFICE_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub")
_WIDE_BYTES = 64
_PADDING = b"\0" * 16
_SHOWN_BYTES = 20  # of a token, on each side of an odd byte
_CSV_LINES = 3


def of_head(block: Bytes, encoding: str | None) -> str | None:
    """Judge a source's first block. If the user has named an `encoding`, that is believed."""
    head = bytes(block[:HEAD_BYTES])
    if not encoding and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return WIDE
    if 0 in head:
        if _is_wide(head[:_WIDE_BYTES]):
            return None if encoding else WIDE
        unpadded = re.sub(_PADDING + b"+", b"", head)
        return BINARY if 0 in unpadded or _is_not_utf8(unpadded) else PADDING
    return NOT_UTF8 if not encoding and _is_not_utf8(head) else None


def of_colours(block: Bytes, may_be_json: bool) -> str | None:
    head = bytes(block)
    has_any = 0x1B in head and b"\x1b[" in head
    return COLOURS if has_any or (may_be_json and rb"\u001b[" in head) else None


def of_words(block: Bytes, encoding: str | None) -> str | None:
    """Judge any block that is to be cut into words. Those would show no trace of an odd byte."""
    text = bytes(block)
    if (nul := text.find(0)) >= 0 and _is_wide(text[nul : nul + _WIDE_BYTES]):
        return PARTLY_WIDE
    return None if encoding or _first_stray(text) is None else SPLIT_WORDS


def of_format(name: str, block: Bytes) -> str | None:
    """Judge the first block of what is counted as plain text."""
    first, *others = bytes(block[:HEAD_BYTES]).splitlines()[:_CSV_LINES] or [b""]
    if re.match(rb'\s*\{\s*"[^"]*"\s*:', first):
        return RECORDS.format(name, "JSON Lines")
    is_named = re.search(r"(?i)\.[ct]sv(\.\w+)?\Z", name) and re.search(rb"[,;\t|]", first)
    has_header = re.fullmatch(rb'"?[A-Za-z_][\w.]*"?(,"?[A-Za-z_][\w.]*"?)+', first)
    has_rows = others and all(row.count(b",") >= first.count(b",") for row in others)
    return RECORDS.format(name, "CSV") if is_named or (has_header and has_rows) else None


def of_office_documents(sources: Iterable[Source]) -> list[str]:
    """These pass for archives, though what they hold is not the text that their readers see."""
    archives = dict.fromkeys(source.member.archive.name for source in sources if source.member)
    names = [name for name in archives if name.lower().endswith(_OFFICE_SUFFIXES)]
    return [OFFICE.format(some(names))] if names else []


def of_token(token: bytes) -> str:
    """Say what is wrong with a token of the answer, or with the part of it `around` an odd byte."""
    if _PADDING in token:
        return f"the input {PADDING}"
    shown = repr(token)[1:]
    if 0 in token:
        return f"a token has NUL bytes, as UTF-16 has if read as UTF-8: {shown}; see --encoding"
    return f"a token is not UTF-8: {shown}; if it is text, name its --encoding (such as cp1252)"


def first_odd(text: bytes) -> int | None:
    """Return the place of the first NUL or, failing that, of the first stray byte."""
    return text.find(0) if 0 in text else _first_stray(text)


def around(token: bytes) -> bytes:
    at = first_odd(token) or 0
    return token[max(at - _SHOWN_BYTES, 0) : at + _SHOWN_BYTES]


def _first_stray(text: bytes) -> int | None:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        return error.start
    return None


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
