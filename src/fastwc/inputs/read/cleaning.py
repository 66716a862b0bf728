"""What a person does not see in a text: terminal escape sequences, and padding before a line.

`_fastwc/formats/cleaning.pyx` does the same. Every line stays one, so a CR and an LF with only such
bytes between them do not become CRLF.
"""

from __future__ import annotations

import re
from typing import Any

from fastwc.tokens.text import Bytes

# These are the forms of ECMA-48. None reaches across a line end, and no ESC is left. None has
# white space beyond the `ESCAPE_REACH` of `tokens.cuts`, so a cut need not look further back.
_SEQUENCES = re.compile(
    rb"""(?:\x1b(?:
        \[ [0-?]{0,1024} [ -/]{0,4} [@-~]               # colours, and moves of the cursor
      | [\]PX^_] [^\x07\x1b\r\n]{0,4096}+ [!-~]*+ (?:\x07|\x1b\\)  # a title, a link or an image
      | [ -/]{0,4} [0-~]
    )?)++""",
    re.VERBOSE,
)
_PADDING = re.compile(rb"(?<![^\r\n])(?:\0++|\xef\xbb\xbf)++")


def strip_lines(block: Bytes) -> bytes:
    r"""Remove the escape sequences.

    >>> strip_lines(b"\x1b[1;31mERROR\x1b[0m\r\x1b[K\n")
    b'ERROR\r\n\n'
    """
    return _remove(_SEQUENCES, block, 0)


def drop_padding(block: Bytes, starts_line: bool) -> bytes:
    r"""Remove the NULs and byte order marks at the start of each line.

    >>> drop_padding(b"\0elm\n\xef\xbb\xbfoak\0\n", starts_line=False)
    b'\x00elm\noak\x00\n'
    """
    return _remove(_PADDING, block, 0 if starts_line else 1)


def _remove(pattern: re.Pattern[bytes], block: Bytes, least_start: int) -> bytes:
    def replacement(match: re.Match[bytes]) -> bytes:
        start, end = match.span()
        if start < least_start:
            return match[0]
        return b"\n" if block[start - 1 : start] == b"\r" and block[end : end + 1] == b"\n" else b""

    return pattern.sub(replacement, block)


def strip_values(batch: Any) -> None:
    """Remove the escape sequences from each text of a `PythonBatch`, in place."""
    for row in batch.rows():
        row[:] = map(_stripped, row)


def _stripped(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_stripped, value)]
    return _SEQUENCES.sub(b"", value) if isinstance(value, bytes) and 0x1B in value else value
