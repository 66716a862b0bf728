"""The backslash escapes of logs: those of JSON, and those that Go, nginx and Apache add."""

import json
import re

from fastwc.inputs.records.values.types import text_bytes

IN_QUOTES = rb'(?:[^"\\]|\\.)*+'

_ESCAPE = re.compile(
    rb"(?P<units>(?:\\u[0-9A-Fa-f]{4})+)|\\x(?P<byte>[0-9A-Fa-f]{2})"
    rb"|\\U(?P<code>00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})|\\(?P<letter>.?)",
    re.DOTALL,
)
_LETTERS = dict(zip(b'"\\/abfnrtv', b'"\\/\a\b\f\n\r\t\v', strict=True))


def unescaped(value: bytes) -> bytes:
    r"""Return the text that a value stands for.

    A backslash that starts no escape shows that the writer escapes only quotes, and escaped bytes
    that are not UTF-8 are no text. Either value stays as it is written, but for its quotes.

    >>> unescaped(rb"caf\xC3\xA9\t"), unescaped(rb"\"C:\wood\new\"")
    (b'caf\xc3\xa9\t', b'"C:\\wood\\new"')
    """
    try:
        text = _ESCAPE.sub(_meaning, value)
        if any(escape["byte"] for escape in _ESCAPE.finditer(value)):
            text.decode()
    except (LookupError, UnicodeError):
        return value.replace(b'\\"', b'"')
    return text


def _meaning(escape: re.Match[bytes]) -> bytes:
    if escape["units"]:
        return text_bytes(json.loads(b'"%s"' % escape["units"]))
    if escape["code"]:
        return text_bytes(chr(int(escape["code"], 16)))
    return bytes([int(escape["byte"], 16) if escape["byte"] else _LETTERS[escape["letter"][0]]])
