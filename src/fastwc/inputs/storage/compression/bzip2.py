"""bzip2, block by block. Each block is made a stream of its own, which any thread can inflate.

indexed_bzip2 inflates several times as fast as `bz2`. It is never given a whole file: it would stop
at padding or damage between two streams with only a warning, and the memory of its own threads
would have no limit.
"""

from __future__ import annotations

import io
import re
from bz2 import BZ2Decompressor
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice, zip_longest

from stringzilla import find

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.storage.compression.codecs import members
from fastwc.inputs.storage.compression.inflation import Inflation, Pieces, Segment, in_order, take

# A block and the end of a stream each open with a mark, at any bit, and a checksum.
_BLOCK, _END, _MARK_BITS, _CRC_BITS = 0x314159265359, 0x177245385090, 48, 32
# This may come before a stream's first block: padding, empty streams and its header.
_BETWEEN = rb"(?:\0++|BZh[1-9]\x17rE8P\x90\0{4})*+(BZh[1-9])?"
_LONGEST_BLOCK = 3 << 20  # in stored bytes
_SMALL_BLOCK = 1 << 17  # For fewer bits than this, the import would take longer than `bz2`.
_MOST_FALSE_MARKS = 8  # in one block
_ROOM_FOR_BLOCK = 4 << 20  # Only long runs of one byte make a block's text longer than 900 KB.
_FAULTS = (RuntimeError, ValueError, OSError, EOFError)


class _Span(NamedTuple):
    """The bits from one mark to the next."""

    bits: int
    length: int
    is_last: bool

    def field(self, start: int, length: int) -> int:
        if (after := self.length - start - length) < 0:
            raise EOFError if self.is_last else ValueError("a header is cut short")
        return self.bits >> after & (1 << length) - 1

    @property
    def is_block(self) -> bool:
        return self.length >= _MARK_BITS and self.field(0, _MARK_BITS) == _BLOCK

    def followed_by(self, other: _Span) -> _Span:
        bits = self.bits << other.length | other.bits
        return _Span(bits, self.length + other.length, other.is_last)


def bzip2(pieces: Pieces, inflation: Inflation) -> Pieces:
    spans = _spans(pieces)
    _check_between(next(spans), 0)
    found, combined = _with_content(spans, inflation), 0
    for span, content in found:
        if not span.is_block:
            if span.field(_MARK_BITS, _CRC_BITS) != combined:
                raise ValueError("the checksum of a stream does not match")
            _check_between(span, _MARK_BITS + _CRC_BITS)
            combined = 0
            continue
        try:
            content = _started(content, inflation)
        except _FAULTS:
            span, content = _mended(span, (later for later, _ in found), inflation)
        yield from content
        if span.is_last:
            raise EOFError
        combined = (combined << 1 | combined >> 31) & 0xFFFFFFFF ^ span.field(_MARK_BITS, _CRC_BITS)


def _with_content(spans: Iterator[_Span], inflation: Inflation) -> Iterator[tuple[_Span, Pieces]]:
    """The first span of a group has the content of all. If a group fails, each has its own."""
    for group, content in in_order(_groups(spans, inflation), inflation):
        try:
            contents = [_started(content, inflation) if group[1:] else content]
        except _FAULTS:
            contents = [_inflate(span, inflation) for span in group]
        yield from zip_longest(group, contents, fillvalue=iter(()))


def _groups(spans: Iterator[_Span], inflation: Inflation) -> Iterator[Segment]:
    """indexed_bzip2 lets go of the GIL only with threads of its own, which need several blocks."""
    group: list[_Span] = []
    size = 0
    for span in spans:
        group.append(span)
        size += span.length
        most = inflation.ahead // _ROOM_FOR_BLOCK if inflation.threads() else 1
        is_full = sum(each.is_block for each in group) >= most or len(group) > 2 * most
        if size < _SMALL_BLOCK or is_full or span.is_last or not group[0].is_block:
            inflate = partial(_inflate_all, group) if group[1:] else partial(_inflate, span)
            yield Segment(inflate, True, group)
            group, size = [], 0


def _started(content: Pieces, inflation: Inflation) -> Pieces:
    """Inflate enough of a block to know that it is whole, before any of it is used."""
    return chain(take(content, max(inflation.ahead, _ROOM_FOR_BLOCK)), content)


def _mended(span: _Span, later: Iterator[_Span], inflation: Inflation) -> tuple[_Span, Pieces]:
    """A block that fails may hold a mark by chance, and go on after it. `bz2` has the last word."""
    is_cut = span.is_last
    for more in islice(chain([_Span(0, 0, is_cut)], later), 1 + _MOST_FALSE_MARKS):
        span = span.followed_by(more)
        try:
            content = members(BZ2Decompressor, iter([_as_stream(span)]), inflation)
            return span, _started(content, inflation)
        except (ValueError, OSError, EOFError):
            continue
    raise EOFError if is_cut else ValueError("a block is not valid")


