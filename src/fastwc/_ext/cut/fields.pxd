from libc.stdint cimport int64_t, uint8_t

from fastwc._ext.buffers cimport Buffer, View
from fastwc._ext.cut.marks cimport Marks
from fastwc._ext.cut.scan cimport Text


cdef struct Range:
    int64_t first, last  # from 1, or back from -1


cdef class Ranges:
    cdef Buffer _buffer
    cdef const Range *items
    cdef size_t count
    cdef size_t needed  # how many fields of a line have to be found


cdef class FieldSplitter:
    cdef Marks _separators, _quotes
    cdef const uint8_t *_separator_marks
    cdef const uint8_t *_quote_marks
    cdef Text _text
    cdef View _joint
    cdef Buffer _fields
    cdef size_t _count
    cdef bint _by_blanks, _quoted

    cdef int begin(self, Text text) except -1 nogil
    cdef int split(self, size_t at, size_t needed) except -1 nogil
    cdef int write(self, Ranges ranges, Buffer out) except -1 nogil
    cdef int write_tail(self, size_t at, size_t end, size_t first, Buffer out) except -1 nogil


cdef inline bint resolve(Range *wanted, int64_t count) noexcept nogil:
    """Turn a range into indexes from 0, and return whether `count` fields have them all."""
    wanted.first += -1 if wanted.first > 0 else count
    wanted.last += -1 if wanted.last > 0 else count
    return 0 <= wanted.first <= wanted.last < count
