"""Exact counts for a few candidate tokens, and a bound on all the others, in constant memory.

Every token maps to one slot. If it is that slot's candidate, it is counted there. If not, its hash
chooses one of many bucket counters, which is therefore an upper bound on the token's count.

A sieve of a few short candidates is the quickest, since it hashes only a token's first bytes.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from _fastwc.buffers cimport Buffer, View, append, prefetch, room
from _fastwc.rows cimport Row, RowsView, row_at
from _fastwc.cut.scan cimport Kernel, KernelFunctions, SieveTable, quick_hash
from _fastwc.cut.sink cimport (
    BATCH, GOLDEN, LONG_KEY_TAG, PADDING, SHORT, Key, Sink, Span, hash_long, key_of, long_equal,
)


cdef extern from "kernels/tables.h" nogil:
    enum:
        FEW_BITS
        FEW
    uint32_t home_of(const SieveTable *table, uint32_t hash)
    uint32_t group_of(const SieveTable *table, uint32_t hash)
    uint32_t slot_of(const SieveTable *table, uint32_t hash)
    uint32_t bucket_of(const SieveTable *table, uint32_t hash)
    void add_ones(int64_t *tallies, const uint32_t *places, size_t count)


FEW_CANDIDATES, MOST_CANDIDATES = FEW, 1 << 14
LONGEST_OF_FEW = SHORT

cdef enum:
    LARGEST_GROUP = 15
    WIDE_BITS = 16  # With so many bucket counters, the aim is to tell long tokens apart.
    SMALL_COUNTS = 1 << 10


cdef struct Group:  # the candidates whose slots are displaced together
    uint16_t size
    uint16_t members[LARGEST_GROUP]


@cython.final
cdef class Sieve(Sink):
    """Every task builds the same sieve from the seed and the candidates, which must be distinct."""

    cdef const KernelFunctions *_kernel
    cdef RowsView _candidates
    cdef SieveTable _table
    cdef uint64_t _seed
    cdef bint _by_prefix
    cdef size_t _slots, _places
    cdef Buffer _keys, _moves, _tallies

    def __cinit__(self, uint64_t seed, candidates, int bucket_bits, str kernel="portable"):
        """There are 2**bucket_bits bucket counters."""
        self._kernel, self._seed, self._candidates = Kernel(kernel).functions, seed, RowsView(candidates)
        if len(candidates) > MOST_CANDIDATES or not 1 <= bucket_bits <= 24:
            raise ValueError("too many candidates or bucket counters")
        self._by_prefix = len(candidates) <= FEW and bucket_bits < WIDE_BITS
        for index in range(len(candidates)):
            self._by_prefix &= row_at(&self._candidates.columns, index).size <= SHORT
        self._table.bits = max((len(candidates) - 1).bit_length(), FEW_BITS if self._by_prefix else 8)
        self._table.bucket_bits, self._slots = bucket_bits, 1 << self._table.bits
        self._places = self._slots + (1 << bucket_bits)
        self._keys, self._moves, self._tallies = Buffer(), Buffer(), Buffer()
        self._tallies.reset_to_zeros(self._places * sizeof(int64_t))
        for _ in range(1000):  # Most seeds will do.
            self._table.salt.key.low, self._table.salt.key.high = self._random(), self._random()
            self._table.salt.stir = self._random() | 1
            if self._place_all():
                return
        raise ValueError("the candidates are not distinct")

    def tallies(self):
        """Return this sieve's partial result, for another's `add`. It is a view, and no copy."""
        return memoryview(self._tallies)

    def add(self, partial):
        cdef View view = View(partial)
        cdef size_t i
        if view.size != self._tallies.size:
            raise ValueError("these are not this sieve's tallies")
        for i in range(self._places):
            (<int64_t *>self._tallies.data)[i] += (<const int64_t *>view.data)[i]

    def hits(self):
        """Return each candidate's count."""
        cdef const int64_t *tallies = <const int64_t *>self._tallies.data
        cdef size_t length = self._candidates.columns.length, i
        return [tallies[slot_of(&self._table, self._hash_of(i))] for i in range(length)]

    def bucket_counts(self):
        return self.tallies().cast("q")[self._slots :]

    def histogram(self):
        """Return how many bucket counters have each count."""
        cdef const int64_t *tallies = <const int64_t *>self._tallies.data
        cdef size_t small[SMALL_COUNTS]
        cdef size_t i
        memset(small, 0, sizeof(small))
        numbers = {}
        for i in range(self._slots, self._places):
            if <uint64_t>tallies[i] < SMALL_COUNTS:
                small[tallies[i]] += 1
            else:
                numbers[tallies[i]] = numbers.get(tallies[i], 0) + 1
        return numbers | {i: small[i] for i in range(SMALL_COUNTS) if small[i]}

    def buckets_between(self, int64_t least, int64_t most):
        """Return a byte for each bucket counter: 1 if its count is within these, and else 0."""
        cdef const int64_t *counts = <const int64_t *>self._tallies.data + self._slots
        cdef bytearray chosen = bytearray(self._places - self._slots)
        cdef char *flags = chosen
        cdef size_t i
        for i in range(self._places - self._slots):
            flags[i] = (counts[i] >= least) & (counts[i] <= most)
        return bytes(chosen)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef int64_t *tallies = <int64_t *>self._tallies.data
        cdef uint32_t places[BATCH]
        if self._by_prefix:
            self._kernel.locate_prefixes(
                &self._table, text, <const uint32_t *>spans, count, places, tallies
            )
        else:
            self._locate(text, spans, count, places, self._tallies.data, sizeof(int64_t))
            add_ones(tallies, places, count)
        return 0

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        cdef int64_t *tallies = <int64_t *>self._tallies.data
        cdef uint32_t places[BATCH]
        cdef size_t i
        self._locate(text, spans, count, places, self._tallies.data, sizeof(int64_t))
        for i in range(count):
            tallies[places[i]] += counts[i]
        return 0

    cdef void _locate(
        self,
        const uint8_t *text,
        const Span *spans,
        size_t count,
        uint32_t *places,
        const uint8_t *entries,
        size_t entry_size,
    ) noexcept nogil:
        """Find the place of each token. The caller's `entries` for long tokens are prefetched."""
        cdef SieveTable table = self._table
        cdef uint32_t longs[BATCH + 8]
        cdef uint32_t hashes[BATCH]
        cdef Key keys[BATCH]
        if self._by_prefix:
            self._kernel.locate_prefixes(&table, text, <const uint32_t *>spans, count, places, NULL)
            return
        cdef size_t found = self._kernel.make_keys(
            text, <const uint32_t *>spans, count, keys, longs
        )
        cdef uint64_t seed = self._seed
        cdef uint32_t slot, row
        cdef size_t i, size
        cdef Span span
        if found < count:
            self._kernel.locate_keys(&table, keys, count, places)
        for i in range(found):
            span = spans[longs[i]]
            hashes[i] = hash_long(text + span.start, span.end - span.start, seed) >> 32
            places[longs[i]] = bucket_of(&table, hashes[i])
            prefetch(entries + places[longs[i]] * entry_size)
        for i in range(found):
            slot = slot_of(&table, hashes[i])
            if table.keys[slot].low >> 32 != hashes[i]:
                continue
            span, row = spans[longs[i]], <uint32_t>table.keys[slot].low
            size = span.end - span.start
            if table.keys[slot].high == LONG_KEY_TAG | size and long_equal(
                row_at(&self._candidates.columns, row).token, text + span.start, size
            ):
                places[longs[i]] = slot

    cdef uint64_t _random(self) noexcept:
        self._seed = (self._seed + 1) * GOLDEN
        self._seed ^= self._seed >> 32
        return self._seed

    cdef bint _place_all(self) except -1:
        """Hash and displace: move each group's homes, all alike, until each is a free slot."""
        cdef Buffer memory = Buffer()
        memory.reset_to_zeros(self._slots * sizeof(Group))
        self._keys.reset_to_zeros(self._slots * sizeof(Key))
        self._moves.reset_to_zeros(self._slots * sizeof(uint16_t))
        self._table.keys, self._table.moves = <Key *>self._keys.data, <uint16_t *>self._moves.data
        cdef Group *groups = <Group *>memory.data
        cdef Group *group
        cdef size_t index, size, number
        for index in range(self._candidates.columns.length):
            group = &groups[group_of(&self._table, self._hash_of(index))]
            if group.size == LARGEST_GROUP:
                return False
            group.members[group.size] = index
            group.size += 1
        for size in range(LARGEST_GROUP, 0, -1):  # The small ones still fit when little is free.
            for number in range(self._slots):
                if groups[number].size == size and not self._place(&groups[number], number):
                    return False
        return True

    cdef bint _place(self, const Group *group, size_t number) except -1:
        cdef uint32_t homes[LARGEST_GROUP]
        cdef size_t step, move, i, j
        for i in range(group.size):
            homes[i] = home_of(&self._table, self._hash_of(group.members[i]))
            for j in range(i):
                if homes[i] == homes[j]:
                    return False
        for step in range(self._slots):
            move, i = step * GOLDEN & (self._slots - 1), 0  # each move once, in scattered order
            while i < group.size and not self._table.keys[homes[i] ^ move].high:
                i += 1
            if i == group.size:
                (<uint16_t *>self._moves.data)[number] = move
                for i in range(group.size):
                    self._table.keys[homes[i] ^ move] = self._key_of(group.members[i])
                return True
        return False

    cdef uint32_t _hash_of(self, size_t index) except? 0:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return hash_long(row.token, row.size, self._seed) >> 32
        return quick_hash(&self._table.salt, self._key_of(index))

    cdef Key _key_of(self, size_t index) except *:
        cdef Row row = row_at(&self._candidates.columns, index)
        if row.size > SHORT:
            return Key(<uint64_t>self._hash_of(index) << 32 | index, LONG_KEY_TAG | row.size)
        self._padded.size = 0
        room(self._padded, PADDING)
        append(self._padded, row.token, row.size)
        return key_of(self._padded.data, row.size)


