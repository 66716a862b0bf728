from libc.stdint cimport uint8_t, uint32_t

from _fastwc.buffers cimport Buffer, append
from _fastwc.cut.filters cimport DropRule
from _fastwc.rows cimport Row

# Refined tokens are written one after another, each as a 32-bit size and then its bytes.
# Two sizes are marks, with no bytes after them: a token that was dropped, and the end of a span.
cdef extern from *:
    const uint32_t DROPPED "0xFFFFFFFEu"
    const uint32_t END "0xFFFFFFFFu"


cdef class Refiner:
    cdef object _mask, _refine_span, _segment, _fold, _ends_clause
    cdef DropRule _drop_rule
    cdef Buffer _newer_letters  # the first and the last code point of each range, in order
    cdef bint _replaces, _lower, _words

    cdef int refine(self, const Row *spans, size_t count, Buffer out) except -1
    cdef bint _is_plain(self, Row span) noexcept
    cdef bint _is_ascii_graphemes(self, Row span) noexcept
    cdef int _add_each_byte(self, Row span, Buffer out) except -1
    cdef bint _has_letter_or_number(self, const uint8_t *text, size_t size) noexcept
    cdef bytes _transformed(self, bytes lines)
    cdef int _add_folded(self, const uint8_t *token, size_t size, bint was_empty, Buffer out) except -1
    cdef int _add_token(self, const uint8_t *token, size_t size, Buffer out) except -1 nogil
    cdef int _call_python(self, Row span, Buffer out) except -1


cdef inline int append_size(Buffer out, uint32_t size) except -1 nogil:
    return append(out, &size, 4)
