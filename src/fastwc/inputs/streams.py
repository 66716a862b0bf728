"""Sources that can only be read from the start: pipes, compressed files, other encodings."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from fastwc.errors import InputError, unreadable
from fastwc.inputs import doubts, encodings
from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.compression import compression_of, inflate
from fastwc.inputs.opening import open_file
from fastwc.inputs.sources import ARCHIVES, HEAD_BYTES, STDIN, TABLES, Source, kind_of


class Stream:
    """Iterates once over a source's text, as pieces of UTF-8 without a leading BOM."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source = source
        self._encoding = encoding
        self.stored = 0  # bytes read so far
        self.inflated = 0  # the same, after decompression
        self._begun: Iterator[bytes] | None = None

    def __iter__(self) -> Iterator[bytes]:
        return self._begun or self._pieces()

    def head(self, size: int) -> bytes:
        """Return the start of the text. Iterating will still give all of it."""
        head, self._begun = peek(iter(self), size)
        return head[:size]

    def is_binary(self) -> bool:
        return 0 in self.head(doubts.HEAD_BYTES)

    def _pieces(self) -> Iterator[bytes]:
        name = self._source.name
        head, pieces = peek(self._stored_pieces(), HEAD_BYTES)
        refuse_archive(name, head)
        if table := TABLES.get(kind_of(head)):
            raise InputError(f"{name}: {table.title()} data must be given as a file, not a pipe")
        if compression := compression_of(head):
            head, pieces = peek(inflate(pieces, compression, name), HEAD_BYTES)
            if self._source.kind == "pipe":
                refuse_archive(name, head)
            if (kind := kind_of(head)) in ARCHIVES:
                raise InputError(f"{name}: is named as text, but holds a {kind} archive; rename it")
            if kind != "text":
                raise InputError(f"{name}: holds a table or compressed data; unpack it first")
        pieces = self._tallied(pieces)
        if self._encoding not in (None, "utf-8"):
            pieces = encodings.to_utf8(pieces, str(self._encoding), name)
        _, pieces = peek(pieces, len(codecs.BOM_UTF8))
        yield next(pieces).removeprefix(codecs.BOM_UTF8)
        yield from pieces

    def _stored_pieces(self) -> Iterator[bytes]:
        for piece in _from_pipe(self._source) if self._source.kind == "pipe" else self._from_file():
            self.stored += len(piece)
            yield piece

    def _from_file(self) -> Iterator[bytes]:
        with open_file(self._source) as file:
            file.check()
            yield from file.pieces(0, self._source.size)

    def _tallied(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.inflated += len(piece)
            yield piece


def refuse_archive(name: str, head: bytes) -> None:
    """An archive is read twice: for its list of members, and for their text."""
    if (kind := kind_of(head)) in ARCHIVES:
        raise InputError(f"{name}: a {kind} archive must be given as a file, not a pipe")


def peek(pieces: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """Make the first piece at least `size` bytes long, however slowly a pipe delivers them."""
    head = bytearray()
    for piece in pieces:
        head += piece
        if len(head) >= size:
            break
    first = bytes(head)
    return first, chain([first], pieces)


def _from_pipe(source: Source) -> Iterator[bytes]:
    try:
        fd = os.dup(0) if source.path == STDIN else os.open(source.path, os.O_RDONLY)
        try:
            _widen(fd)
            while True:
                try:
                    piece = os.read(fd, BLOCK)
                except BlockingIOError:  # Some parents leave standard input non-blocking.
                    import select

                    select.select([fd], [], [])
                    continue
                if not piece:
                    return
                yield piece
        finally:
            os.close(fd)
    except OSError as error:
        raise unreadable(source.name, error) from error


def _widen(pipe: int) -> None:
    """Let the writer of a pipe run further ahead, so that the two take turns less often."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4 * BLOCK)
