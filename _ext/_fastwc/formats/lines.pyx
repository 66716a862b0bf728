"""Rows as lines of text, for every text format."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, View, room
from _fastwc.packed cimport unpack_row
from _fastwc.rows cimport OVERRUN, Row, RowsView, copy_token, is_utf8, row_at

cdef enum:
    ANYWHERE = 1
    AT_START = 2
    JOINT_BYTES = 16
    LINE_ROOM = 3 * JOINT_BYTES + 20 + OVERRUN  # besides the token


cdef struct Joint:
    uint8_t text[JOINT_BYTES]
    size_t size


cdef class Formatter:
    """Made from a `fastwc.counting.line_formats.LineFormat`, which is its specification."""

    cdef Joint _before, _between, _after
    cdef bint _count_first, _escapes
    cdef object _escape
    cdef bytes _escaped  # the last token that was escaped
    cdef uint8_t _kinds[256]

    def __cinit__(self, format):
        self._before, self._between = _joint(format.before), _joint(format.between)
        self._after, self._count_first = _joint(format.after), format.count_first
        self._escape, self._escapes = format.escape, format.escape is not None
        for byte in format.special:
            self._kinds[byte] |= ANYWHERE
        for byte in format.special_first:
            self._kinds[byte] |= AT_START

    def lines(self, rows):
        cdef RowsView view = RowsView(rows)
        cdef Buffer text = Buffer()
        cdef const uint8_t *readable
        cdef uint8_t *out
        cdef Row row
        cdef size_t i
        room(text, rows.nbytes)
        with nogil:
            for i in range(view.columns.length):
                row, readable = row_at(&view.columns, i), view.columns.readable
                if self._escapes and not self._is_plain(row):
                    self._escape_token(&row)
                    readable = NULL
                out = _write_joint(room(text, row.size + LINE_ROOM), &self._before)
                if self._count_first:
                    out = _write_joint(_write_count(out, row.count), &self._between)
                out = copy_token(out, row, readable)
                if not self._count_first:
                    out = _write_count(_write_joint(out, &self._between), row.count)
                text.size = _write_joint(out, &self._after) - text.data
        return memoryview(text)

    def size_of(self, packed):
        """Return how many bytes the lines of some packed rows take."""
        cdef View view = View(packed)
        cdef const uint8_t *at = view.data
        cdef size_t size = 0, joints = self._before.size + self._between.size + self._after.size
        cdef Row row
        with nogil:
            while at < view.data + view.size:
                row = unpack_row(at)
                at = row.token + row.size
                if self._escapes and not self._is_plain(row):
                    self._escape_token(&row)
                size += joints + row.size + _digits(row.count)
        return size

    cdef inline bint _is_plain(self, Row row) noexcept nogil:
        cdef uint8_t met = 0
        cdef size_t i
        if not row.size or self._kinds[row.token[0]]:
            return False
        for i in range(row.size):
            met |= self._kinds[row.token[i]]
        return not met & ANYWHERE and is_utf8(row.token, row.size)

    cdef int _escape_token(self, Row *row) except -1 with gil:
        self._escaped = self._escape(row.token[: row.size])
        row.token, row.size = self._escaped, len(self._escaped)
        return 0


cdef Joint _joint(bytes text) except *:
    cdef Joint joint
    if len(text) > JOINT_BYTES:
        raise ValueError(f"a joint can have at most {JOINT_BYTES} bytes")
    joint.size, text = len(text), text.ljust(JOINT_BYTES)
    memcpy(joint.text, <const char *>text, JOINT_BYTES)
    return joint


cdef inline uint8_t *_write_joint(uint8_t *out, const Joint *joint) noexcept nogil:
    memcpy(out, joint.text, JOINT_BYTES)
    return out + joint.size


cdef inline size_t _digits(uint64_t count) noexcept nogil:
    cdef size_t digits = 1
    while count >= 10:
        digits += 1
        count //= 10
    return digits


cdef inline uint8_t *_write_count(uint8_t *out, uint64_t count) noexcept nogil:
    cdef uint8_t *end = out + _digits(count)
    cdef uint8_t *at = end
    while at > out:
        at -= 1
        at[0] = 0x30 + count % 10
        count //= 10
    return end
