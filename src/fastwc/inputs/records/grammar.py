"""What the grammars of the text formats share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol

from fastwc.inputs.records.stats import MOST_KEYS
from fastwc.inputs.records.values.types import Row
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel
    from _fastwc.formats.other_keys import OtherKeys

HEAD_BYTES = 1 << 20  # A layout depends on this much of a file's text, and no more.
Head = Callable[[int], bytes]  # gives up to so many bytes from the start of a text

_LINE = re.compile(rb"[^\r\n]+")


def filled_lines(text: bytes) -> Iterator[bytes]:
    return filter(bytes.strip, (line[0] for line in _LINE.finditer(text)))


class NativeParser(Protocol):
    def parse(self, block: Bytes, batch: Any, decline: Callable[[int, int], None], /) -> int | None:
        """Add a block's records to a batch, as `scanner.Parse` says."""


class Grammar:
    """Reads the values of some keys. This base class has no keys, and takes each line as a record.

    A grammar is the specification of its native parser, and reads what that one declines.
    """

    # If this is a set, a format whose records have keys adds those that have values and are unread.
    other_keys: set[bytes] | None = None

    def note_keys(self, keys: Iterable[bytes]) -> None:
        if self.other_keys is not None and len(self.other_keys) <= MOST_KEYS:
            self.other_keys.update(filter(None, keys))

    def native_other_keys(self) -> OtherKeys | None:
        if self.other_keys is None:
            return None
        from _fastwc.formats.other_keys import OtherKeys

        return OtherKeys(self.other_keys, MOST_KEYS)

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        """Yield where each piece of text that may be a record starts and ends."""
        return (line.span() for line in _LINE.finditer(block))

    def rows(self, text: bytes) -> list[Row]:
        """Return a row of values for each record in one span, or raise `InvalidRecord`."""
        return [[]]

    def first_byte(self, block: Bytes, start: int) -> int:
        """Return where the record is in the span at `start`."""
        return start

    def native_parser(self, kernel: Kernel) -> NativeParser:
        from _fastwc.formats.parser import Parser

        return Parser(kernel)
