from _fastwc.cut.scan cimport KernelFunctions, Text
from _fastwc.cut.sink cimport Span


cdef class Finder:
    cdef const KernelFunctions *kernel
    cdef size_t width  # the spans of one match: the whole of it, then each captured group

    cdef bint find(self, Text text, size_t start, Span *match) except -1 nogil
    cdef bint has_group(self, size_t place) noexcept nogil
    cdef Py_ssize_t find_batch(self, Text text, size_t *position, Span *matches) except -1 nogil
