"""The counter: one open-addressing hash table, for spans from any cutter.

The top bits of a hash choose the slot, so the table is nearly in hash order at all times: growing
it is one sequential pass, and a partition is a stretch of it.
"""

from libc.stdint cimport UINT64_MAX, uint32_t
from libc.string cimport memset

from fastwc._native.buffers cimport append, append_number, prefetch, room
from fastwc._native.rows cimport Row, Rows, RowWriter, row_at, write_row
from fastwc._native.scan cimport Kernel
from fastwc._native.sink cimport (
    BATCH, LONG_KEY_TAG, PADDING, SHORT, SpanWriter, hash_key, hash_long, hash_token, key_of,
    long_equal,
)


cdef extern from * nogil:
    bint unlikely(uint64_t condition)  # Cython defines this for the compiler at hand.


cdef enum:
    FIRST_BITS = 11
    AHEAD = 48  # how many probes ahead a slot is prefetched
    SPARSE_SLOTS = 1 << 18


cdef inline size_t _room_in(size_t slots) noexcept nogil:
    """A small table is kept sparse: there a probe that misses costs more than the memory does."""
    return slots // 4 if slots <= SPARSE_SLOTS else slots // 8 * 5


cdef inline Slot *_find_short(Slot *slots, size_t at, size_t mask, Key key) noexcept nogil:
    """Return the key's slot, or the free one where it belongs."""
    while (slots[at].key.low ^ key.low) | (slots[at].key.high ^ key.high) and slots[at].key.high:
        at = (at + 1) & mask
    return &slots[at]


cdef inline void _prefetch_pair(const Slot *slot) noexcept nogil:
    """A probe often goes on to the next slot, which may be in the next cache line."""
    prefetch(slot)
    prefetch(slot + 1)


cdef inline Slot *_promoted(Slot *slot, Slot *home) noexcept nogil:
    """Give the home slot to the commoner token. No free slot lies between, to hide the other."""
    if slot.count > home.count:
        slot[0], home[0] = home[0], slot[0]
        return home
    return slot