@cython.final
cdef class SieveFilter(Sink):
    """In a second pass, this lets through only the tokens of some of a sieve's bucket counters."""

    cdef Sieve _sieve
    cdef Sink _counter
    cdef bytes _memory
    cdef const uint8_t *_passes  # for each place, 1 or 0

    def __cinit__(self, Sieve sieve not None, bytes open_buckets not None, Sink counter not None):
        """`open_buckets` has a byte for each bucket counter: 1 if its tokens pass, and else 0."""
        if len(open_buckets) != sieve._places - sieve._slots or open_buckets.translate(None, b"\0\1"):
            raise ValueError("these are not this sieve's bucket counters")
        self._sieve, self._counter, self._memory = sieve, counter, bytes(sieve._slots) + open_buckets
        self._passes = self._memory

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef uint32_t places[BATCH]
        cdef Span passed[BATCH]
        cdef size_t kept = 0, i
        self._sieve._locate(text, spans, count, places, self._passes, 1)
        for i in range(count):  # In a loop of their own, no store has to wait for these loads.
            places[i] = self._passes[places[i]]
        for i in range(count):
            passed[kept] = spans[i]
            kept += places[i]
        return self._counter.take(text, passed, kept)

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        cdef uint32_t places[BATCH]
        cdef size_t i
        self._sieve._locate(text, spans, count, places, self._passes, 1)
        for i in range(count):
            if self._passes[places[i]]:
                self._counter.take_counted(text, spans + i, counts + i, 1)
        return 0
