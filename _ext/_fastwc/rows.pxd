from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from _fastwc.buffers cimport Buffer, append_number, room


cdef extern from * nogil:
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t)


cdef enum:
    OVERRUN = 64  # how far `copy_token` may write past a token's start, however short the token


cdef struct Row:
    int64_t count
    const uint8_t *token
    size_t size


cdef struct Columns:
    size_t length
    const int64_t *counts
    const int64_t *offsets
    const uint8_t *data
    const uint8_t *readable  # the end of the buffer that `data` lies in


cdef class RowsView:
    cdef Columns columns
    cdef tuple _views


cdef class RowWriter:
    cdef Buffer counts, offsets, data

    cdef int reserve(self, size_t rows, size_t size) except -1 nogil
    cdef Columns columns(self) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef object finish(self)


cdef inline Row row_at(const Columns *columns, size_t index) noexcept nogil:
    cdef Row row
    row.count = columns.counts[index]
    row.token = columns.data + columns.offsets[index]
    row.size = columns.offsets[index + 1] - columns.offsets[index]
    return row


cdef inline bint ranks_before(Row a, Row b) noexcept nogil:
    """The one order of all results: count descending, then the token's bytes ascending."""
    if a.count != b.count:
        return a.count > b.count
    cdef uint64_t a_head, b_head
    if min(a.size, b.size) >= 8:
        memcpy(&a_head, a.token, 8)
        memcpy(&b_head, b.token, 8)
        if a_head != b_head:
            return swap_bytes(a_head) < swap_bytes(b_head)
    cdef int order = memcmp(a.token, b.token, min(a.size, b.size))
    return order < 0 if order else a.size < b.size


cdef inline uint8_t *copy_token(uint8_t *out, Row row, const uint8_t *readable) noexcept nogil:
    """Copy a token whose buffer ends at `readable`, and return the end of the copy.

    A copy of constant size needs no call, and no branch on a size that is hard to predict.
    """
    if row.size <= OVERRUN and row.token + OVERRUN <= readable:
        memcpy(out, row.token, OVERRUN)
    else:
        memcpy(out, row.token, row.size)
    return out + row.size


cdef inline int write_row(RowWriter writer, Row row, const uint8_t *readable) except -1 nogil:
    copy_token(room(writer.data, row.size + OVERRUN), row, readable)
    writer.data.size += row.size
    append_number(writer.offsets, writer.data.size)
    return append_number(writer.counts, row.count)


cdef bint is_utf8(const uint8_t *text, size_t size) noexcept nogil
cdef size_t count_characters(const uint8_t *text, size_t size) noexcept nogil
