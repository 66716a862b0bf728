"""Exact counts for a few candidate tokens, and a bound on all the others, in constant memory.

Every token maps to one slot. If it is that slot's candidate, it adds to the slot's *hits*; if not,
to its *rest*. So no token but a candidate can have a count above the largest rest.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

from fastwc._native.buffers cimport Buffer, View, append, room
from fastwc._native.rows cimport Row, Rows, row_at
from fastwc._native.sink cimport (
    BATCH, GOLDEN, LONG_KEY_TAG, PADDING, SHORT, Key, Sink, Span, hash_long, key_of, long_equal,
)

cdef enum:
    LEAST_BITS = 10
    MOST_BITS = 16
    GROUP_SHIFT = 32  # The bits of a hash from here choose its group; the top ones, its home.
    REST = 0
    HITS = 1

MOST_CANDIDATES = 1 << (MOST_BITS - 3)


cdef struct Slot:
    Key key  # of its candidate; for a long one, its row plus one and its tagged size
    int64_t tallies[2]


cdef struct Hasher:
    uint64_t low, high  # odd multipliers: cheaper than the table's hash, and good enough here
    size_t mask
    int shift
    const uint16_t *moves  # for each group of hashes, how its slots are displaced


cdef inline uint64_t _hash_short(Hasher hasher, Key key) noexcept nogil:
    return key.low * hasher.low + key.high * hasher.high


cdef inline size_t _slot_of(Hasher hasher, uint64_t hash) noexcept nogil:
    return (hash >> hasher.shift) ^ hasher.moves[(hash >> GROUP_SHIFT) & hasher.mask]


def slots_for(candidates):
    return 1 << max(LEAST_BITS, (2 * candidates - 1).bit_length())


cdef class Sieve(Sink):
    """Built alike in every task from the seed and the candidates, which are distinct."""

    cdef Rows _candidates
    cdef Hasher _hasher
    cdef Buffer _slots, _moves
    cdef dict _placed  # each candidate's slot

    def __cinit__(self, uint64_t seed, candidates):
        self._candidates, self._slots, self._moves = Rows(candidates), Buffer(), Buffer()
        if self._candidates.columns.length > MOST_CANDIDATES:
            raise ValueError("too many candidates")
        slots = slots_for(self._candidates.columns.length)
        self._hasher.mask, self._hasher.shift = slots - 1, 65 - slots.bit_length()
        for _ in range(100):  # Seven seeds in eight will do.
            seed = (seed + 1) * GOLDEN
            self._hasher.low, self._hasher.high = seed | 1, (seed ^ seed >> 32) * GOLDEN | 1
            if self._place_all():
                return
        raise ValueError("the candidates are not distinct")

    cdef bint _place_all(self) except -1:
        """Hash and displace: move each group's homes, all alike, until each is a free slot."""
        self._slots.reset_to_zeros((self._hasher.mask + 1) * sizeof(Slot))
        self._moves.reset_to_zeros((self._hasher.mask + 1) * sizeof(uint16_t))
        self._hasher.moves, self._placed = <const uint16_t *>self._moves.data, {}
        cdef Slot *slots = <Slot *>self._slots.data
        cdef size_t index, move, home
        cdef uint64_t hash
        groups = {}
        for index in range(self._candidates.columns.length):
            hash = self._hash_of(index)
            group = (hash >> GROUP_SHIFT) & self._hasher.mask
            groups.setdefault(group, {})[hash >> self._hasher.shift] = index
        for group, members in groups.items():
            for move in range(self._hasher.mask + 1):
                for home in members:
                    if slots[home ^ move].key.high:
                        break
                else:
                    (<uint16_t *>self._moves.data)[<size_t>group] = move
                    for home, index in members.items():
                        slots[home ^ move].key = self._key_of(index)
                        self._placed[index] = home ^ move
                    break
        return len(self._placed) == self._candidates.columns.length

    cdef uint64_t _hash_of(self, size_t index) except? 0:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return hash_long(row.token, row.size, self._hasher.low)
        return _hash_short(self._hasher, self._key_of(index))

    cdef Key _key_of(self, size_t index) except *:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return Key(index + 1, LONG_KEY_TAG | row.size)
        self._padded.size = 0
        room(self._padded, PADDING)
        append(self._padded, row.token, row.size)
        return key_of(self._padded.data, row.size)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef Slot *slots = <Slot *>self._slots.data
        cdef Hasher hasher = self._hasher
        cdef Span longs[BATCH]
        cdef size_t long_count = 0, i, size
        cdef const uint8_t *token
        cdef Slot *slot
        cdef Key key

        # No branch depends on a token. All long ones have one key, which is no candidate's: they
        # go to that key's rest for now, and are noted for later.
        for i in range(count):
            size = spans[i].end - spans[i].start
            key = key_of(text + spans[i].start, size)
            slot = &slots[_slot_of(hasher, _hash_short(hasher, key))]
            slot.tallies[(slot.key.low ^ key.low) | (slot.key.high ^ key.high) == 0] += 1
            longs[long_count] = spans[i]
            long_count += size > SHORT

        key.low, key.high = 0, LONG_KEY_TAG
        slots[_slot_of(hasher, _hash_short(hasher, key))].tallies[REST] -= long_count
        for i in range(long_count):
            token, size = text + longs[i].start, longs[i].end - longs[i].start
            slot = &slots[_slot_of(hasher, hash_long(token, size, hasher.low))]
            slot.tallies[
                slot.key.high == LONG_KEY_TAG | size
                and long_equal(row_at(&self._candidates.columns, slot.key.low - 1).token, token, size)
            ] += 1
        return 0

    def tallies(self):
        """Return this sieve's partial result, for another's `add`."""
        cdef Buffer tallies = Buffer()
        cdef size_t i
        for i in range(self._hasher.mask + 1):
            append(tallies, (<Slot *>self._slots.data)[i].tallies, 2 * sizeof(int64_t))
        return bytes(tallies)

    def add(self, partial):
        cdef View view = View(partial)
        cdef size_t i
        if view.size != 2 * (self._hasher.mask + 1) * sizeof(int64_t):
            raise ValueError("these are not this sieve's tallies")
        for i in range(2 * (self._hasher.mask + 1)):
            (<Slot *>self._slots.data)[i // 2].tallies[i % 2] += (<const int64_t *>view.data)[i]

    def result(self):
        """Return each candidate's count, the largest rest, and the number of tokens."""
        cdef const Slot *slots = <const Slot *>self._slots.data
        cdef int64_t largest_rest = 0, total = 0
        cdef size_t i
        for i in range(self._hasher.mask + 1):
            largest_rest = max(largest_rest, slots[i].tallies[REST])
            total += slots[i].tallies[REST] + slots[i].tallies[HITS]
        counts = [slots[<size_t>self._placed[i]].tallies[HITS] for i in range(len(self._placed))]
        return counts, largest_rest, total
