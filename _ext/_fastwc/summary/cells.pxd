# A cell is one value within a key. Cells compare as their values do, with null last.
# `fastwc.counting.measures.layout` has the same in plain Python, and describes the bytes.

from libc.stdint cimport INT64_MIN, int64_t, uint8_t
from libc.string cimport memchr, memcpy, strlen

from _fastwc.buffers cimport Buffer, append, room, unlikely
from _fastwc.values.order cimport KEY_BYTES

cdef enum:
    CELL_END = 0
    CELL_ESCAPE = 1
    KEYED_CELL = 0  # A key follows, and then the text as a cell. Only rows have these.
    TEXT_CELL = 1
    NULL_CELL = 2
    DISTINCT_CELL = 3  # plus the number of its measure; otherwise it is like a TEXT_CELL


cdef inline bint is_null(const uint8_t *decimal) noexcept nogil:
    """A figure that is null is the lowest integer of 128 bits, which has too many digits."""
    cdef int64_t high
    memcpy(&high, decimal + 8, 8)
    return high == INT64_MIN


cdef inline int append_cell(Buffer buffer, const uint8_t *text, size_t size) except -1 nogil:
    cdef uint8_t *out = room(buffer, 2 * size + 2)
    cdef size_t i
    out[0] = TEXT_CELL
    out += 1
    for i in range(size):
        if unlikely(text[i] <= CELL_ESCAPE):
            out[0], out[1] = CELL_ESCAPE, text[i] + 1
            out += 2
        else:
            out[0] = text[i]
            out += 1
    out[0] = CELL_END
    buffer.size = out + 1 - buffer.data
    return 0


cdef inline int append_byte(Buffer buffer, uint8_t byte) except -1 nogil:
    room(buffer, 1)[0] = byte
    buffer.size += 1
    return 0


cdef inline size_t size_of_cells(const uint8_t *key, size_t size, size_t count) noexcept nogil:
    """Return the bytes of a key's first `count` cells."""
    cdef size_t at = 0, _
    for _ in range(count):
        at += KEY_BYTES + 1 if key[at] == KEYED_CELL else 0
        if key[at] != NULL_CELL:
            at = <const uint8_t *>memchr(key + at, CELL_END, size - at) - key
        at += 1
    return at


cdef inline const uint8_t *read_cell(const uint8_t *cell, Buffer text) except NULL nogil:
    """Append a cell's value to `text`, and return the cell's end."""
    cdef bint is_escaped
    if cell[0] == NULL_CELL:
        return cell + 1
    cell += KEY_BYTES + 2 if cell[0] == KEYED_CELL else 1
    cdef size_t size = strlen(<const char *>cell)  # CELL_END is 0.
    if not memchr(cell, CELL_ESCAPE, size):
        append(text, cell, size)
        return cell + size + 1
    while cell[0] != CELL_END:
        is_escaped = cell[0] == CELL_ESCAPE
        append_byte(text, cell[is_escaped] - is_escaped)
        cell += 1 + is_escaped
    return cell + 1
