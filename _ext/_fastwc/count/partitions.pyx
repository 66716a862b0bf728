"""The map side of a full count: a cache that takes the spans, and hash partitions behind it.

The cache is direct-mapped and always evicts on a miss, so it never probes or grows, and stays in
the CPU's own cache. What it evicts is appended to a partition. A partition that fills is compacted,
and is written out only if that leaves too little room.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from _fastwc.count.buckets cimport Bucket, Buckets, put
from _fastwc.buffers cimport Buffer, prefetch, prefetch_far, unlikely
from _fastwc.packed cimport pack_header, pack_row, packed_size
from _fastwc.rows cimport OVERRUN, Columns, Row, row_at
from _fastwc.cut.scan cimport CacheSlot, Kernel, KernelFunctions, KeyCache
from _fastwc.cut.sink cimport (
    BATCH, GOLDEN, LONG_KEY_TAG, Key, Sink, Span, hash_key, hash_long, hash_token, long_equal,
)
from _fastwc.count.table cimport Table

cdef enum:
    # If compacting one partition does not halve it, the next SKIPS are unlikely to shrink either,
    # and are written as they are. One that has shrunk before is tried anyway.
    SKIPS = 15
    LONG_BYTES = 48  # the longest token that is cached
    LONG_SHARE = 2  # There is a long slot for every 2**LONG_SHARE short ones.


cdef struct LongSlot:  # one cache line
    uint64_t tag  # the hash, with the size in its lowest byte
    int64_t count  # 0 if the slot is free
    uint8_t token[LONG_BYTES]


cdef class Partitions(Buckets):
    """A token's partition depends only on its bytes, the seed and the number of partitions."""

    cdef uint64_t seed
    cdef Table _table
    cdef Buffer _shrank  # for each partition, whether its last compaction halved it
    cdef size_t _skips

    def __init__(self, size_t count, size_t memory, write, uint64_t seed):
        super().__init__(count, memory, write)
        self.seed, self._table = seed, Table(~seed * GOLDEN)
        self._shrank = Buffer()
        self._shrank.reset_to_zeros(count)

    cdef int relieve(self, size_t number, bint for_good) except -1 nogil:
        cdef Bucket *bucket = &self.all[number]
        cdef uint8_t *start = bucket.limit - self.capacity
        cdef size_t before = bucket.end - start, after
        cdef uint8_t *shrank = self._shrank.data
        if self._skips and not shrank[number]:
            self._skips -= 1
        elif before:
            after = self._compact(start, bucket.end)
            bucket.end = start + after
            shrank[number] = after <= before // 2
            if not shrank[number] and self.capacity == self.full_capacity:
                self._skips = SKIPS
            if not for_good and after <= self.capacity // 2:
                return 0
        return Buckets.relieve(self, number, for_good)

    cdef size_t _compact(self, uint8_t *start, const uint8_t *end) except? 0 nogil:
        """Replace packed rows by their totals, and return the size of those.

        Two rows whose total needs the wide header can take less room than that one. Then, or
        whenever nothing is gained, the rows stay as they are.
        """
        self._table.clear()
        self._table.add_padded(start, end)
        cdef Columns totals = self._table.rows.columns()
        cdef uint8_t *out = start
        cdef size_t size = 0, i
        for i in range(totals.length):
            size += packed_size(row_at(&totals, i))
        if size >= end - start:
            return end - start
        for i in range(totals.length):
            out = pack_row(out, row_at(&totals, i), totals.readable)
        return size


cdef inline size_t _number(Partitions partitions, uint64_t hash) noexcept nogil:
    return (hash >> 32) * partitions.count >> 32


