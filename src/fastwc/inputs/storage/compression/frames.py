"""Where gzip, xz and zstd have parts that can be inflated apart.

Only headers are read here. The codec checks each frame, and is also given whatever is not one.
"""

from __future__ import annotations

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.storage.compression.inflation import PIECE, MissingEndError, Pieces

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BGZF = rb"(?s)\x1f\x8b\x08\x04.{6}\x06\0BC\x02\0(..)"
_XZ, _ZSTD, _SKIPPABLE = b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"
_EMPTY_BGZF = 13  # the most bytes after the header of a member that has no text
_RUN_BLOCK = 1  # A zstd block of this type stores one byte, whatever its size.


class Frame(NamedTuple):
    """A whole stream of its format. Its bytes must be taken before the next frame is asked for."""

    stored: Pieces
    window: int = 0  # how far back its text may refer: the codec keeps that much in memory


class Stored(io.RawIOBase):
    """Compressed data, as its headers are read. The rest is passed on with no copy."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self._rest = filter(None, pieces), memoryview(b"")

    def _some(self, most: int) -> Any:
        rest = self._rest or memoryview(next(self._pieces, b""))
        self._rest = rest[most:]
        return rest[:most]

    def readinto(self, buffer: WriteableBuffer) -> int:
        piece = self._some(len(view := memoryview(buffer)))
        view[: len(piece)] = piece
        return len(piece)

    def up_to(self, size: int) -> bytes:
        data = bytes(self._some(size))
        while len(data) < size and (piece := self._some(size - len(data))):
            data += piece
        return data

    def exactly(self, size: int) -> bytes:
        if len(data := self.up_to(size)) < size:
            raise EOFError
        return data

    def pieces(self, size: int) -> Pieces:
        """Yield so many bytes. Those before an early end are still of use to the codec."""
        while size:
            if not (piece := self._some(min(size, PIECE))):
                raise EOFError
            size -= len(piece)
            yield piece

    def rest(self, start: bytes) -> Pieces:
        return chain([start], iter(lambda: self._some(PIECE) or None, None))

    def passes_padding(self) -> bool:
        """Pass over zeros, and tell whether anything follows them."""
        while (rest := self._rest or memoryview(next(self._pieces, b""))) and not rest[0]:
            start = bytes(rest[:4096])
            self._rest = rest[len(start) - len(start.lstrip(b"\0")) :]
        self._rest = rest
        return bool(rest)


def first_window(codec: str, head: bytes) -> int:
    """Return the window of a file's first frame, or 0 if its head does not tell."""
    if frames := {"xz": xz, "lzma": lzma, "zstd": zstd, "skippable": zstd}.get(codec):
        with suppress(EOFError, ValueError, StopIteration):
            return next(frames(Stored(iter([head])))).window
    return 0


def gzip(file: Stored) -> Iterator[Frame]:
    """Only a member of bgzf says where it ends. Its writers end a file with an empty one."""
    size = 0
    while match := re.fullmatch(_BGZF, start := file.up_to(18)):
        if (size := _number(match[1]) + 1 - len(start)) < 0:
            break
        yield Frame(chain([start], file.pieces(size)))
        file.passes_padding()
    if not start and size > _EMPTY_BGZF:
        raise MissingEndError("it lacks the last block of bgzf; to count the rest, use zcat")
    yield Frame(file.rest(start))


def lzma(file: Stored) -> Iterator[Frame]:
    yield Frame(file.rest(start := file.up_to(5)), _number(start[1:]))


def zstd(file: Stored) -> Iterator[Frame]:
    while magic := pass_skippable(file):
        if magic != _ZSTD:
            yield Frame(file.rest(magic))
            return
        flags = file.exactly(1)[0]
        is_one_segment = flags >> 5 & 1
        window = file.exactly(1 - is_one_segment)
        dictionary = file.exactly((0, 1, 2, 4)[flags & 3])
        size = file.exactly((is_one_segment, 2, 4, 8)[flags >> 6])
        reach = [_number(size)] if size else []
        reach += [(8 + (code & 7)) << (7 + (code >> 3)) for code in window]
        header = b"%s%c%s%s%s" % (magic, flags, window, dictionary, size)
        yield Frame(chain([header], _zstd_blocks(file, flags & 4)), min(reach))