def _check_between(span: _Span, start: int) -> None:
    """Check the whole bytes of a span from a bit on. They end with a header if a block follows."""
    size = (span.length - start) // 8
    data = (span.bits & (1 << 8 * size) - 1).to_bytes(size)
    match = re.match(_BETWEEN, data)
    assert match
    if match.end() < size or bool(match[1]) == span.is_last:
        is_cut = span.is_last and size - match.end() < 10 and b"B" in data[-13:]
        raise EOFError if is_cut else ValueError("a stream is followed by other data")


def _inflate(span: _Span, inflation: Inflation) -> Pieces:
    if not span.is_block:
        return
    stream = _as_stream(span)
    if span.length < _SMALL_BLOCK:
        yield from members(BZ2Decompressor, iter([stream]), inflation)
        return
    from indexed_bzip2 import IndexedBzip2FileRaw

    with IndexedBzip2FileRaw(io.BytesIO(stream)) as file:
        yield from Inflation().pieces_of(file.readinto)


def _inflate_all(spans: list[_Span], inflation: Inflation) -> Pieces:
    """The library's threads end before any text is given, so that none outlives the job."""
    from indexed_bzip2 import IndexedBzip2FileRaw

    streams = [_as_stream(span) for span in spans if span.is_block]
    most = len(streams) * _ROOM_FOR_BLOCK
    with IndexedBzip2FileRaw(io.BytesIO(b"".join(streams)), 2) as file:
        pieces = take(Inflation().pieces_of(file.readinto), most)
    if sum(map(len, pieces)) >= most:
        raise ValueError("the blocks are too long to be held together")
    yield from pieces


def _as_stream(block: _Span) -> bytes:
    end = _END << _CRC_BITS | block.field(_MARK_BITS, _CRC_BITS)
    length = block.length + _MARK_BITS + _CRC_BITS
    bits = block.bits << _MARK_BITS + _CRC_BITS + -length % 8 | end << -length % 8
    return b"BZh9" + bits.to_bytes((length + 7) // 8)


def _spans(pieces: Pieces) -> Iterator[_Span]:
    """Cut the data at each mark. The first span has what comes before any."""
    data, start, is_first = bytearray(), 0, True

    def up_to(end: int, is_last: bool = False) -> Iterator[_Span]:
        """A stream starts at a whole byte, so only then may another have ended before it."""
        nonlocal start, is_first
        ends = [] if end % 8 or is_first else _marks(data, _END, start + 1, end)
        # The end of an empty stream follows its header, and is left to `_check_between`.
        ends = [at for at in ends if not re.fullmatch(rb"BZh[1-9]", data[at // 8 - 4 : at // 8])]
        for stop in (*ends, end):
            if stored := data[start // 8 : (stop + 7) // 8]:
                stored[0] &= 0xFF >> start % 8
            yield _Span(int.from_bytes(stored) >> -stop % 8, stop - start, is_last and stop == end)
            start, is_first = stop, False

    for piece in pieces:
        searched = max(8 * len(data) - _MARK_BITS + 1, 0)
        data += piece
        for mark in _marks(data, _BLOCK, searched, 8 * len(data)):
            yield from up_to(mark)
        del data[: start // 8]
        start %= 8
        if len(data) > _LONGEST_BLOCK:
            del data[len(data.rstrip(b"\0")) + 16 :]  # Padding may be of any length.
            if len(data) > _LONGEST_BLOCK:
                raise ValueError("a block has no end")
    yield from up_to(8 * len(data), is_last=True)


def _marks(data: bytearray, mark: int, start: int, end: int) -> list[int]:
    """Return the bits at which a mark starts, within a range of bits."""
    found = []
    for shift, middle in enumerate(_middles(mark)):
        at = start // 8
        while (at := find(data, middle, at + 1, (end + 7) // 8)) > 0:
            first = 8 * (at - 1) + shift
            bits = int.from_bytes(data[at - 1 : at + 6].ljust(7)) >> 8 - shift
            if start <= first <= end - _MARK_BITS and bits & (1 << _MARK_BITS) - 1 == mark:
                found.append(first)
    return sorted(found)


@cache
def _middles(mark: int) -> list[bytes]:
    """Return the five whole bytes that follow a mark's first, for each bit that it may start at."""
    return [(mark << 8 - shift).to_bytes(7)[1:6] for shift in range(8)]
