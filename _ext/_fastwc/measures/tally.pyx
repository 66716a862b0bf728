"""The measure that counts a key's values, or for `--distinct` its different values."""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from _fastwc.measures.measure cimport Measure
from _fastwc.measures.numbers cimport Numbers
from _fastwc.records.batch cimport Batch, Value


@cython.final
cdef class Tally(Measure):
    def __cinit__(self):
        self.state_bytes = self.figure_bytes = sizeof(int64_t)

    cdef void add(self, uint8_t *state, Batch batch, const Value *values, size_t count) noexcept nogil:
        cdef int64_t more = count
        self.combine(state, <const uint8_t *>&more)

    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil:
        cdef int64_t own, more
        memcpy(&own, state, sizeof(own))
        memcpy(&more, other, sizeof(more))
        own += more
        memcpy(state, &own, sizeof(own))

    cdef int finish(self, const uint8_t *state, Numbers numbers, uint8_t *figures) except -1:
        memcpy(figures, state, sizeof(int64_t))
        return 0
