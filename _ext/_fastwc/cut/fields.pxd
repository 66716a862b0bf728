cimport cython
from libc.stdint cimport int64_t, uint8_t

from _fastwc.buffers cimport Buffer, View
from _fastwc.cut.marks cimport Marks
from _fastwc.cut.scan cimport Text


cdef enum:
    WINDOW_FIELDS = 4096


cdef struct Field:
    size_t start, end
    size_t closing  # where the quoted part ends, or 0 if there is none


cdef struct Range:
    int64_t first, last  # from 1, or back from -1


cdef class FieldList:
    cdef Buffer _buffer
    cdef const Range *items
    cdef size_t count
    cdef size_t needed  # how many fields of a line have to be found


@cython.final
cdef class FieldSplitter:
    cdef Marks _separators, _quotes
    cdef const uint8_t *_separator_marks
    cdef const uint8_t *_quote_marks
    cdef Text _text
    cdef View _joint
    cdef size_t _line, _needed, _count
    cdef Field _window[WINDOW_FIELDS]
    cdef size_t _first, _held  # which of the line's fields the window has
    cdef size_t _rest  # where the fields after those start, or 0 if no more are needed
    cdef size_t _no_tab_before  # for `write_tail`
    cdef bint _by_blanks, _quoted

    cdef int begin(self, Text text) except -1 nogil
    cdef void split(self, size_t at, size_t needed) noexcept nogil
    cdef int write(self, FieldList ranges, Buffer out) except -1 nogil
    cdef int write_tail(self, size_t at, size_t end, size_t first, Buffer out) except -1 nogil
    cdef void _fill_window(self, size_t at, size_t first) noexcept nogil
    cdef void _move_window(self, size_t index) noexcept nogil


cdef inline bint resolve(Range *wanted, int64_t count) noexcept nogil:
    """Turn a range into indexes from 0, and return whether `count` fields have them all."""
    wanted.first += -1 if wanted.first > 0 else count
    wanted.last += -1 if wanted.last > 0 else count
    return 0 <= wanted.first <= wanted.last < count
