"""A pipe that may never end, as a series of ever longer files."""

from __future__ import annotations

import math
import os
import select
import time
from collections.abc import Iterator
from typing import NamedTuple

from fastwc.errors import unreadable
from fastwc.inputs.formats import HEAD_BYTES, format_of
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.read.streams import refuse_archive
from fastwc.inputs.sources import STDIN, Source


class Snapshot(NamedTuple):
    source: Source  # the whole lines so far; or, if it is the last, all that came
    is_last: bool


def snapshots(pipe: Source, seconds: float, path: str) -> Iterator[Snapshot]:
    """Copy a pipe to `path`. Yield it every so many seconds if it has new lines, and at its end.

    The pipe is not read while the caller has a snapshot, so its writer may have to wait.
    """
    with open(path, "w+b") as copy:
        size = whole = shown = 0
        for piece in _pieces(pipe, seconds):
            if piece is not None:
                if last_line := max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1:
                    whole = size + last_line
                size += copy.write(piece)
            elif whole > shown:
                copy.flush()
                yield Snapshot(_as_source(pipe, path, shown := whole), is_last=False)
        copy.flush()
        yield Snapshot(_as_source(pipe, path, size), is_last=True)


def copied(pipe: Source, path: str) -> Source:
    """Copy all of a pipe to `path`, which then stands for it."""
    [whole] = snapshots(pipe, math.inf, path)
    return whole.source


def _pieces(pipe: Source, seconds: float) -> Iterator[bytes | None]:
    """Yield what a pipe delivers, and None each time that so many seconds have been spent on it."""
    try:
        fd = os.dup(0) if pipe.path == STDIN else os.open(pipe.path, os.O_RDONLY)
        with open(fd, "rb", buffering=0):
            due = time.monotonic() + seconds
            while True:
                if (left := due - time.monotonic()) <= 0:
                    yield None
                    due = time.monotonic() + seconds
                elif select.select([fd], [], [], min(left, 3600))[0]:
                    if not (piece := os.read(fd, BLOCK)):
                        return
                    yield piece
    except OSError as error:
        raise unreadable(pipe.name, error) from error


def _as_source(pipe: Source, path: str, size: int) -> Source:
    """What lies beyond `size` passes for text that was appended during the count."""
    with open(path, "rb") as file:
        status, head = os.fstat(file.fileno()), file.read(min(HEAD_BYTES, size))
    refuse_archive(pipe.name, head)
    return Source.of_file(pipe.name, path, size, status, head)._replace(format=format_of(head).name)
