"""The `Cache` of rows that end in states: direct-mapped, and evicting into hash partitions."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memmove

from _fastwc.count.buckets cimport Buckets, put
from _fastwc.buffers cimport Buffer, prefetch
from _fastwc.measures.measure cimport States, combine_states, entry_bytes, set_entry_bytes
from _fastwc.rows cimport OVERRUN, Row
from _fastwc.cut.sink cimport BATCH, Sink, Span, hash_token, tokens_equal

cdef enum:
    ROW_BYTES = 112  # the longest row that is cached


cdef struct Slot:  # two cache lines
    uint64_t tag  # the key's hash, with the key's size in its lowest byte, and never 0 unless free
    int64_t count
    uint8_t row[ROW_BYTES]  # the key and any entries; the states lie at the end


@cython.final
cdef class Combiner(Sink):
    """Each span is a key and then any entries and its states. The key chooses the partition."""

    cdef Buckets _partitions
    cdef uint64_t _seed
    cdef States _states
    cdef size_t _mask
    cdef Buffer _slots

    def __cinit__(self, Buckets partitions not None, int bits, uint64_t seed, States states not None):
        """There are 2**bits slots."""
        if not 0 <= bits <= 16:
            raise ValueError("bits must be from 0 to 16")
        self._partitions, self._seed, self._states = partitions, seed, states
        self._slots, self._mask = Buffer(), (1 << bits) - 1
        self._slots.reset_to_zeros(sizeof(Slot) << bits)

    def flush(self):
        """Evict every row."""
        cdef size_t i
        with nogil:
            for i in range(self._mask + 1):
                self._evict(<Slot *>self._slots.data + i)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        return self.take_counted(text, spans, NULL, count)

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """Without `counts`, each is 1. A span's states are those of all that it counts."""
        cdef uint64_t hashes[BATCH]
        cdef size_t key_sizes[BATCH]
        cdef size_t width = self._states.size, i
        cdef Row row
        for i in range(count):
            key_sizes[i] = spans[i].end - spans[i].start - width
            key_sizes[i] -= entry_bytes(self._states, text + spans[i].end - width)
            hashes[i] = hash_token(text + spans[i].start, key_sizes[i], self._seed)
            prefetch(self._slot_of(hashes[i]))
            prefetch(self._slot_of(hashes[i]).row + OVERRUN)
        for i in range(count):
            row.token, row.size = text + spans[i].start, spans[i].end - spans[i].start
            row.count = counts[i] if counts else 1
            self._add(row, key_sizes[i], hashes[i])
        return 0

    cdef inline Slot *_slot_of(self, uint64_t hash) noexcept nogil:
        return <Slot *>self._slots.data + (hash >> 16 & self._mask)

    cdef inline int _add(self, Row row, size_t key_size, uint64_t hash) except -1 nogil:
        cdef size_t width = self._states.size, more = row.size - key_size - width, held
        cdef uint64_t tag = hash >> 9 << 9 | 1 << 8 | key_size
        cdef Slot *slot = self._slot_of(hash)
        if row.size > ROW_BYTES:
            return self._put(row, hash, row.token)
        cdef uint8_t *states = slot.row + ROW_BYTES - width
        if slot.tag == tag and tokens_equal(slot.row, row.token, key_size):
            held = entry_bytes(self._states, states)
            if row.size + held <= ROW_BYTES:
                slot.count += row.count
                combine_states(self._states, states, row.token + row.size - width)
                _copy_words(slot.row + key_size + held, row.token + key_size, more)
                set_entry_bytes(self._states, states, held + more)
                return 0
        self._evict(slot)
        slot.tag, slot.count = tag, row.count
        memcpy(slot.row, row.token, row.size - width)
        memcpy(states, row.token + row.size - width, width)
        return 0

    cdef inline int _evict(self, Slot *slot) except -1 nogil:
        cdef uint64_t tag = slot.tag
        cdef size_t width = self._states.size
        cdef Row row
        if not tag:
            return 0
        cdef const uint8_t *states = slot.row + ROW_BYTES - width
        row.count, row.token, slot.tag = slot.count, slot.row, 0
        row.size = (tag & 0xFF) + entry_bytes(self._states, states) + width
        memmove(slot.row + row.size - width, states, width)
        return self._put(row, tag, slot.row + ROW_BYTES)

    cdef inline int _put(self, Row row, uint64_t hash, const uint8_t *readable) except -1 nogil:
        return put(self._partitions, (hash >> 32) * self._partitions.count >> 32, row, readable)


cdef inline void _copy_words(uint8_t *to, const uint8_t *words, size_t size) noexcept nogil:
    """Most rows have one entry or none, which is not worth a call."""
    if size == 8:
        memcpy(to, words, 8)
    elif size:
        memcpy(to, words, size)
