"""Sources that can only be read from the start: pipes, compressed files, other encodings."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from fastwc.errors import InputError, unreadable
from fastwc.inputs.formats import HEAD_BYTES, format_of
from fastwc.inputs.read import binary, encodings
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import STDIN, Source
from fastwc.inputs.stats import Intake
from fastwc.inputs.storage.compression.inflation import Inflation, inflate
from fastwc.inputs.storage.locations import open_file

_NO_OPTIONS = Selection()


class Stream:
    """Iterates once over a source's text, as pieces of UTF-8 without a leading mark or padding."""

    def __init__(self, source: Source, selection: Selection = _NO_OPTIONS) -> None:
        self._source, self._selection = source, selection
        self.stored = 0  # bytes read so far
        self.inflated = 0  # the same, after decompression
        self._coding, self._is_left_out = "", False
        self.inflation = Inflation(source.name)
        self._begun: Iterator[bytes] | None = None

    @staticmethod
    def of(source: Source, selection: Selection) -> Stream:
        """A pipe can be read only once, so whoever looks at its start shares its one stream."""
        return source.stream or Stream(source, selection)

    def __iter__(self) -> Iterator[bytes]:
        return self._begun or self._pieces()

    @property
    def intake(self) -> Intake:
        """What has been read so far."""
        return Intake(self.stored, self.inflated, self._coding, self._is_left_out)

    def head(self, size: int) -> bytes:
        """Return the start of the text. Iterating will still give all of it."""
        head, self._begun = peek(iter(self), size)
        return head.removeprefix(codecs.BOM_UTF8)[:size]

    def _pieces(self) -> Iterator[bytes]:
        source, selection = self._source, self._selection
        if source.kind == "refused":  # Such a file was refused earlier if the user named it.
            self._is_left_out = True
            return
        head, pieces = peek(self._tallied(self._content()), HEAD_BYTES)
        if (codec := encodings.of_text(head, selection.encoding)) != "utf-8":
            pieces = encodings.to_utf8(pieces, codec, source.name)
            self._coding += f", decoded from {codec}"
        if not selection.is_verbatim:
            pieces = without_start(pieces, selection)
        head, pieces = peek(pieces, binary.NUL_REACH)
        if binary.is_left_out(source, head, selection):
            self._is_left_out, self.inflated = True, 0
        else:
            yield from pieces

    def _content(self) -> Iterator[bytes]:
        """Return the pieces after any decompression."""
        name, reading = self._source.name, Inflation()
        head, pieces = peek(self._stored_pieces(reading), HEAD_BYTES)
        refuse_archive(name, head)
        if (row := format_of(head)).kind == "table":
            table = row.name.removesuffix("-stream").title()
            raise InputError(f"{name}: {table} data must be given as a file, not a pipe")
        if row.kind == "compressed":
            self._coding = f", inflated from {row.title}"
            head, pieces = peek(inflate(pieces, row.name, self.inflation), HEAD_BYTES)
            refuse_archive(name, head)
            if format_of(head).kind in ("table", "compressed"):
                raise InputError(f"{name}: holds a table or compressed data; unpack it first")
        else:  # A pipe's bytes are its text, so they go straight to where that is wanted.
            reading.room = lambda size: self.inflation.room(size)
        return pieces

    def _stored_pieces(self, reading: Inflation) -> Iterator[bytes]:
        source = self._source
        for piece in _from_pipe(source, reading) if source.kind == "pipe" else _from_file(source):
            self.stored += len(piece)
            yield piece

    def _tallied(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.inflated += len(piece)
            yield piece


def without_start(pieces: Iterator[bytes], selection: Selection) -> Iterator[bytes]:
    """Drop a byte order mark. Unless bytes are kept, drop any run of NULs and marks.

    A log that was truncated while it was open starts with as many NULs as it had bytes.
    """
    head, padding = b"", b"" if selection.keeps_bytes else b"\0"
    for piece in pieces:
        head += piece
        while padding and head.startswith((padding, codecs.BOM_UTF8)):
            head = head.lstrip(padding).removeprefix(codecs.BOM_UTF8)
        if len(head) >= len(codecs.BOM_UTF8):
            break
    return chain([head.removeprefix(codecs.BOM_UTF8)], pieces)


def refuse_archive(name: str, head: bytes) -> None:
    """An archive is read twice: for its list of members, and for their text."""
    if (row := format_of(head)).kind == "archive":
        raise InputError(f"{name}: {row.title} must be given as a file, not a pipe")


def peek(pieces: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """Make the first piece at least `size` bytes long, however slowly a pipe delivers them."""
    head = bytearray()
    for piece in pieces:
        head += piece
        if len(head) >= size:
            break
    first = bytes(head)
    return first, chain([first], pieces)


def _from_file(source: Source) -> Iterator[bytes]:
    with open_file(source) as file:
        file.check()
        yield from file.pieces(0, source.size)


def _from_pipe(source: Source, reading: Inflation) -> Iterator[bytes]:
    has_ended = False  # A terminal gives more after its end.

    def fill(room: memoryview) -> int:
        nonlocal has_ended
        size = 0
        while size < len(room) and not has_ended:
            if (more := pipe.readinto(room[size:])) is None:
                import select

                select.select([pipe], [], [])  # Some parents leave standard input non-blocking.
            has_ended, size = more == 0, size + (more or 0)
        return size

    try:
        with open(os.dup(0) if source.path == STDIN else source.path, "rb", buffering=0) as pipe:
            _widen(pipe.fileno())
            yield from reading.pieces_of(fill)
    except OSError as error:
        raise unreadable(source.name, error) from error


def _widen(pipe: int) -> None:
    """Let the writer of a pipe run further ahead, so that the two take turns less often."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4 * BLOCK)
