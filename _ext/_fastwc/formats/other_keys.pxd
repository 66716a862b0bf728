cimport cython
from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer


@cython.final
cdef class OtherKeys:
    cdef set _names
    cdef size_t _most
    cdef Buffer _noted, _before  # the keys of this record, and of the last one that had any

    cdef int note(self, const uint8_t *key, size_t size) except -1 nogil
    cdef int end_record(self, bint is_taken) except -1 nogil
