"""How one stream is inflated: into which memory, and with how many threads."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.errors import FastwcError, InputError
from fastwc.inputs.formats import FORMATS

if TYPE_CHECKING:
    from concurrent.futures import Executor

Pieces = Iterator[bytes]
# Its arguments are a stream's name, the bytes of its window that are in use, and the window's size.
AdmitWindow = Callable[[str, int, int], None]

PIECE, _SMALL_PIECE = 1 << 18, 512


class WindowError(InputError):
    """A codec's window has outgrown `--memory`. The data has no fault to be looked for."""


class MissingEndError(EOFError):
    """Data ends where other programs would not mind. Its message is for the user."""


class Inflation:
    """The reader of a stream may change these while it reads."""

    def __init__(self, name: str = "") -> None:
        self.name, self.piece_size = name, PIECE
        self.threads: Callable[[], int] = lambda: 0  # With 0, the reader's own thread inflates.
        self.ahead = 4 << 20  # the text that each thread may hold
        # This function may offer the place where the next piece is wanted, which spares a copy.
        self.room: Callable[[int], memoryview | None] = lambda size: None
        # This function raises if `--memory` is too small.
        self.admit_window: AdmitWindow | None = None

    def allow(self, threads: Callable[[], int], ahead: int, admit: AdmitWindow | None) -> Self:
        """Give the stream what the caller has to spare for it."""
        self.threads = lambda: min(threads(), os.cpu_count() or 1)
        self.ahead, self.admit_window = max(ahead, self.ahead), admit
        return self

    def alone(self) -> Inflation:
        """Return one with the same limit, and no threads."""
        return Inflation(self.name).allow(lambda: 0, 0, self.admit_window)

    def pieces_of(self, read_into: Callable[[memoryview], int]) -> Pieces:
        """Yield what a file gives. A piece in the `room` is a view, which the next may replace."""
        own = memoryview(bytearray(PIECE))
        while True:
            room: Any = self.room(self.piece_size)
            if not (size := read_into(room or own[: self.piece_size])):
                return
            yield room[:size] if room else bytes(own[:size])


class Segment(NamedTuple):
    """Some of a stream that can be inflated without the rest."""

    inflate: Callable[[Inflation], Pieces]
    is_held: bool  # whether its stored bytes are in memory, so that any thread can inflate it
    about: Any = None  # for the codec's own use


def inflate(
    pieces: Pieces, codec: str, inflation: Inflation, slow_from: float = math.inf
) -> Pieces:
    """Yield all of the content, of every member, or raise an `InputError`.

    An error takes its whole piece with it, so from about `slow_from` on the pieces are small.
    """
    name, done = inflation.name, 0
    try:
        content = FORMATS[codec].load_reader()(pieces, inflation)
        while True:
            inflation.piece_size = PIECE if done + PIECE <= slow_from else _SMALL_PIECE
            if (piece := next(content, None)) is None:
                return
            done += len(piece)
            yield piece
    except (FastwcError, ImportError, MemoryError):
        raise
    except EOFError as error:
        why = f": {error}" if isinstance(error, MissingEndError) else ""
        raise InputError(f"{name}: the compressed data is truncated{why}") from error
    except Exception as error:  # Each codec has an exception of its own.
        raise InputError(f"{name}: the compressed data is damaged: {error}") from error


def in_order(segments: Iterable[Segment], inflation: Inflation) -> Iterator[tuple[Any, Pieces]]:
    """Yield what each segment is about, and its content. Threads begin on those that follow."""
    waiting, pool = deque[tuple[Any, Pieces]](), None
    with ExitStack() as stack:
        for segment in segments:
            if threads := inflation.threads() if segment.is_held else 0:
                if not pool or pool[0] != threads:
                    from concurrent.futures import ThreadPoolExecutor

                    pool = threads, ThreadPoolExecutor(threads)
                    stack.callback(pool[1].shutdown, cancel_futures=True)
                content = _begun(segment.inflate(Inflation()), inflation.ahead, pool[1])
            else:
                content = segment.inflate(inflation)
            waiting.append((segment.about, content))
            while len(waiting) > threads:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()


def take(pieces: Pieces, size: int) -> list[bytes]:
    """Take pieces until they have `size` bytes."""
    taken = []
    for piece in pieces:
        taken.append(piece)
        if (size := size - len(piece)) <= 0:
            break
    return taken


def _begun(content: Pieces, ahead: int, pool: Executor) -> Pieces:
    """Only the pool's threads inflate, since Python waits for those before it exits."""
    future = pool.submit(take, content, ahead)

    def pieces() -> Pieces:
        nonlocal future
        while taken := future.result():
            is_last = sum(map(len, taken)) < ahead
            taken.reverse()
            while taken:
                yield taken.pop()
            if is_last:
                return
            future = pool.submit(take, content, ahead)

    return pieces()
