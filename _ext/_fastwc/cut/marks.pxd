from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, room
from _fastwc.cut.scan cimport ByteSet, KernelFunctions, Text


cdef extern from *:
    int trailing_zeros "__builtin_ctzll"(uint64_t word) noexcept nogil


cdef enum:
    WINDOW = 56  # the marks that one load is sure to hold, wherever in a byte they start


# Goes through marks in order. Unlike with `next_mark`, no step waits for the one before it.
cdef struct Cursor:
    const uint8_t *marks
    size_t base
    uint64_t bits  # the marks of the window at `base` that are still to come


cdef class Marks:
    cdef const KernelFunctions *_kernel
    cdef ByteSet _set
    cdef Buffer _bits

    cdef const uint8_t *mark(self, Text text) except NULL nogil


cdef inline uint64_t window_at(const uint8_t *marks, size_t at) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, marks + at // 8, 8)
    return word >> at % 8 & (<uint64_t>1 << WINDOW) - 1


cdef inline Cursor cursor_at(const uint8_t *marks, size_t at) noexcept nogil:
    cdef Cursor cursor
    cursor.marks, cursor.base, cursor.bits = marks, at, window_at(marks, at)
    return cursor


cdef inline size_t pop_mark(Cursor *cursor) noexcept nogil:
    """Return the next marked offset. Those from the text's end on are all marked."""
    cdef uint64_t bits = cursor.bits
    while not bits:
        cursor.base += WINDOW
        bits = window_at(cursor.marks, cursor.base)
    cursor.bits = bits & bits - 1
    return cursor.base + <unsigned int>trailing_zeros(bits)


cdef inline size_t next_mark(const uint8_t *marks, size_t at) noexcept nogil:
    """Return the first marked offset from `at` on."""
    cdef Cursor cursor = cursor_at(marks, at)
    return pop_mark(&cursor)


cdef inline int append_part(Buffer out, Text text, size_t start, size_t end) except -1 nogil:
    """Append some of a text. A copy of constant size needs no call, so short parts take one."""
    cdef uint8_t *to = room(out, end - start + 32)
    if end - start <= 32 and start + 32 <= text.readable:
        memcpy(to, text.data + start, 32)
    else:
        memcpy(to, text.data + start, end - start)
    out.size += end - start
    return 0
