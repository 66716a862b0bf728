from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from fastwc._native.buffers cimport Buffer, View, append, append_number


cdef struct Row:
    int64_t count
    const uint8_t *token
    size_t size


cdef struct Columns:
    size_t length
    const int64_t *counts
    const int64_t *offsets
    const uint8_t *data


cdef class Rows:
    cdef Columns columns
    cdef tuple _views


cdef class RowWriter:
    cdef Buffer counts, offsets, data

    cdef tuple finish(self)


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
    cdef int order = memcmp(a.token, b.token, min(a.size, b.size))
    return order < 0 if order else a.size < b.size


cdef inline int write_row(RowWriter writer, Row row) except -1 nogil:
    append(writer.data, row.token, row.size)
    append_number(writer.offsets, writer.data.size)
    return append_number(writer.counts, row.count)


cdef tuple gather(const Columns *columns, const size_t *indices, size_t length, size_t stride)
cdef bint is_utf8(const uint8_t *text, size_t size) noexcept nogil
