"""Where a JSON document may be cut: an array of records, or records one after another.

A *framer* puts a separator after each record, and in the place of the outer array's brackets and
commas. It keeps the line ends, so that an invalid record can still be named by its line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from fastwc.errors import InputError
from fastwc.tokens.cuts import LIMIT

SEPARATOR = b"\x1e"  # No valid JSON holds this byte.
UNCLOSED = b"["  # the record that stands for the end of an array that was cut short

_STOPS = re.compile(rb'["\\{}\[\],]')
_MAY_START_RECORD = re.compile(rb"[,}\n]\s*\{")
_INDENTED_START = re.compile(rb"\s*\n([ \t]*)\{")
# A brace that is a member's value, a string in its proper place or cut short, or a mark alone.
_TOKEN = re.compile(rb':\s*\{|"(?:[^"\\\r\n]++|\\.)*+(?:"(?=\s*(?:[,:\]}]|\Z))|\\?\s*\Z)|["\[\]{}]')


class Framer(Protocol):
    @property
    def in_array(self) -> bool: ...
    @property
    def depth(self) -> int: ...
    def frame(self, piece: bytes, one_array: bool = False) -> bytes: ...


class PythonFramer:
    def __init__(self) -> None:
        self.in_array = False  # whether the outer array is open
        self.depth = 0  # of the brackets that are open within a record
        self._in_string = self._after_backslash = False

    def frame(self, piece: bytes, one_array: bool = False) -> bytes:
        """Frame the next piece of the document. With `one_array`, stop at the outer array's end."""
        framed, done, at = [], 0, int(self._after_backslash)
        while stop := _STOPS.search(piece, at):
            byte, at = stop[0], stop.end()
            if byte == b'"':
                self._in_string = not self._in_string
            elif self._in_string:
                at += byte == b"\\"
            elif not self.depth and byte in (b",]" if self.in_array else b"["):
                self.in_array = byte != b"]"
                framed.append(piece[done : at - 1])
                done = at
                if one_array and not self.in_array:
                    piece = piece[:at]
            elif byte in b"{[":
                self.depth += 1
            elif byte in b"}]" and self.depth:
                self.depth -= 1
                if not self.depth and not self.in_array:
                    framed.append(piece[done:at])
                    done = at
        self._after_backslash = at > len(piece)
        return SEPARATOR.join([*framed, piece[done:]])


def may_hide_records(frame: bytes) -> bool:
    """Whether the damage in an invalid record may have made a framer miss its end.

    >>> may_hide_records(b'{"a": "x},{"a": "y"}'), may_hide_records(b'{"a": [{}, {"b": tru}]}')
    (True, False)
    """
    if not _MAY_START_RECORD.search(record := frame.strip()):
        return False
    closers = bytearray()
    for number, token in enumerate(match[0] for match in _TOKEN.finditer(record)):
        if (number and not closers) or token == b'"' or (token == b"{" and closers.endswith(b"}")):
            return True
        if token in (b"{", b"[") or token.startswith(b":"):
            closers += b"]" if token == b"[" else b"}"
        elif token in (b"}", b"]") and (not closers or closers.pop() != token[0]):
            return True
    if not record.startswith((b"{", b"[")):
        return True
    # A record that is still open ends the text. Unless it is cut short, a list in it lacks its end.
    start = _INDENTED_START.match(frame)
    return bool(closers and start and b"\n%s{" % start[1] in record)


def whole_records(
    pieces: Iterable[bytes], framer: Framer, name: str, cure: str = ""
) -> Iterator[bytes]:
    """Yield a document as blocks that end with a separator."""
    held, offset = bytearray(), 0
    for piece in pieces:
        framed = framer.frame(piece)
        first = framed.find(SEPARATOR)
        if len(held) + (len(framed) if first < 0 else first) > LIMIT:
            raise InputError(
                f"{name}: the record at byte {offset - len(held)} is longer than the limit of "
                f"{LIMIT >> 20} MiB{cure}"
            )
        cut, offset = framed.rfind(SEPARATOR) + 1, offset + len(piece)
        if cut:
            yield b"".join([held, framed[:cut]])
            held.clear()
        held += framed[cut:]
    # A document that ends inside a record is reported through that record, which is invalid.
    is_cut_short = framer.in_array and not framer.depth
    yield b"".join([held, SEPARATOR, UNCLOSED + SEPARATOR if is_cut_short else b""])
