from libc.stdint cimport uint8_t

from _fastwc.count.table cimport Table


cdef class DropRule:
    cdef Table _stop_words
    cdef size_t _min_length

    cdef int drops(self, const uint8_t *token, size_t size) except -1 nogil
