"""The readers of compressed data. Each gives all of the content of every member, or fails."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from fastwc.inputs.formats import FORMATS
from fastwc.inputs.storage.compression import frames
from fastwc.inputs.storage.compression.frames import Frame, Stored
from fastwc.inputs.storage.compression.inflation import PIECE, Inflation, Pieces, Segment, in_order

Decode = Callable[[Pieces, Inflation], Pieces]

_LARGEST_WINDOW = 31  # bits, as `zstd --long=31` writes
_LEAST_SEGMENT = 1 << 19  # Smaller frames are inflated together.


def gzip(pieces: Pieces, inflation: Inflation) -> Pieces:
    return _by_frames(frames.gzip(Stored(pieces)), _gzip, inflation)


def xz(pieces: Pieces, inflation: Inflation) -> Pieces:
    from lzma import FORMAT_XZ, LZMADecompressor

    decode = partial(members, partial(LZMADecompressor, FORMAT_XZ))
    return _by_frames(frames.xz(Stored(pieces)), decode, inflation)


def lzma(pieces: Pieces, inflation: Inflation) -> Pieces:
    from lzma import FORMAT_ALONE, LZMADecompressor

    decode = partial(members, partial(LZMADecompressor, FORMAT_ALONE))
    return _by_frames(frames.lzma(Stored(pieces)), decode, inflation)


def zstd(pieces: Pieces, inflation: Inflation) -> Pieces:
    if sys.version_info >= (3, 14):
        from compression.zstd import DecompressionParameter, ZstdDecompressor
    else:
        from backports.zstd import DecompressionParameter, ZstdDecompressor

    options: dict[int, int] = {DecompressionParameter.window_log_max: _LARGEST_WINDOW}
    decode = partial(members, partial(ZstdDecompressor, options=options))
    return _by_frames(frames.zstd(Stored(pieces)), decode, inflation)


def lz4(pieces: Pieces, inflation: Inflation) -> Pieces:
    from lz4.frame import LZ4FrameDecompressor

    return members(LZ4FrameDecompressor, pieces, inflation)


def skippable(pieces: Pieces, inflation: Inflation) -> Pieces:
    """The first frame that is not skippable tells zstd from lz4."""
    magic = frames.pass_skippable(file := Stored(pieces))
    return (lz4 if magic in FORMATS["lz4"].starts else zstd)(file.rest(magic), inflation)


def members(new_decompressor: Callable[[], Any], pieces: Pieces, inflation: Inflation) -> Pieces:
    """`bz2.open` and `lzma.open` silently drop a later member that is padded or damaged."""
    decompressor = None
    for data in pieces:
        while data := data if decompressor else bytes(data).lstrip(b"\0"):
            decompressor = decompressor or new_decompressor()
            yield decompressor.decompress(data, inflation.piece_size)
            while not decompressor.eof and not decompressor.needs_input:
                yield decompressor.decompress(b"", inflation.piece_size)
            data = decompressor.unused_data or b""
            if decompressor.eof:
                decompressor = None
    if decompressor:
        raise EOFError


def _gzip(pieces: Pieces, inflation: Inflation) -> Pieces:
    """Both libraries build their `gzip.open` on this class. Only it inflates into given memory."""
    try:
        from isal.isal_zlib import _GzipReader
    except ImportError:  # ISA-L is not built for every processor.
        from zlib_ng.zlib_ng import _GzipReader  # type: ignore[assignment]

    yield from inflation.pieces_of(_GzipReader(Stored(pieces), PIECE).readinto)  # type: ignore[arg-type]


def _by_frames(found: Iterator[Frame], decode: Decode, inflation: Inflation) -> Pieces:
    for window, content in in_order(_segments(found, decode, inflation), inflation):
        done = 0
        for piece in filter(None, content):
            done += len(piece)
            if inflation.admit_window:
                inflation.admit_window(inflation.name, min(done, window), window)
            yield piece


def _segments(found: Iterator[Frame], decode: Decode, inflation: Inflation) -> Iterator[Segment]:
    """Hold frames for the threads. One that is too large for that is inflated as it is read."""
    held: list[bytes] = []
    size = window = 0

    def segment(rest: Pieces | None = None) -> Segment:
        nonlocal held, size, window
        made = Segment(partial(decode, chain(held, rest or ())), rest is None, window)
        held, size, window = [], 0, 0
        return made

    try:
        for frame in found:
            window = max(window, frame.window)
            most = max(inflation.ahead // 2 if inflation.threads() else 0, 2 * _LEAST_SEGMENT)
            for piece in frame.stored:
                held.append(piece)
                if (size := size + len(piece)) > most:
                    yield segment(frame.stored)
            if size >= _LEAST_SEGMENT:
                yield segment()
    except Exception as error:  # Any fault in the bytes before it comes first.
        yield segment(_raising(error))
    if held:
        yield segment()


def _raising(error: Exception) -> Pieces:
    yield from ()
    raise error
