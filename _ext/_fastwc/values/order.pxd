cimport cython
from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer
from _fastwc.values.form cimport Forms

cdef enum:
    KEY_BYTES = 21


@cython.final
cdef class Orderer:
    cdef Forms _forms
    cdef Buffer _kinds, _needs

    cdef int find_key(self, const uint8_t *text, size_t size, uint8_t *key) except -1 nogil
