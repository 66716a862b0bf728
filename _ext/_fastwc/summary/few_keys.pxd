cimport cython
from libc.stdint cimport int64_t, uint16_t, uint64_t

from _fastwc.buffers cimport Buffer
from _fastwc.measures.measure cimport States
from _fastwc.records.batch cimport Batch, Value

cdef enum:
    KEY_WORDS = 4  # A key has fewer bytes than these hold, and its size is in the last byte.
    SLOT_BITS = 12


# The states of the measures follow it.
cdef struct Entry:
    uint64_t words[KEY_WORDS]
    int64_t count
    Value key


@cython.final
cdef class FewKeys:
    cdef States _states
    cdef uint16_t _slots[1 << SLOT_BITS]  # the number of an entry, from 1
    cdef uint64_t _masks[8 * KEY_WORDS][KEY_WORDS]  # for a key of each size
    cdef Buffer _entries
    cdef size_t _stride, count
    cdef Buffer others  # the number, as a size_t, of each record that is in no entry

    cdef int add_up(self, Batch batch, size_t column, const size_t *measured) except -1 nogil


cdef inline Entry *entry_at(FewKeys keys, size_t number) noexcept nogil:
    return <Entry *>(keys._entries.data + number * keys._stride)
