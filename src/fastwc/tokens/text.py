"""Text is UTF-8 bytes. As `str`, a byte that is not UTF-8 is a surrogate escape."""

from __future__ import annotations

import codecs

Bytes = bytes | bytearray | memoryview

# The mark of UTF-32 comes first, since that of UTF-16 is its start.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def decode(data: Bytes) -> str:
    return str(data, "utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def as_text(token: bytes) -> str:
    """Decode a token to valid Unicode: a byte that is not UTF-8 shows as `\\xNN`."""
    return token.decode("utf-8", "backslashreplace")


def is_utf8(data: Bytes) -> bool:
    try:
        str(data, "utf-8")
    except UnicodeDecodeError:
        return False
    return True


def split_lines(data: Bytes) -> list[str]:
    """Return lines without their ends, which are LF, CRLF and CR, and nothing else.

    >>> split_lines(b"elm\\r\\n\\roak\\x0cash\\n")
    ['elm', '', 'oak\\x0cash']
    """
    text = decode(data)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def count_lines(data: Bytes) -> int:
    """Count line ends."""
    data = bytes(data)
    lone_returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + lone_returns


def normalise(token: str, cut: str) -> str:
    """Apply NFC before a cut into words or graphemes. For words, first undo the typesetting."""
    if token.isascii() or cut not in ("words", "graphemes"):
        return token
    from fastwc.tokens.normal_forms import as_typed, nfc

    return nfc(as_typed(token) if cut == "words" else token)
