"""Buffers with nothing to spare, or with stale bytes, to catch native code that reads past one."""

import ctypes
import mmap
import struct
from array import array
from itertools import accumulate, pairwise

from fastwc.rows import Rows

_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def on_heap(values, kind="B"):
    """An allocation of exactly this size, for AddressSanitizer. `bytes` would have a spare NUL."""
    return memoryview(array(kind, values)[:])


def before_guard(data):
    """Data whose next byte is on a page that cannot be read."""
    pages = _between_guards(len(data))
    pages[len(pages) - len(data) :] = data
    return pages[len(pages) - len(data) :]


def after_guard(data):
    pages = _between_guards(len(data))
    pages[: len(data)] = data
    return pages[: len(data)]


def before_stale(data):
    """Data in a larger buffer, whose next bytes would complete a character that it leaves open."""
    return memoryview(bytes(data) + completion(data) * 64)[: len(data)]


def completion(data):
    """Return what, repeated, completes the last character of some data: as a space, if it can."""
    endings = {b"\xc2": b"\xa0", b"\x81": b"\x9f", b"\xef": b"\xbb\xbf", b"\xbb": b"\xbf"}
    return endings.get(bytes(data[-1:]), b"\x80")


def stale_filler(data):
    """Return a block to go before `data`, which leaves its completion in every reused buffer."""
    return completion(data) * (len(data) + 64) + b"\n"


def _between_guards(size):
    page = mmap.PAGESIZE
    mapped = mmap.mmap(-1, (size // page + 3) * page)
    start = ctypes.addressof(ctypes.c_char.from_buffer(mapped))
    for guard in (start, start + len(mapped) - page):
        assert _mprotect(guard, page, 0) == 0
    return memoryview(mapped)[page:-page]


PLACES = [on_heap, before_guard, after_guard, before_stale]


def to_rows(pairs, place=on_heap):
    """Lay `(bytes, count)` pairs out as the native modules take them."""
    tokens, counts = [token for token, _ in pairs], [count for _, count in pairs]
    offsets = accumulate(map(len, tokens), initial=0)
    return Rows(on_heap(counts, "q"), on_heap(offsets, "q"), place(b"".join(tokens)))


def to_pairs(rows):
    tokens = [bytes(rows.data[start:end]) for start, end in pairwise(rows.offsets)]
    return list(zip(tokens, rows.counts, strict=True))


def to_packed(pairs, place=on_heap):
    def header(size, count):
        narrow = size < 255 and count < 256
        return bytes([size, count]) if narrow else struct.pack("<BIq", 255, size, count)

    return place(b"".join(header(len(token), count) + token for token, count in pairs))


def from_packed(packed):
    packed, pairs, at = bytes(packed), [], 0
    while at < len(packed):
        header = struct.Struct("<xIq" if packed[at] == 255 else "BB")
        size, count = header.unpack_from(packed, at)
        at += header.size + size
        pairs.append((packed[at - size : at], count))
    assert at == len(packed)
    return pairs


def held_by(table):
    """Empty a table into a dict, having checked that no token is there twice."""
    length, pairs = len(table), to_pairs(table.pop_rows())
    assert len(dict(pairs)) == len(pairs) == length
    return dict(pairs)
