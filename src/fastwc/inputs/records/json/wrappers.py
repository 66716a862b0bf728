"""A JSON document that is one object, the *wrapper*, around an array of records.

The array is framed as if it were the whole document, so it may be of any size.
"""

from __future__ import annotations

import json
import re

from fastwc.errors import InputError
from fastwc.inputs.records.json.framing import Framer
from fastwc.tokens.cuts import LIMIT
from fastwc.tokens.text import decode

Path = tuple[str, ...]  # the keys that lead from the wrapper to a member

_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"|["\[\]{}]', re.DOTALL)
_SCHEMAS = (("meta",), ("schema", "fields"))  # ClickHouse and pandas list their columns there.
_STEP = 1 << 14
_NOT_SPACE = re.compile(rb"[^ \t\r\n]")
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


class Unwrapper:
    """A framer that gives the records of the array at `path`, and blanks for all other text.

    With no path it takes the first array of objects. If `is_only`, it refuses any other such array.
    """

    def __init__(self, framer: Framer, name: str, path: Path | None, is_only: bool) -> None:
        self._framer, self._name, self.path, self._is_only = framer, name, path, is_only
        self.wrappers = 0  # how many have begun
        self.outline = b"{}"  # the latest of them as far as it is known, with its arrays empty
        self._text = bytearray()  # of the one that is open, also without what its arrays hold
        self._scanned, self._string = 0, b'""'
        self._keys: list[bytes] = []  # the string before each open brace
        self._is_wanted = False  # whether the open array is the one at the path

    @property
    def in_array(self) -> bool:
        """Whether the text is cut short, should it end here."""
        return bool(self._keys or self._text.strip())

    @property
    def depth(self) -> int:
        return self._framer.depth if self._is_wanted else 0

    def frame(self, piece: bytes, one_array: bool = False) -> bytes:
        framed, done = [], 0
        while done < len(piece):
            # A wrapper may have many small arrays, and each would copy the rest of a large piece.
            part = piece[done : done + max(_STEP, len(self._text) - self._scanned)]
            if self._framer.in_array:
                text = self._framer.frame(part, one_array=True)
                framed.append(text if self._is_wanted else text.translate(_BLANKS))
            else:
                self._text += part
                framed.append(part[: len(part) - self._scan()].translate(_BLANKS))
            done += len(framed[-1])
        return b"".join(framed)

    def _scan(self) -> int:
        """Read on in the wrapper. If an array opens, stop, and return how many bytes are left."""
        text = self._text
        while token := _STRING_OR_BRACKET.search(text, self._scanned):
            mark, end = bytes(token[0]), token.end()
            first = _NOT_SPACE.search(text, end)
            # Only the next piece can finish this string, or show what this array holds.
            if mark == b'"' or (mark == b"[" and not first):
                break
            self._scanned = end
            if mark == b"{":
                self.wrappers += not self._keys
                self._keys.append(self._string)
            elif not self._keys or mark == b"]":
                raise self._invalid("it is no object, or its brackets do not match")
            elif first and mark == b"[":
                return self._open_array(first.start(), has_objects=first[0] == b"{")
            elif mark == b"}":
                self._close_object()
            else:
                self._string = mark
        if len(text) > LIMIT:
            raise self._invalid(f"it is longer than the limit of {LIMIT >> 20} MiB")
        return 0

    def _open_array(self, first: int, has_objects: bool) -> int:
        path = tuple(str(self._parsed(key)) for key in (*self._keys, self._string)[1:])
        has_objects &= path not in _SCHEMAS
        if has_objects and self.path is None:
            self.path = path
        if has_objects and self._is_only and self.path and path != self.path:
            raise InputError(
                f"{self._name}: has the arrays of records '{'.'.join(self.path)}' and "
                f"'{'.'.join(path)}'; put the name of one and a dot in front of each column"
            )
        rest, self._is_wanted = len(self._text) - first, path == self.path
        self._text[first:], self._scanned = b"]", first + 1
        if self._is_wanted:
            self.outline = bytes(self._text) + b"}" * len(self._keys)
        self._framer.frame(b"[")
        return rest

    def _close_object(self) -> None:
        self._keys.pop()
        if not self._keys:
            self.outline = bytes(self._text[: self._scanned])
            self._parsed(self.outline)
            del self._text[: self._scanned]
            self._scanned = 0

    def _parsed(self, text: bytes) -> object:
        try:
            return json.loads(decode(text).lstrip("\ufeff \t\r\n"), parse_int=str)
        except (ValueError, RecursionError) as error:
            raise self._invalid(getattr(error, "msg", "it is nested too deeply")) from error

    def _invalid(self, reason: str) -> InputError:
        return InputError(f"{self._name}: the JSON around the records is not valid: {reason}")
