from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from _fastwc.buffers cimport Buffer
from _fastwc.rows cimport Row, RowWriter
from _fastwc.cut.sink cimport Sink, Span


cdef struct Slot:
    uint32_t tag  # the top of the hash
    uint32_t row  # from 1; 0 if the slot is free


cdef class Table(Sink):
    cdef readonly uint64_t seed
    cdef RowWriter rows
    cdef Buffer _slots, _spare, _input
    cdef size_t length, _mask
    cdef int _shift

    cdef int add(self, const Row *rows, size_t length, const uint8_t *readable) except -1 nogil
    cdef int add_padded(self, const uint8_t *at, const uint8_t *end) except -1 nogil
    cdef int find_rows(
        self, const uint8_t *text, const Span *spans, size_t count, uint32_t *numbers
    ) except -1 nogil
    cdef int64_t *count_of(self, const uint8_t *token, size_t size, bint create) except? NULL nogil
    cdef size_t size(self) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef int _reserve(self, size_t more) except -1 nogil
    cdef int _resize(self, int bits) except -1 nogil
