"""gzip, bzip2, xz, zstd and lz4, known by content and never by name."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, cast

from fastwc.errors import FastwcError, InputError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# Each is long enough that text does not start with it: `BZh` alone stays a word.
SIGNATURES = {
    "gz": (b"\x1f\x8b\x08",),
    "bz2": tuple(b"BZh%d%s" % (n, m) for n in range(1, 10) for m in (b"1AY&SY", b"\x17rE8P\x90")),
    "xz": (b"\xfd7zXZ\x00",),
    "zst": (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % skippable for skippable in range(80, 96))),
    "lz4": (b"\x04\x22\x4d\x18", b"\x02\x21\x4c\x18"),  # The second is refused: it has no frames.
}
_PIECE, _SMALL_PIECE = 1 << 18, 512


def compression_of(head: bytes) -> str | None:
    return next((kind for kind, starts in SIGNATURES.items() if head.startswith(starts)), None)


def inflate(
    pieces: Iterator[bytes], kind: str, name: str, slow_from: float = math.inf
) -> Iterator[bytes]:
    """Yield all of the content, of every member, or raise an `InputError`.

    An error takes its whole piece with it, so from about `slow_from` on the pieces are small.
    """
    done = 0

    def wanted() -> int:
        return _PIECE if done + _PIECE <= slow_from else _SMALL_PIECE

    try:
        for piece in _by_codec(pieces, kind, wanted):
            done += len(piece)
            yield piece
    except (FastwcError, ImportError, MemoryError):
        raise
    except EOFError as error:
        raise InputError(f"{name}: the compressed data is truncated") from error
    except Exception as error:  # Each codec has an exception of its own.
        raise InputError(f"{name}: the compressed data is damaged: {error}") from error


def _by_codec(pieces: Iterator[bytes], kind: str, wanted: Callable[[], int]) -> Iterator[bytes]:
    if kind == "bz2":
        import bz2

        yield from _members(pieces, bz2.BZ2Decompressor, wanted)
    elif kind == "xz":
        import lzma

        yield from _members(pieces, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ), wanted)
    elif kind == "lz4":
        from lz4.frame import LZ4FrameDecompressor

        yield from _members(pieces, LZ4FrameDecompressor, wanted)
    else:
        from xopen import xopen

        # With its default subprocesses, xopen reads a truncated zstd file short, silently.
        source = io.BufferedReader(_Joined(pieces), _PIECE)
        with xopen(source, "rb", threads=0, format=kind) as file:
            buffered = cast(io.BufferedIOBase, file)
            while piece := (buffered.read if wanted() == _PIECE else buffered.read1)(wanted()):
                yield piece


def _members(
    pieces: Iterator[bytes], new_decompressor: Callable[[], Any], wanted: Callable[[], int]
) -> Iterator[bytes]:
    """`bz2.open` and `lzma.open` silently drop a later member that is padded or damaged."""
    decompressor = None
    for data in pieces:
        while data := data if decompressor else data.lstrip(b"\0"):
            decompressor = decompressor or new_decompressor()
            yield decompressor.decompress(data, wanted())
            while not decompressor.eof and not decompressor.needs_input:
                yield decompressor.decompress(b"", wanted())
            data = decompressor.unused_data or b""
            if decompressor.eof:
                decompressor = None
    if decompressor:
        raise EOFError


class _Joined(io.RawIOBase):
    """Pieces as a file object."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        view, rest = memoryview(buffer), self._rest or memoryview(next(self._pieces, b""))
        size = min(len(view), len(rest))
        view[:size], self._rest = rest[:size], rest[size:]
        return size