cdef class Cache(Sink):
    """Counts spans into partitions. Nothing is complete there until `flush`."""

    cdef const KernelFunctions *_kernel
    cdef Partitions _partitions
    cdef Buffer _memory
    cdef KeyCache _short
    cdef LongSlot *_long
    cdef size_t _long_mask

    def __cinit__(self, Partitions partitions not None, int bits, str kernel):
        """There are 2**bits slots for short tokens."""
        if not LONG_SHARE <= bits <= 24:
            raise ValueError(f"bits must be from {LONG_SHARE} to 24")
        cdef size_t long_bytes = sizeof(LongSlot) << (bits - LONG_SHARE)
        self._kernel, self._partitions, self._memory = Kernel(kernel).functions, partitions, Buffer()
        self._memory.reset_to_zeros(long_bytes + (sizeof(CacheSlot) << bits))
        self._long, self._long_mask = <LongSlot *>self._memory.data, (1 << (bits - LONG_SHARE)) - 1
        self._short.slots, self._short.bits = <CacheSlot *>(self._memory.data + long_bytes), bits
        # A poor salt would cost evictions, so it is not left to the seed.
        self._short.salt.key.low, self._short.salt.key.high = GOLDEN, GOLDEN * GOLDEN
        self._short.salt.stir = 0x9E3779B1U

    def flush(self):
        """Evict every token."""
        cdef size_t i
        with nogil:
            self._evict_short(self._short.slots, 1 << self._short.bits)
            for i in range(1 << self._short.bits):
                self._short.slots[i].count = 0
            for i in range(self._long_mask + 1):
                self._evict_long(&self._long[i])

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef Key keys[BATCH]
        cdef CacheSlot evicted[BATCH + 1]
        cdef uint32_t longs[BATCH + 8]
        cdef uint64_t hashes[BATCH]
        cdef size_t found = self._kernel.make_keys(
            text, <const uint32_t *>spans, count, keys, longs
        )
        cdef size_t i
        cdef Span span
        for i in range(found):
            span = spans[longs[i]]
            hashes[i] = hash_long(text + span.start, span.end - span.start, self._partitions.seed)
            prefetch(&self._long[hashes[i] >> 16 & self._long_mask])
        if found < count:
            self._evict_short(evicted, self._kernel.cache_keys(&self._short, keys, count, evicted))
        for i in range(found):
            span = spans[longs[i]]
            self._take_long(text + span.start, span.end - span.start, hashes[i])
        return 0

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """Counted tokens seldom repeat, so they go straight to their partitions."""
        cdef uint64_t hash
        cdef size_t i
        cdef Row row
        for i in range(count):
            row.token, row.size = text + spans[i].start, spans[i].end - spans[i].start
            row.count, hash = counts[i], hash_token(row.token, row.size, self._partitions.seed)
            put(self._partitions, _number(self._partitions, hash), row, text)
        return 0

    cdef inline int _evict_short(self, const CacheSlot *slots, size_t count) except -1 nogil:
        """The key that all long tokens share passes through the cache too, and is dropped here."""
        cdef Bucket *bucket
        cdef uint8_t *token
        cdef size_t number, size, i
        for i in range(count):
            if unlikely(not slots[i].count or slots[i].key.high == LONG_KEY_TAG):
                continue
            number = _number(self._partitions, hash_key(slots[i].key, self._partitions.seed))
            bucket, size = &self._partitions.all[number], (slots[i].key.high >> 56) - 1
            if unlikely(bucket.end + size > bucket.limit):
                self._partitions.relieve(number, False)
            token = pack_header(bucket.end, size, slots[i].count)
            memcpy(token, &slots[i].key, sizeof(Key))
            bucket.end = token + size
            prefetch_far(token + 128)
        return 0

    cdef inline int _take_long(self, const uint8_t *token, size_t size, uint64_t hash) except -1 nogil:
        cdef LongSlot *slot = &self._long[hash >> 16 & self._long_mask]
        cdef uint64_t tag = hash >> 8 << 8 | size
        cdef Row row
        if size > LONG_BYTES:
            row.count, row.token, row.size = 1, token, size
            return put(self._partitions, _number(self._partitions, hash), row, token)
        if slot.tag != tag or not long_equal(slot.token, token, size):
            self._evict_long(slot)
            slot.tag = tag
            memcpy(slot.token, token, 16)
            memcpy(slot.token + (size - 16) // 2, token + (size - 16) // 2, 16)
            memcpy(slot.token + size - 16, token + size - 16, 16)
        slot.count += 1
        return 0

    cdef inline int _evict_long(self, LongSlot *slot) except -1 nogil:
        cdef Row row
        row.count, row.token, row.size = slot.count, slot.token, slot.tag & 0xFF
        slot.count = 0
        if not row.count:
            return 0
        # A copy may run on into the next slot: the short slots follow the last long one.
        return put(self._partitions, _number(self._partitions, slot.tag), row, row.token + OVERRUN)
