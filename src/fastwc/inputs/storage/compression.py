"""The readers of compressed data. Each gives all of the content of every member, or fails."""

from __future__ import annotations

import io
import math
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from fastwc.errors import FastwcError, InputError
from fastwc.inputs.formats import FORMATS, format_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Pieces = Iterator[bytes]
Wanted = Callable[[], int]  # gives the size of the next piece

_PIECE, _SMALL_PIECE = 1 << 18, 512
_LARGEST_WINDOW = 31  # bits, as `zstd --long=31` writes


def inflate(pieces: Pieces, codec: str, name: str, slow_from: float = math.inf) -> Pieces:
    """Yield all of the content, of every member, or raise an `InputError`.

    An error takes its whole piece with it, so from about `slow_from` on the pieces are small.
    """
    done = 0

    def wanted() -> int:
        return _PIECE if done + _PIECE <= slow_from else _SMALL_PIECE

    try:
        for piece in FORMATS[codec].load_reader()(pieces, wanted):
            done += len(piece)
            yield piece
    except (FastwcError, ImportError, MemoryError):
        raise
    except EOFError as error:
        raise InputError(f"{name}: the compressed data is truncated") from error
    except Exception as error:  # Each codec has an exception of its own.
        raise InputError(f"{name}: the compressed data is damaged: {error}") from error


def gzip(pieces: Pieces, wanted: Wanted) -> Pieces:
    from xopen import xopen

    with xopen(io.BufferedReader(_Joined(pieces), _PIECE), "rb", threads=0, format="gz") as file:
        buffered = cast(io.BufferedIOBase, file)
        while piece := (buffered.read if wanted() == _PIECE else buffered.read1)(wanted()):
            yield piece


def bzip2(pieces: Pieces, wanted: Wanted) -> Pieces:
    from bz2 import BZ2Decompressor

    return _members(pieces, BZ2Decompressor, wanted)


def xz(pieces: Pieces, wanted: Wanted) -> Pieces:
    from lzma import FORMAT_XZ, LZMADecompressor

    return _members(pieces, lambda: LZMADecompressor(FORMAT_XZ), wanted)


def lzma(pieces: Pieces, wanted: Wanted) -> Pieces:
    from lzma import FORMAT_ALONE, LZMADecompressor

    return _members(pieces, lambda: LZMADecompressor(FORMAT_ALONE), wanted)


def zstd(pieces: Pieces, wanted: Wanted) -> Pieces:
    if sys.version_info >= (3, 14):
        from compression.zstd import DecompressionParameter, ZstdDecompressor
    else:
        from backports.zstd import DecompressionParameter, ZstdDecompressor

    options: dict[int, int] = {DecompressionParameter.window_log_max: _LARGEST_WINDOW}
    return _members(pieces, lambda: ZstdDecompressor(options=options), wanted)


def lz4(pieces: Pieces, wanted: Wanted) -> Pieces:
    from lz4.frame import LZ4FrameDecompressor

    return _members(pieces, LZ4FrameDecompressor, wanted)


def skippable(pieces: Pieces, wanted: Wanted) -> Pieces:
    """Pass over skippable frames, to the first frame that tells zstd from lz4."""
    file = io.BufferedReader(_Joined(pieces))
    while (codec := format_of(head := file.read(8)).name) == "skippable" and len(head) == 8:
        left = int.from_bytes(head[4:], "little")
        while left and (passed := len(file.read(min(left, _PIECE)))):
            left -= passed
        if left:
            raise EOFError
    rest = chain([head], iter(lambda: file.read1(_PIECE), b""))
    return (lz4 if codec == "lz4" else zstd)(rest, wanted)


def _members(pieces: Pieces, new_decompressor: Callable[[], Any], wanted: Wanted) -> Pieces:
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
