"""Terminal escape sequences, in the forms of ECMA-48. `_ext/formats/ansi.pyx` does the same.

No sequence reaches across a line end, and no ESC is left, so a second pass changes nothing.
"""

from __future__ import annotations

import re
from typing import Any

from fastwc.tokens.text import Bytes

_SEQUENCES = re.compile(
    rb"""(?:\x1b(?:
        \[ [0-?]* [ -/]* [@-~]                          # colours, and moves of the cursor
      | [\]PX^_] [^\x07\x1b\r\n]* (?:\x07|\x1b\\)       # a string, such as a title or a link
      | [ -/]* [0-~]
    )?)++""",
    re.VERBOSE,
)


def strip_lines(block: Bytes) -> bytes:
    r"""Every line stays one: a CR and an LF with sequences between them do not become CRLF.

    >>> strip_lines(b"\x1b[1;31mERROR\x1b[0m\r\x1b[K\n")
    b'ERROR\r\n\n'
    """

    def replacement(match: re.Match[bytes]) -> bytes:
        start, end = match.span()
        return b"\n" if block[start - 1 : start] == b"\r" and block[end : end + 1] == b"\n" else b""

    return _SEQUENCES.sub(replacement, block)


def strip_values(batch: Any) -> None:
    """Strip each text of a `PythonBatch`, in place."""
    for row in batch.rows():
        row[:] = map(_stripped, row)


def _stripped(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_stripped, value)]
    return _SEQUENCES.sub(b"", value) if isinstance(value, bytes) and 0x1B in value else value
