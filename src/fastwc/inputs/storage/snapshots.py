"""A pipe that may never end, as the lines that come in each interval.

A thread reads it as any other pipe is read. That reader gives nothing until it has the pipe's head,
which may take long. So until then, the start is also kept in a file that can be counted by itself.
"""

from __future__ import annotations

import os
import re
import select
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Queue
from typing import IO

from fastwc.errors import unreadable
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import HEAD_BYTES, format_of
from fastwc.inputs.read.blocks import BLOCK, recut
from fastwc.inputs.read.chunks import Chunk, Excerpt, Place
from fastwc.inputs.read.streams import Stream, refuse_archive
from fastwc.inputs.records import detection
from fastwc.inputs.records.layouts import Layout
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import STDIN, Source
from fastwc.inputs.stats import Intake
from fastwc.inputs.storage.compression.inflation import Inflation
from fastwc.tokens.text import Bytes

_BLOCKS_AHEAD = 32  # With so many waiting, the pipe is not read, and its writer may have to wait.
_LONGEST_WAIT = 3600  # A lock takes no timeout of any length.
_UP_TO_BLANK_LINE = re.compile(rb"(?s).*\n[ \t]*\r?\n")


class _KeptStream(Stream):
    """It hands on whatever has come at once, and writes it to `copy` as long as there is one."""

    copy: IO[bytes] | None = None
    whole = 0  # the bytes of the whole lines in the copy

    def _stored_pieces(self, reading: Inflation) -> Iterator[bytes]:
        for piece in _pieces(self._source):
            self.stored += len(piece)
            if copy := self.copy:
                copy.write(piece)
                copy.flush()
                if last_line := max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1:
                    self.whole = self.stored - len(piece) + last_line
            yield piece


class Follower:
    def __init__(self, pipe: Source, selection: Selection, seconds: float) -> None:
        self._stream, self._seconds = _KeptStream(pipe, selection), seconds
        self.source, self.has_ended = pipe._replace(stream=self._stream), False
        # The thread's blocks, and then None or its error.
        self._queue = Queue[bytes | BaseException | None](_BLOCKS_AHEAD)
        self._has_head = threading.Event()
        self._layout: Layout | None = None
        self._place, self._due = Place(), 0.0
        self._next: list[bytes | BaseException | None] = []  # one item that was waited for

    def starts(self, settle: Callable[[], tuple[ReadSpec, bool]], path: str) -> Iterator[Source]:
        """Start to read. Until the head has come, yield the whole lines whenever there are more.

        `settle` may read the head. It returns the spec, and whether paragraphs must stay whole.
        """
        with open(path, "wb") as self._stream.copy:
            threading.Thread(target=self._read, args=[settle], daemon=True).start()
            shown, self._due = 0, time.monotonic() + self._seconds
            while not self._has_head.wait(self._time_left()):
                if not self._time_left():
                    if (whole := self._stream.whole) > shown:
                        yield _as_source(self.source, path, shown := whole)
                    self._due = time.monotonic() + self._seconds

    def wait_for_text(self) -> None:
        """Wait until the pipe has more or ends, for any number of intervals."""
        self._next = [self._queue.get()]
        if isinstance(self._next[0], BaseException):
            raise self._next[0]
        if (late := time.monotonic() - self._due) > 0:
            self._due += (late // self._seconds + 1) * self._seconds

    def excerpts(self, size: Callable[[], int]) -> Iterator[Chunk]:
        """Yield what comes until the end of this interval, in chunks of about `size()` bytes."""
        if not self._next:  # The interval's text has been taken.
            return
        held, count = [bytearray()], 0
        for block in self._blocks():
            if count >= size():
                yield self._chunk(held)
                held, count = [bytearray()], 0
            if len(held[-1]) + len(block) > BLOCK:
                held.append(bytearray())
            held[-1] += block
            count += len(block)
        yield self._chunk(held)

    def _blocks(self) -> Iterator[bytes]:
        while self._next or (left := self._time_left()):
            try:
                item = self._next.pop() if self._next else self._queue.get(timeout=left)
            except Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                self.has_ended = True
                return
            yield item

    def _chunk(self, held: list[bytearray]) -> Chunk:
        blocks, place = [bytes(block) for block in held if block], self._place
        size, lines = sum(map(len, blocks)), sum(map(self._count_lines, blocks))
        starts_line = blocks[-1][-1] in b"\r\n" if blocks else place.starts_line
        self._place = Place(place.offset + size, place.lines_before + lines, starts_line)
        intake = Intake(size, size, *self._stream.intake[2:])
        return [Excerpt(self.source.name, blocks, intake, place, self._layout, self.has_ended)]

    def _time_left(self) -> float:
        return min(max(self._due - time.monotonic(), 0), _LONGEST_WAIT)

    def _read(self, settle: Callable[[], tuple[ReadSpec, bool]]) -> None:
        try:
            spec, keeps_paragraphs = settle()
            self._count_lines = spec.scanner.count_lines
            if spec.reads_batches:
                self._layout, text = detection.cut_stream(self.source, self._stream, spec)
            else:
                text = recut(self._stream, spec.cuts, self.source.name)
            for block in _paragraphs(text) if keeps_paragraphs and not self._layout else text:
                self._hand_on(bytes(block))
        except BaseException as error:
            self._hand_on(error)
        else:
            self._hand_on(None)

    def _hand_on(self, item: bytes | BaseException | None) -> None:
        self._stream.copy = None
        self._has_head.set()
        self._queue.put(item)


def _paragraphs(blocks: Iterable[Bytes]) -> Iterator[bytes]:
    """Recut blocks of whole lines, so that each ends with a blank line."""
    held = bytearray()
    for block in blocks:
        searched = max(len(held) - 1, 0)
        held += block
        if found := _UP_TO_BLANK_LINE.match(held, searched):
            whole, held = held[: found.end()], held[found.end() :]
            yield bytes(whole)
    yield bytes(held)


def copied(pipe: Source, path: str) -> Source:
    """Copy all of a pipe to `path`, which then stands for it."""
    with open(path, "wb") as copy:
        size = sum(map(copy.write, _pieces(pipe)))
    return _as_source(pipe, path, size)


def _pieces(pipe: Source) -> Iterator[bytes]:
    try:
        with open(os.dup(0) if pipe.path == STDIN else pipe.path, "rb", buffering=0) as file:
            # Some parents leave standard input non-blocking, so wait until it can be read.
            while select.select([file], [], []) and (piece := os.read(file.fileno(), BLOCK)):
                yield piece
    except OSError as error:
        raise unreadable(pipe.name, error) from error


def _as_source(pipe: Source, path: str, size: int) -> Source:
    """What lies beyond `size` passes for text that was appended during the count."""
    with open(path, "rb") as file:
        status, head = os.fstat(file.fileno()), file.read(min(HEAD_BYTES, size))
    refuse_archive(pipe.name, head)
    return Source.of_file(pipe.name, path, size, status, head)._replace(format=format_of(head).name)
