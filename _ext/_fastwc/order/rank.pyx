"""Rank order for one range of a vocabulary: a radix sort, from the most significant byte.

Rows are sorted by 64-bit keys: first of their counts, and then, as long as those tie, of their next
few bytes. So a prefix that many tokens share is read once for each, not once for each comparison.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.packed cimport append_padded, unpack_row
from _fastwc.rows cimport OVERRUN, Row, RowWriter, swap_bytes, write_row


cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t)
    int trailing_zeros "__builtin_ctzll"(uint64_t)


cdef enum:
    FEW = 32  # In a group this small, an item's place is found by counting the smaller items.
    STEP = 7  # bytes of a token in one key


cdef struct Item:
    uint64_t key
    const uint8_t *packed


cdef struct Group:  # A group is in its final place, but its items are not yet in order.
    Item *items
    size_t length
    size_t depth  # how many bytes of their tokens have been in their keys


def rank(segments):
    """Return the rows of some packed segments in rank order. Their tokens must be distinct."""
    cdef Buffer rows = Buffer(), memory = Buffer(), stack = Buffer()
    cdef RowWriter ranked = RowWriter()
    for packed in segments:
        append_padded(rows, packed)
    cdef const uint8_t *end = rows.data + rows.size
    cdef Item *spare
    cdef Group whole, group
    cdef Item item
    cdef Row row
    cdef size_t i
    with nogil:
        item.packed = rows.data
        while item.packed < end:
            row = unpack_row(item.packed)
            item.key = _key_of_count(row.count)
            append(memory, &item, sizeof(Item))
            item.packed = row.token + row.size
        spare = <Item *>room(memory, memory.size)
        whole.items, whole.length, whole.depth = <Item *>memory.data, memory.size // sizeof(Item), 0
        if whole.length > 1:
            append(stack, &whole, sizeof(Group))
        while stack.size:  # not recursion: tokens can share millions of bytes
            stack.size -= sizeof(Group)
            memcpy(&group, stack.data + stack.size, sizeof(Group))
            _divide(group, spare, stack)
        ranked.reserve(whole.length, rows.size)
        for i in range(whole.length):
            write_row(ranked, unpack_row(whole.items[i].packed), end + OVERRUN)
    return ranked.finish()


cdef inline int _divide(Group group, Item *spare, Buffer stack) except -1 nogil:
    """Order a group by the first keys that differ, and push the smaller groups that remain."""
    cdef Item *items = group.items
    cdef uint64_t difference = 0
    cdef size_t i
    for i in range(group.length):
        difference |= items[i].key ^ items[0].key
    while not difference:
        if group.depth and items[0].key & 0xFF <= STEP:
            return 0  # The tokens are equal.
        for i in range(group.length):
            items[i].key = _key_at(unpack_row(items[i].packed), group.depth)
            difference |= items[i].key ^ items[0].key
        group.depth += STEP
    cdef Group *pushed = <Group *>room(stack, 257 * sizeof(Group))
    if group.length <= FEW:
        stack.size += sizeof(Group) * _sort_few(group, pushed)
    else:
        stack.size += sizeof(Group) * _sort_by_byte(group, difference, spare, pushed)
    return 0


cdef size_t _sort_by_byte(
    Group group, uint64_t difference, Item *spare, Group *ties
) noexcept nogil:
    """Sort by the first eight bits in which keys differ. List the ties, and return how many."""
    cdef int shift = max(56 - leading_zeros(difference), 0)
    cdef const Item *items = group.items
    cdef uint32_t places[256]
    cdef size_t found = 0, start = 0, length, i
    cdef uint8_t digit
    cdef Item item
    memset(places, 0, sizeof(places))
    for i in range(group.length):
        spare[i] = item = items[i]
        places[<uint8_t>(item.key >> shift)] += 1
    for i in range(256):
        length, places[i] = places[i], start
        ties[found].items, ties[found].length = group.items + start, length
        found += length > 1
        start += length
    for i in range(found):
        ties[i].depth = group.depth
    for i in range(group.length):
        item = spare[i]
        digit = item.key >> shift
        start = places[digit]
        places[digit] = start + 1
        group.items[start] = item
    return found


cdef size_t _sort_few(Group group, Group *ties) noexcept nogil:
    """Sort by whole keys, with no branch on a comparison. List the ties, and return how many."""
    cdef Item items[FEW + 3]
    cdef uint8_t taken[FEW]  # how many items have each place
    cdef size_t found = 0, place, i, j
    cdef uint64_t shared = 0, key
    memset(taken, 0, FEW)
    for i in range(group.length):
        items[i] = group.items[i]
    for i in range(3):
        items[group.length + i].key = ~0ULL
    for i in range(group.length):
        place, key = 0, items[i].key
        for j in range(0, group.length, 4):
            place += items[j].key < key
            place += items[j + 1].key < key
            place += items[j + 2].key < key
            place += items[j + 3].key < key
        group.items[place + taken[place]] = items[i]
        shared |= <uint64_t>(taken[place] != 0) << place
        taken[place] += 1
    while shared:
        place = trailing_zeros(shared)
        ties[found].items, ties[found].length = group.items + place, taken[place]
        ties[found].depth = group.depth
        found += 1
        shared &= shared - 1
    return found


cdef inline uint64_t _key_of_count(uint64_t count) noexcept nogil:
    """Most counts are small. Those differ in the first byte, so one pass sorts them."""
    return ~(count << 56 if count < 128 else count | <uint64_t>1 << 63)


cdef inline uint64_t _key_at(Row row, size_t depth) noexcept nogil:
    """STEP bytes of a token, then how many it had left, so that `a` comes before `a\\0`."""
    cdef size_t left = min(row.size - depth, <size_t>STEP + 1)
    cdef uint64_t word
    memcpy(&word, row.token + depth, 8)
    return swap_bytes(word & (1ULL << 8 * min(left, <size_t>STEP)) - 1) | left
