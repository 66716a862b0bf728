from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer


cdef size_t escape_size(const uint8_t *escape) noexcept nogil
cdef int append_unescaped(
    Buffer out, const uint8_t *text, size_t size, bint of_log=*
) except -1 nogil
