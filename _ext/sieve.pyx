"""Exact counts for a few candidate tokens, and a bound on all the others, in constant memory.

Every token maps to one slot. If it is that slot's candidate, it adds to the slot's *hits*; if not,
to its *rest*. So no token but a candidate can have a count above the largest rest.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastwc._native.buffers cimport Buffer, View, append, append_number, room
from fastwc._native.rows cimport Row, Rows, row_at
from fastwc._native.sink cimport (
    BATCH, LONG_KEY_TAG, PADDING, SHORT, Key, Sink, Span, hash_key, hash_long, hash_unpadded,
    key_of, long_equal,
)

cdef enum:
    BITS = 15
    SLOTS = 1 << BITS
    GROUPS = 1 << 12

MOST_CANDIDATES = SLOTS // 4


cdef inline size_t _group_of(uint64_t hash) noexcept nogil:
    return (hash >> 32) % GROUPS


cdef inline size_t _slot_of(uint64_t hash, const uint16_t *moves) noexcept nogil:
    return (hash >> (64 - BITS)) ^ moves[_group_of(hash)]


cdef class Sieve(Sink):
    """Built alike in every task from the seed and the candidates, most frequent first."""

    cdef uint64_t _seed
    cdef Rows _candidates
    cdef Buffer _keys  # for each slot; that of a long token holds its row and its tagged size
    cdef Buffer _tallies  # for each slot, its rest and then its hits
    cdef uint16_t _moves[GROUPS]
    cdef list _slots  # for each candidate, or None if it found no slot

    def __cinit__(self, uint64_t seed, candidates):
        self._seed, self._candidates = seed, Rows(candidates)
        self._keys, self._tallies = Buffer(), Buffer()
        self._keys.reset_to_zeros(SLOTS * sizeof(Key))
        self._tallies.reset_to_zeros(2 * SLOTS * sizeof(int64_t))
        self._slots = [None] * self._candidates.columns.length
        groups = {}
        cdef Row row
        for index in range(self._candidates.columns.length):
            row = row_at(&self._candidates.columns, index)
            hash = hash_unpadded(row.token, row.size, seed)
            # Two of a group with the same home move together, so only the first can have a slot.
            groups.setdefault(_group_of(hash), {}).setdefault(<uint64_t>hash >> (64 - BITS), index)
        for group, members in groups.items():
            self._place(group, members)

    cdef _place(self, size_t group, dict members):
        """Hash and displace: move a group's homes, all alike, until each is a free slot."""
        cdef Key *keys = <Key *>self._keys.data
        cdef size_t move, home
        for move in range(SLOTS):
            for home in members:
                if keys[home ^ move].high:
                    break
            else:
                self._moves[group] = move
                for home, index in members.items():
                    keys[home ^ move] = self._key_of(index)
                    self._slots[index] = home ^ move
                return

    cdef Key _key_of(self, size_t index) except *:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return Key(index + 1, LONG_KEY_TAG | row.size)
        self._padded.size = 0
        room(self._padded, PADDING)
        append(self._padded, row.token, row.size)
        return key_of(self._padded.data, row.size)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef const Key *keys = <const Key *>self._keys.data
        cdef int64_t *tallies = <int64_t *>self._tallies.data
        cdef uint32_t chosen[BATCH]
        cdef uint16_t long_spans[BATCH]
        cdef size_t longs = 0, i, size, slot
        cdef uint64_t seed = self._seed
        cdef const uint8_t *token
        cdef Key key

        # No branch depends on a token: a long one is treated as short, and noted for later.
        for i in range(count):
            size = spans[i].end - spans[i].start
            key = key_of(text + spans[i].start, size)
            slot = _slot_of(hash_key(key, seed), self._moves)
            chosen[i] = 2 * slot + ((keys[slot].low ^ key.low) | (keys[slot].high ^ key.high) == 0)
            long_spans[longs] = i
            longs += size > SHORT
        for i in range(longs):
            token = text + spans[long_spans[i]].start
            size = spans[long_spans[i]].end - spans[long_spans[i]].start
            slot = _slot_of(hash_long(token, size, seed), self._moves)
            chosen[long_spans[i]] = 2 * slot + (
                keys[slot].high == LONG_KEY_TAG | size
                and long_equal(row_at(&self._candidates.columns, keys[slot].low - 1).token, token, size)
            )
        for i in range(count):
            tallies[chosen[i]] += 1
        return 0

    def tallies(self):
        """Return this sieve's partial result, for another's `add`."""
        return bytes(self._tallies)

    def add(self, partial):
        cdef View view = View(partial)
        cdef size_t i
        if view.size != self._tallies.size:
            raise ValueError("these are not a sieve's tallies")
        for i in range(2 * SLOTS):
            (<int64_t *>self._tallies.data)[i] += (<const int64_t *>view.data)[i]

    def result(self):
        """Return each candidate's count (0 if it has no slot), the largest rest, and the total."""
        cdef const int64_t *tallies = <const int64_t *>self._tallies.data
        cdef int64_t largest_rest = 0, total = 0
        cdef Buffer counts = Buffer()
        cdef size_t i
        for i in range(SLOTS):
            largest_rest = max(largest_rest, tallies[2 * i])
            total += tallies[2 * i] + tallies[2 * i + 1]
        for slot in self._slots:
            append_number(counts, 0 if slot is None else tallies[2 * <size_t>slot + 1])
        return memoryview(counts).cast("q"), largest_rest, total
