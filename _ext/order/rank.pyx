"""Rank order for one range of a vocabulary: a radix sort, from the most significant byte."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from fastwc._native.buffers cimport Buffer, append, room
from fastwc._native.packed cimport append_padded, unpack_row
from fastwc._native.rows cimport OVERRUN, Row, RowWriter, write_row


cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t)
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t)


cdef enum:
    FEW = 40  # Insertion sort takes over here.
    STEP = 7  # bytes of a token in one key


cdef struct Item:
    const uint8_t *packed
    uint64_t key


cdef struct Tie:  # Items that are in place as a group, but not yet among themselves.
    size_t start, length
    size_t depth  # how many bytes of their tokens have been in their keys


def rank(segments):
    """Return the rows of some packed segments in rank order. Their tokens must be distinct."""
    cdef Buffer rows = Buffer(), memory = Buffer(), ties = Buffer()
    cdef RowWriter ranked = RowWriter()
    for packed in segments:
        append_padded(rows, packed)
    cdef const uint8_t *end = rows.data + rows.size
    cdef Item item
    cdef Item *items
    cdef Tie tie = Tie(0, 0, 0)
    cdef size_t length, i
    cdef Row row
    with nogil:
        item.packed = rows.data
        while item.packed < end:
            row = unpack_row(item.packed)
            item.key = _key_of_count(row.count)
            append(memory, &item, sizeof(Item))
            item.packed = row.token + row.size
        length = tie.length = memory.size // sizeof(Item)
        items = <Item *>room(memory, memory.size) - length
        append(ties, &tie, sizeof(Tie))
        while ties.size:  # A stack, not recursion: tokens can share millions of bytes.
            ties.size -= sizeof(Tie)
            memcpy(&tie, ties.data + ties.size, sizeof(Tie))
            _break_tie(items, items + length, tie, ties)
        ranked.reserve(length, rows.size)
        for i in range(length):
            write_row(ranked, unpack_row(items[i].packed), end + OVERRUN)
    return ranked.finish()


cdef int _break_tie(Item *items, Item *spare, Tie tie, Buffer ties) except -1 nogil:
    """Bucket by the first byte in which the keys differ, or else move on to the next keys."""
    cdef uint64_t difference = 0
    cdef size_t ends[256]
    cdef size_t i, start = 0
    cdef Tie bucket = tie
    items += tie.start
    for i in range(tie.length):
        difference |= items[i].key ^ items[0].key
    if not difference and tie.length > 1 and (tie.depth == 0 or items[0].key & 0xFF > STEP):
        for i in range(tie.length):
            items[i].key = _key_at(unpack_row(items[i].packed), tie.depth)
        tie.depth += STEP
        return append(ties, &tie, sizeof(Tie))
    if not difference:
        return 0
    if tie.length <= FEW:
        _insertion_sort(items, tie.length)
        for i in range(1, tie.length + 1):
            if i == tie.length or items[i].key != items[start].key:
                bucket.start, bucket.length, start = tie.start + start, i - start, i
                if bucket.length > 1:
                    append(ties, &bucket, sizeof(Tie))
        return 0

    cdef int shift = max(56 - leading_zeros(difference), 0)
    memset(ends, 0, sizeof(ends))
    for i in range(tie.length):
        ends[items[i].key >> shift & 0xFF] += 1
    for i in range(256):
        bucket.start, bucket.length = tie.start + start, ends[i]
        if bucket.length > 1:
            append(ties, &bucket, sizeof(Tie))
        ends[i] = start
        start += bucket.length
    for i in range(tie.length):
        spare[ends[items[i].key >> shift & 0xFF]] = items[i]
        ends[items[i].key >> shift & 0xFF] += 1
    memcpy(items, spare, tie.length * sizeof(Item))
    return 0


cdef inline uint64_t _key_of_count(uint64_t count) noexcept nogil:
    """Most counts are small. Those differ in the first byte, so one pass sorts them."""
    return ~(count << 56 if count < 128 else count | <uint64_t>1 << 63)


cdef inline uint64_t _key_at(Row row, size_t depth) noexcept nogil:
    """STEP bytes of a token, then how many it had left, so that `a` comes before `a\\0`."""
    cdef size_t left = min(row.size - depth, <size_t>STEP + 1)
    cdef uint64_t word
    memcpy(&word, row.token + depth, 8)
    return swap_bytes(word & (1ULL << 8 * min(left, <size_t>STEP)) - 1) | left


cdef void _insertion_sort(Item *items, size_t length) noexcept nogil:
    cdef size_t i, at
    cdef Item item
    for i in range(1, length):
        item, at = items[i], i
        while at and item.key < items[at - 1].key:
            items[at] = items[at - 1]
            at -= 1
        items[at] = item
