"""A zone's offsets, as a table of transitions. `fastwc.inputs.records.values.zones` is the specification.

The table grows by a period of about a year, the first time that a value falls into that period.
"""

cimport cython
from libc.stdint cimport uint32_t

from _fastwc.buffers cimport append

cdef enum:
    PERIOD_BITS = 25
    PERIODS = 9500

cdef int64_t FIRST = -62_200_000_000  # a little before the year 1


cdef struct Piece:
    int64_t end, offset


@cython.final
cdef class Offsets:
    """`zone` is an offset in seconds, or the function of (start, end) that gives transitions."""

    def __cinit__(self, zone):
        self.is_fixed = isinstance(zone, int)
        if self.is_fixed:
            self.offset = zone
        else:
            self._transitions, self._firsts, self._pieces = zone, Buffer(), Buffer()

    cdef int look_up(self, int64_t local) except -1 nogil:
        local = min(max(local, FIRST), FIRST + (<int64_t>PERIODS << PERIOD_BITS) - 1)
        cdef size_t period = (local - FIRST) >> PERIOD_BITS
        if not self._firsts.size:
            self._firsts.reset_to_zeros(PERIODS * sizeof(uint32_t))
        cdef const uint32_t *first = <uint32_t *>self._firsts.data + period
        if not first[0]:
            self._add_period(period)
        cdef const Piece *piece = <Piece *>self._pieces.data + first[0] - 1
        self.start = FIRST + <int64_t>(period << PERIOD_BITS)
        while piece.end <= local:
            self.start, piece = piece.end, piece + 1
        self.end, self.offset = piece.end, piece.offset
        return 0

    cdef int _add_period(self, size_t period) except -1 with gil:
        cdef int64_t start = FIRST + <int64_t>(period << PERIOD_BITS)
        cdef size_t first = self._pieces.size // sizeof(Piece)
        cdef Piece piece
        for piece.end, piece.offset in self._transitions(start, start + (1 << PERIOD_BITS)):
            append(self._pieces, &piece, sizeof(Piece))
        (<uint32_t *>self._firsts.data)[period] = first + 1
        return 0
