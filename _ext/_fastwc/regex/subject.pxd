from libc.stdint cimport uint8_t, uint32_t

from _fastwc.buffers cimport View
from _fastwc.cut.scan cimport Text


cdef enum:
    STRETCH = 64  # characters; so few that their extra bytes, three each at most, fit a byte


cdef class Subject:
    cdef View _view
    cdef object _scratch  # owns the copy and the two arrays
    cdef Text original
    cdef Text searched  # the original, or its copy with one byte for each character

    # For a copy: where each stretch of characters starts in the original, and for each character,
    # how many bytes more than one the earlier characters of its stretch take.
    cdef const uint32_t *stretch_starts
    cdef const uint8_t *extra_bytes


cdef inline size_t original_offset(Subject subject, size_t at) noexcept nogil:
    """Turn an offset in the searched text, up to its size, into one in the original."""
    if subject.extra_bytes == NULL:
        return at
    return subject.stretch_starts[at // STRETCH] + at % STRETCH + subject.extra_bytes[at]
