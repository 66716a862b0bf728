from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer


cdef size_t escape_size(const uint8_t *escape) noexcept nogil
cdef Py_ssize_t append_escape(Buffer out, const uint8_t *escape) except -1 nogil
cdef int append_unescaped(Buffer out, const uint8_t *text, size_t size) except -1 nogil