cdef class Table(Sink):
    def __cinit__(self, uint64_t seed, str kernel="portable"):
        self.seed, self._kernel = seed, Kernel(kernel).functions
        self._slots, self._spare, self._arena = Buffer(), Buffer(), Buffer()
        self._resize(FIRST_BITS)

    def __len__(self):
        return self._used

    @property
    def row_bytes(self):
        """The most that the table's tokens take as rows."""
        return self._used * sizeof(Slot) + self._arena.size

    def clear(self):
        """Empty the table. It keeps its slots: to wipe them is far cheaper than to grow again."""
        with nogil:
            memset(self._slots.data, 0, self._slots.size)
        self._arena, self._used = Buffer(), 0

    def peak_bytes(self, size_t more):
        """Return the most memory that the table would hold while taking `more` new tokens."""
        cdef size_t slots = self._mask + 1, held = slots
        while self._used + more + BATCH > _room_in(slots):
            held, slots = 3 * slots, 2 * slots
        return held * sizeof(Slot) + self._arena.size

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        return self.add(text, spans, NULL, count)

    cdef int add(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t length
    ) except -1 nogil:
        """Add each span `counts[i]` times, or once. A slot is fetched well before it is probed."""
        self._reserve(length)
        cdef Key keys[BATCH + AHEAD]
        cdef uint32_t longs[BATCH + 8]
        cdef size_t found = self._kernel.make_keys(
            text, <const uint32_t *>spans, length, keys, longs
        )
        cdef Slot *slots = <Slot *>self._slots.data
        cdef Slot *slot
        cdef uint64_t hashes[BATCH]
        cdef const uint8_t *kept
        cdef Span span
        cdef size_t i
        for i in range(found):
            span = spans[longs[i]]
            hashes[i] = hash_long(text + span.start, span.end - span.start, self.seed)
            _prefetch_pair(&slots[hashes[i] >> self._shift])

        memset(keys + length, 0, AHEAD * sizeof(Key))
        self._add_keys(keys, counts, length)

        for i in range(found):
            slot = &slots[hashes[i] >> self._shift]
            kept = self._arena.data + (slot.key.low if slot.hash == hashes[i] else 0)
            prefetch(kept)
            prefetch(kept + spans[longs[i]].end - spans[longs[i]].start - 1)
        for i in range(found):
            span = spans[longs[i]]
            slot = self._find_long(text + span.start, span.end - span.start, hashes[i])
            if not slot.key.high:
                self._claim(slot, text + span.start, span.end - span.start, hashes[i])
            slot = _promoted(slot, &slots[hashes[i] >> self._shift])
            slot.count += counts[longs[i]] if counts else 1
        return 0

    cdef void _add_keys(self, const Key *keys, const int64_t *counts, size_t length) noexcept nogil:
        """Add short tokens. The key that long ones share has a slot too, which is never read."""
        cdef Slot *slots = <Slot *>self._slots.data
        cdef Slot *slot
        cdef uint64_t hashes[BATCH + AHEAD]
        cdef uint64_t seed = self.seed
        cdef int shift = self._shift
        cdef size_t i
        for i in range(length + AHEAD):
            hashes[i] = hash_key(keys[i], seed)
        for i in range(AHEAD):
            _prefetch_pair(&slots[hashes[i] >> shift])
        for i in range(length):
            _prefetch_pair(&slots[hashes[i + AHEAD] >> shift])
            slot = &slots[hashes[i] >> shift]
            if unlikely((slot.key.low ^ keys[i].low) | (slot.key.high ^ keys[i].high)):
                slot = _find_short(slots, hashes[i] >> shift, self._mask, keys[i])
                if not slot.key.high:
                    slot.key, slot.hash = keys[i], hashes[i]
                    self._used += keys[i].high != LONG_KEY_TAG
                slot = _promoted(slot, &slots[hashes[i] >> shift])
            slot.count += counts[i] if counts else 1

    cdef int64_t *count_of(self, const uint8_t *token, size_t size, bint create) except? NULL nogil:
        """Find one padded token. If it is absent, add it with the count 0, or return NULL."""
        if create:
            self._reserve(1)
        cdef uint64_t hash = hash_token(token, size, self.seed)
        cdef Slot *slot = (
            self._find_long(token, size, hash)
            if size > SHORT
            else _find_short(
                <Slot *>self._slots.data, hash >> self._shift, self._mask, key_of(token, size)
            )
        )
        if not slot.key.high:
            if not create:
                return NULL
            self._claim(slot, token, size, hash)
        return &slot.count

    cdef Slot *_find_long(self, const uint8_t *token, size_t size, uint64_t hash) noexcept nogil:
        cdef Slot *slots = <Slot *>self._slots.data
        cdef size_t at = hash >> self._shift
        while slots[at].key.high and not (
            slots[at].hash == hash
            and slots[at].key.high == LONG_KEY_TAG | size
            and long_equal(self._arena.data + slots[at].key.low, token, size)
        ):
            at = (at + 1) & self._mask
        return &slots[at]

    cdef int _claim(
        self, Slot *slot, const uint8_t *token, size_t size, uint64_t hash
    ) except -1 nogil:
        if size > SHORT:
            append(self._arena, token, size)
            slot.key.low, slot.key.high = self._arena.size - size, LONG_KEY_TAG | size
        else:
            slot.key = key_of(token, size)
        slot.hash = hash
        self._used += 1
        return 0

    cdef int _reserve(self, size_t more) except -1 nogil:
        cdef int bits = 64 - self._shift
        while self._used + more > _room_in(<size_t>1 << bits):
            bits += 1
        return self._resize(bits) if bits > 64 - self._shift else 0

    cdef int _resize(self, int bits) except -1 nogil:
        cdef size_t mask = (<size_t>1 << bits) - 1, i, at
        cdef const Slot *old = <const Slot *>self._slots.data
        cdef Slot *slots
        self._spare.reset_to_zeros((mask + 1) * sizeof(Slot))
        slots = <Slot *>self._spare.data
        for i in range(self._slots.size // sizeof(Slot)):
            if old[i].key.high:
                at = old[i].hash >> (64 - bits)
                while slots[at].key.high:
                    at = (at + 1) & mask
                slots[at] = old[i]
        self._slots.swap(self._spare)
        self._mask, self._shift = mask, 64 - bits
        return self._spare.reset_to_zeros(1)

    def add_rows(self, rows):
        """Add counted tokens. They must not be in this seed's hash order, which would pile up."""
        cdef Rows held = Rows(rows)
        cdef SpanWriter batch = SpanWriter()
        cdef Row row
        cdef size_t i
        with nogil:
            if not self._used:
                self._reserve(held.columns.length)
            for i in range(held.columns.length):
                row = row_at(&held.columns, i)
                append(batch.text, row.token, row.size)
                batch.close(batch.text.size - row.size)
                if batch.is_full() or i + 1 == held.columns.length:
                    room(batch.text, PADDING)
                    self.add(
                        batch.text.data,
                        batch.spans,
                        held.columns.counts + i + 1 - batch.count,
                        batch.count,
                    )
                    batch.text.size = batch.count = 0

    def export(self, uint64_t lowest=0, uint64_t highest=UINT64_MAX):
        """Return `(hashes, rows)` for the tokens whose hash is in a range, in hash order."""
        cdef Buffer found = Buffer(), hashes = Buffer()
        cdef RowWriter writer = RowWriter()
        cdef const Slot **slots
        cdef size_t length, i
        cdef Row row
        with nogil:
            self._collect(lowest, highest, found)
            slots, length = <const Slot **>found.data, found.size // sizeof(Slot *)
            for i in range(length):
                if i + AHEAD < length and slots[i + AHEAD].key.high >= LONG_KEY_TAG:
                    prefetch(self._arena.data + slots[i + AHEAD].key.low)
                row.count = slots[i].count
                if slots[i].key.high >= LONG_KEY_TAG:
                    row.token = self._arena.data + slots[i].key.low
                    row.size = slots[i].key.high ^ LONG_KEY_TAG
                else:
                    row.token = <const uint8_t *>&slots[i].key
                    row.size = (slots[i].key.high >> 56) - 1
                write_row(writer, row)
                append_number(hashes, slots[i].hash)
        return memoryview(hashes).cast("Q"), writer.finish()

    cdef int _collect(self, uint64_t lowest, uint64_t highest, Buffer found) except -1 nogil:
        """List the slots of a range of hashes. Probing moved each only a little: insertion sort."""
        cdef const Slot *slots = <const Slot *>self._slots.data
        cdef const Slot *slot
        cdef const Slot **listed
        cdef size_t at = lowest >> self._shift, last = highest >> self._shift, length = 0, i
        # `at` runs past the table's end to meet the slots that wrapped round, and only those.
        while at <= last or slots[at & self._mask].key.high:
            slot = &slots[at & self._mask]
            if (
                slot.key.high
                and slot.key.high != LONG_KEY_TAG
                and lowest <= slot.hash <= highest
                and at - (slot.hash >> self._shift) <= self._mask
            ):
                append(found, &slot, sizeof(slot))
                listed, i = <const Slot **>found.data, length
                while i and listed[i - 1].hash > slot.hash:
                    listed[i] = listed[i - 1]
                    i -= 1
                listed[i] = slot
                length += 1
            at += 1
        return 0
