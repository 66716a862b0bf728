from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from _fastwc.measures.numbers cimport Numbers
from _fastwc.records.batch cimport Batch, Value

cdef enum:
    MOST_MEASURES = 250


cdef class Measure:
    cdef size_t state_bytes, figure_bytes
    cdef bint keeps_numbers

    cdef void start(self, uint8_t *state) noexcept nogil
    cdef void add(self, uint8_t *state, Batch batch, const Value *values, size_t count) noexcept nogil
    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil
    cdef int finish(self, const uint8_t *state, Numbers numbers, uint8_t *figures) except -1


cdef class States:
    cdef list _owners
    cdef void *measures[MOST_MEASURES]
    cdef size_t offsets[MOST_MEASURES]  # of each measure's state
    cdef size_t count, size, figure_bytes
    cdef bint keeps_numbers
    cdef bytes _started
    cdef const uint8_t *started  # the states of a key that has no records yet, with padding


cdef inline size_t entry_bytes(States states, const uint8_t *own) noexcept nogil:
    """Return the bytes of the entries that lie before a row's states."""
    cdef uint32_t size = 0
    if states.keeps_numbers:
        memcpy(&size, own, sizeof(size))
    return size


cdef inline void set_entry_bytes(States states, uint8_t *own, uint32_t size) noexcept nogil:
    if states.keeps_numbers:
        memcpy(own, &size, sizeof(size))


cdef inline void combine_states(States states, uint8_t *own, const uint8_t *other) noexcept nogil:
    cdef size_t n
    for n in range(states.count):
        (<Measure>states.measures[n]).combine(own + states.offsets[n], other + states.offsets[n])
