"""Adds up a batch whose keys are one short value, in a table that stays in the nearest caches.

A record then needs no key or states of its own. Any that the table cannot take goes the usual way.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport append_number, room, unlikely
from _fastwc.cut.sink cimport GOLDEN
from _fastwc.measures.measure cimport Measure
from _fastwc.records.batch cimport NUMBER, TEXT, elements, values_of

cdef enum:
    KEY_BYTES = 8 * KEY_WORDS
    MOST_KEYS = 2048
    MOST_PROBES = 4
    RUN = 256
    SLACK = 64  # An entry's states are copied with a size that is constant.


@cython.final
cdef class FewKeys:
    """None of the measures may keep numbers."""

    def __cinit__(self, States states not None):
        cdef size_t size
        self._states, self._entries, self.others = states, Buffer(), Buffer()
        self._stride = sizeof(Entry) + (states.size + 7) // 8 * 8
        room(self._entries, MOST_KEYS * self._stride + SLACK)
        for size in range(KEY_BYTES):
            memset(self._masks[size], 0xFF, size)

    cdef int add_up(self, Batch batch, size_t column, const size_t *measured) except -1 nogil:
        """Make new entries of a batch. `measured` has the column of each measure."""
        cdef size_t width = batch.width, first = 0, run, offset, count, n, i
        cdef const Value *values
        cdef const Value *given
        cdef Entry *entries[RUN]
        cdef const uint8_t *text = room(batch.text, KEY_BYTES) - batch.text.size
        memset(self._slots, 0, sizeof(self._slots))
        self.count = self.others.size = 0
        while first < batch.count:
            run, values = min(batch.count - first, <size_t>RUN), values_of(batch, first)
            for i in range(run):  # No search waits for the stores to the entry before it.
                entries[i] = _entry_of(self, text, values[i * width + column])
            for i in range(run):
                if unlikely(entries[i] == NULL):
                    append_number(self.others, first + i)
                else:
                    entries[i].count += 1
            for n in range(self._states.count):
                offset = sizeof(Entry) + self._states.offsets[n]
                for i in range(run):
                    if entries[i]:
                        given = elements(batch, values + i * width + measured[n], &count)
                        (<Measure>self._states.measures[n]).add(
                            <uint8_t *>entries[i] + offset, batch, given, count
                        )
            first += run
        return 0


cdef inline Entry *_entry_of(FewKeys keys, const uint8_t *text, Value key) noexcept nogil:
    cdef size_t size = key.end - key.start, slot, _
    cdef uint64_t a, b, c, d
    cdef Entry *entry
    if unlikely((key.kind != TEXT and key.kind != NUMBER) or size >= KEY_BYTES):
        return NULL
    cdef const uint64_t *masks = keys._masks[size]
    text += key.start
    a, b, c = _word(text) & masks[0], _word(text + 8) & masks[1], _word(text + 16) & masks[2]
    d = _word(text + 24) & masks[3] | <uint64_t>size << 56
    slot = ((a ^ (c << 29 | c >> 35)) * GOLDEN + (b ^ d) * 0xD6E8FEB86659FD93ULL) >> 64 - SLOT_BITS
    for _ in range(MOST_PROBES):
        if unlikely(not keys._slots[slot]):
            if keys.count == MOST_KEYS:
                return NULL
            entry = entry_at(keys, keys.count)
            entry.words[0], entry.words[1], entry.words[2], entry.words[3] = a, b, c, d
            entry.count, entry.key = 0, key
            memcpy(entry + 1, keys._states.started, keys._states.size)
            keys.count += 1
            keys._slots[slot] = keys.count
            return entry
        entry = entry_at(keys, keys._slots[slot] - 1)
        if not (entry.words[0] ^ a | entry.words[1] ^ b | entry.words[2] ^ c | entry.words[3] ^ d):
            return entry
        slot = (slot + 1) % (1 << SLOT_BITS)
    return NULL


cdef inline uint64_t _word(const uint8_t *text) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, text, 8)
    return word
