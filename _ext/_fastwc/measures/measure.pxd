from libc.stdint cimport uint8_t

from _fastwc.records.batch cimport Batch, Value

cdef enum:
    MOST_MEASURES = 250


cdef class Measure:
    cdef size_t state_bytes, figure_bytes

    cdef void start(self, uint8_t *state) noexcept nogil
    cdef void add(self, uint8_t *state, Batch batch, const Value *values, size_t count) noexcept nogil
    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil
    cdef int finish(self, const uint8_t *state, uint8_t *figures) except -1 nogil


cdef class States:
    cdef list _owners
    cdef void *measures[MOST_MEASURES]
    cdef size_t offsets[MOST_MEASURES]  # of each measure's state
    cdef size_t count, size, figure_bytes
    cdef bytes _started
    cdef const uint8_t *started  # the states of a key that has no records yet, with padding


cdef inline void combine_states(States states, uint8_t *own, const uint8_t *other) noexcept nogil:
    cdef size_t n
    for n in range(states.count):
        (<Measure>states.measures[n]).combine(own + states.offsets[n], other + states.offsets[n])
