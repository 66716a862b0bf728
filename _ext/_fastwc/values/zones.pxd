cimport cython
from libc.stdint cimport int64_t

from _fastwc.buffers cimport Buffer


@cython.final
cdef class Offsets:
    cdef object _transitions
    cdef bint is_fixed
    cdef int64_t start, end, offset  # a span of local time, which was used last, and its offset
    cdef Buffer _firsts  # for each period, 1 more than the place of its first piece; or 0
    cdef Buffer _pieces

    cdef int look_up(self, int64_t local) except -1 nogil
    cdef int _add_period(self, size_t period) except -1 with gil


cdef inline int64_t offset_at(Offsets zone, int64_t local) except? -1 nogil:
    if not zone.is_fixed and not zone.start <= local < zone.end:
        zone.look_up(local)
    return zone.offset
