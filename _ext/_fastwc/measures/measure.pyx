"""What the hash tables know of a measure.

A row of a summary is a key, and then a state for each measure. The row's count is the simplest
measure, which every table keeps by itself. If any measure keeps numbers, their entries lie between
the key and the states, and the states begin with the size of those.
"""

cimport cython
from libc.string cimport memset

from _fastwc.rows cimport OVERRUN


cdef class Measure:
    """A state has `state_bytes`, is not aligned, and may be copied to another process.

    If the plain twin `takes_distinct` values, a stage of its own finds those. `add` is then called
    once for each, with a `count` of 1 and no values. A measure that `keeps_numbers` is given all
    of a key's numbers by `finish`, and none by `add`.
    """

    cdef void start(self, uint8_t *state) noexcept nogil:
        memset(state, 0, self.state_bytes)

    cdef void add(self, uint8_t *state, Batch batch, const Value *values, size_t count) noexcept nogil:
        """Add the values that one record has."""

    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil:
        """Add another state of the same key. The order of the calls must not matter."""

    cdef int finish(self, const uint8_t *state, Numbers numbers, uint8_t *figures) except -1:
        """Write `figure_bytes`: each figure in the type that the plain twin gives its column."""
        raise NotImplementedError


@cython.final
cdef class States:
    """Where the states of some measures lie at the end of a row."""

    def __cinit__(self, measures):
        cdef Measure measure
        self._owners = [*measures]
        if len(self._owners) > MOST_MEASURES:
            raise ValueError(f"a row can have at most {MOST_MEASURES} measures")
        for measure in self._owners:
            self.keeps_numbers |= measure.keeps_numbers
        self.size = sizeof(uint32_t) * self.keeps_numbers
        for measure in self._owners:
            self.measures[self.count], self.offsets[self.count] = <void *>measure, self.size
            self.count, self.size = self.count + 1, self.size + measure.state_bytes
            self.figure_bytes += measure.figure_bytes
        cdef bytearray started = bytearray(self.size + OVERRUN)
        for n, measure in enumerate(self._owners):
            measure.start(<uint8_t *>started + self.offsets[n])
        self._started = bytes(started)
        self.started = self._started
