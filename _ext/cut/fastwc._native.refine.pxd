from libc.stdint cimport uint8_t, uint32_t

from fastwc._native.buffers cimport Buffer
from fastwc._native.table cimport Table

# Refined tokens are written one after another, each as a 32-bit size and then its bytes.
# Two sizes are marks, with no bytes after them.
cdef extern from *:
    const uint32_t DROPPED "0xFFFFFFFEu"
    const uint32_t END "0xFFFFFFFFu"


cdef class Refiner:
    cdef object _in_python
    cdef Table _stop_words
    cdef size_t _min_length
    cdef bint _replaces, _lower, _words, _graphemes

    cdef int refine(self, const uint8_t *span, size_t size, Buffer out) except -1 nogil
    cdef int _call_python(self, const uint8_t *span, size_t size, Buffer out) except -1
    cdef int _finish(self, const uint8_t *token, size_t size, Buffer out) except -1 nogil