def pass_skippable(file: Stored) -> bytes:
    """Pass over skippable frames, and return the first four bytes of what follows."""
    while file.passes_padding():
        if (magic := file.up_to(4))[1:] != _SKIPPABLE or magic[0] >> 4 != 5:
            return magic
        for _ in file.pieces(_number(file.exactly(4))):
            pass
    return b""


def _zstd_blocks(file: Stored, checksum_size: int) -> Pieces:
    """Blocks are given several at a time, so that the codec's pieces of text are large."""
    is_last, held, blocks = 0, 0, list[bytes]()
    try:
        while not is_last:
            fields = _number(header := file.exactly(3))
            is_last, size = fields & 1, 1 if fields >> 1 & 3 == _RUN_BLOCK else fields >> 3
            blocks.append(header)
            blocks += file.pieces(size + checksum_size * is_last)
            if (held := held + len(header) + size) >= PIECE or is_last:
                yield b"".join(blocks)
                held, blocks = 0, []
    except EOFError:
        yield b"".join(blocks)
        raise


def xz(file: Stored) -> Iterator[Frame]:
    """Each block becomes a stream of its own. The file's index must list just those blocks."""
    while file.passes_padding():
        if not (header := file.up_to(12)).startswith(_XZ) or len(header) < 12:
            yield Frame(file.rest(header))
            return
        index: list[bytes] = []
        while (length := file.exactly(1)) != b"\0":
            start = length + file.exactly(4 * length[0] + 3)
            # The last filter is always LZMA2, whose one property is the size of its window.
            match = re.search(rb"(?s)\x21\x01(.)\0*\Z", start[:-4])
            window = (2 | match[1][0] & 1) << (11 + match[1][0] // 2) if match else 0
            yield Frame(_xz_block(file, header, start, index), window)
        end = _xz_end(header, index)
        if length + file.exactly(len(end) - 1) != end:
            raise ValueError("its index does not match its blocks")
        if not index:
            yield Frame(iter([header, end]))


def _xz_block(file: Stored, header: bytes, start: bytes, index: list[bytes]) -> Pieces:
    """Walk the chunks of LZMA2, since not every writer gives a block's size."""
    yield header + start
    stored, size = len(start) + 1, 0
    while control := file.exactly(1)[0]:
        is_packed = control >= 0x80
        if control > 2 and not is_packed:
            raise ValueError("a block has a chunk of no known type")
        fields = file.exactly(4 + (control >= 0xC0) if is_packed else 2)
        size += ((control & 0x1F) << 16) * is_packed + int.from_bytes(fields[:2]) + 1
        length = int.from_bytes(fields[2:4] if is_packed else fields) + 1
        yield b"%c%s" % (control, fields)
        yield from file.pieces(length)
        stored += 1 + len(fields) + length
    check = 4 << (header[7] % 16 - 1) // 3 if header[7] % 16 else 0
    index.append(_varint(stored + check) + _varint(size))
    yield b"\0" + file.exactly(-stored % 4 + check) + _xz_end(header, index[-1:])


def _xz_end(header: bytes, records: list[bytes]) -> bytes:
    """Return the index and the footer of a stream. The format allows only one spelling."""
    index = b"\0" + _varint(len(records)) + b"".join(records)
    index += bytes(-len(index) % 4)
    footer = struct.pack("<L", len(index) // 4) + header[6:8]
    return index + struct.pack("<LL", zlib.crc32(index), zlib.crc32(footer)) + footer + b"YZ"


def _varint(number: int) -> bytes:
    return b"%c" % number if number < 128 else b"%c" % (number & 127 | 128) + _varint(number >> 7)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")
