# Packed rows are how counts lie in buckets and shuffle files: one after another, each a header and
# then the token's bytes. The header is two bytes, the size and the count; or, if either does not
# fit, the byte WIDE, a 32-bit size and a 64-bit count.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, View, append, room, unlikely
from _fastwc.rows cimport OVERRUN, Row, copy_token

cdef enum:
    WIDE = 255
    WIDE_HEADER = 13
    PACKING_ROOM = WIDE_HEADER + 64  # what packing needs besides the token: a header and OVERRUN


cdef inline bint is_wide(size_t size, int64_t count) noexcept nogil:
    return size >= WIDE or <uint64_t>count > 255


cdef inline size_t packed_size(Row row) noexcept nogil:
    return row.size + (WIDE_HEADER if is_wide(row.size, row.count) else 2)


cdef inline uint8_t *pack_header(uint8_t *out, size_t size, int64_t count) noexcept nogil:
    cdef uint32_t wide_size = size
    if unlikely(is_wide(size, count)):
        out[0] = WIDE
        memcpy(out + 1, &wide_size, 4)
        memcpy(out + 5, &count, 8)
        return out + WIDE_HEADER
    out[0], out[1] = size, count
    return out + 2


cdef inline uint8_t *pack_row(uint8_t *out, Row row, const uint8_t *readable) noexcept nogil:
    return copy_token(pack_header(out, row.size, row.count), row, readable)


cdef inline Row unpack_row(const uint8_t *at) noexcept nogil:
    """The next row starts at the end of this one's token."""
    cdef Row row
    cdef uint32_t wide_size
    cdef int64_t wide_count
    row.size, row.count, row.token = at[0], at[1], at + 2
    if unlikely(row.size == WIDE):
        memcpy(&wide_size, at + 1, 4)
        memcpy(&wide_count, at + 5, 8)
        row.size, row.count, row.token = wide_size, wide_count, at + WIDE_HEADER
    return row


cdef inline int append_padded(Buffer buffer, packed) except -1:
    """Copy packed rows to where OVERRUN bytes can be loaded from the start of every token."""
    cdef View view = View(packed)
    room(buffer, view.size + OVERRUN)
    return append(buffer, view.data, view.size)
