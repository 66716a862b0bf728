"""Exact counts for a few candidate tokens, and a bound on all the others, in constant memory.

Every token maps to one slot. If it is that slot's candidate, it adds to the slot's *hits*; if not,
to its *rest*. So no token but a candidate can have a count above the largest rest.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastwc._native.buffers cimport Buffer, View, append, room
from fastwc._native.rows cimport Row, RowsView, row_at
from fastwc._native.scan cimport Kernel, KernelFunctions, SieveSlot, SieveTable, quick_hash
from fastwc._native.sink cimport (
    BATCH, GOLDEN, LONG_KEY_TAG, PADDING, SHORT, Key, Sink, Span, hash_long, key_of, long_equal,
)


cdef extern from "kernels/sieve.h" nogil:
    enum:
        REST
        HITS

    uint32_t home_of(const SieveTable *table, uint32_t hash)
    uint32_t group_of(const SieveTable *table, uint32_t hash)
    SieveSlot *slot_of(const SieveTable *table, uint32_t hash)


MOST_CANDIDATES = 1 << 13


def slots_for(candidates):
    return max(1 << 10, 1 << (2 * candidates - 1).bit_length())


cdef class Sieve(Sink):
    """Built alike in every task from the seed and the candidates, which are distinct."""

    cdef const KernelFunctions *_kernel
    cdef RowsView _candidates
    cdef SieveTable _table
    cdef uint64_t _seed
    cdef size_t _size
    cdef Buffer _slots, _moves
    cdef dict _placed  # each candidate's slot

    def __cinit__(self, uint64_t seed, candidates, str kernel="portable"):
        self._kernel, self._seed = Kernel(kernel).functions, seed
        self._candidates, self._slots, self._moves = RowsView(candidates), Buffer(), Buffer()
        if self._candidates.columns.length > MOST_CANDIDATES:
            raise ValueError("too many candidates")
        self._size = slots = slots_for(self._candidates.columns.length)
        self._table.bits = slots.bit_length() - 1
        for _ in range(1000):  # Most seeds will do.
            self._table.salt.key.low, self._table.salt.key.high = self._random(), self._random()
            self._table.salt.stir = self._random() | 1
            if self._place_all():
                return
        raise ValueError("the candidates are not distinct")

    cdef uint64_t _random(self) noexcept:
        self._seed = (self._seed + 1) * GOLDEN
        self._seed ^= self._seed >> 32
        return self._seed

    cdef bint _place_all(self) except -1:
        """Hash and displace: move each group's homes, all alike, until each is a free slot."""
        self._slots.reset_to_zeros(self._size * sizeof(SieveSlot))
        self._moves.reset_to_zeros(self._size * sizeof(uint16_t))
        cdef SieveSlot *slots = <SieveSlot *>self._slots.data
        cdef uint16_t *moves = <uint16_t *>self._moves.data
        cdef size_t index, group, move, home
        self._table.slots, self._table.moves, self._placed, groups = slots, moves, {}, {}
        for index in range(self._candidates.columns.length):
            hash = self._hash_of(index)
            groups.setdefault(group_of(&self._table, hash), {})[home_of(&self._table, hash)] = index
        for group, members in groups.items():
            for move in range(self._size):
                for home in members:
                    if slots[home ^ move].key.high:
                        break
                else:
                    moves[group] = move
                    for home, index in members.items():
                        slots[home ^ move].key = self._key_of(index)
                        self._placed[index] = home ^ move
                    break
        return len(self._placed) == self._candidates.columns.length

    cdef uint32_t _hash_of(self, size_t index) except? 0:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return hash_long(row.token, row.size, self._seed) >> 32
        return quick_hash(&self._table.salt, self._key_of(index))

    cdef Key _key_of(self, size_t index) except *:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return Key(index + 1, LONG_KEY_TAG | row.size)
        self._padded.size = 0
        room(self._padded, PADDING)
        append(self._padded, row.token, row.size)
        return key_of(self._padded.data, row.size)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef SieveTable table = self._table
        cdef uint32_t longs[BATCH + 8]
        cdef Key keys[BATCH]
        cdef SieveSlot *slots[BATCH]
        cdef size_t found = self._kernel.make_keys(
            text, <const uint32_t *>spans, count, keys, longs
        )
        cdef size_t i, size
        cdef uint64_t seed = self._seed
        cdef Key key

        self._kernel.sift(&table, keys, count)
        key.low, key.high = 0, LONG_KEY_TAG  # That of all long tokens: they go elsewhere instead.
        slot_of(&table, quick_hash(&table.salt, key)).tallies[<int>REST] -= found
        for i in range(found):
            size = spans[longs[i]].end - spans[longs[i]].start
            slots[i] = slot_of(&table, hash_long(text + spans[longs[i]].start, size, seed) >> 32)
        for i in range(found):
            key, size = slots[i].key, spans[longs[i]].end - spans[longs[i]].start
            slots[i].tallies[
                key.high == LONG_KEY_TAG | size
                and long_equal(
                    row_at(&self._candidates.columns, key.low - 1).token,
                    text + spans[longs[i]].start,
                    size,
                )
            ] += 1
        return 0

    def tallies(self):
        """Return this sieve's partial result, for another's `add`."""
        cdef Buffer tallies = Buffer()
        cdef size_t i
        for i in range(self._size):
            append(tallies, self._table.slots[i].tallies, 2 * sizeof(int64_t))
        return bytes(tallies)

    def add(self, partial):
        cdef View view = View(partial)
        cdef size_t i
        if view.size != 2 * self._size * sizeof(int64_t):
            raise ValueError("these are not this sieve's tallies")
        for i in range(2 * self._size):
            self._table.slots[i // 2].tallies[i % 2] += (<const int64_t *>view.data)[i]

    def result(self):
        """Return each candidate's count, the largest rest, and the number of tokens."""
        cdef const SieveSlot *slots = self._table.slots
        cdef int64_t largest_rest = 0, total = 0
        cdef size_t i
        for i in range(self._size):
            largest_rest = max(largest_rest, slots[i].tallies[<int>REST])
            total += slots[i].tallies[<int>REST] + slots[i].tallies[<int>HITS]
        placed = [self._placed[i] for i in range(len(self._placed))]
        return [slots[i].tallies[<int>HITS] for i in placed], largest_rest, total
