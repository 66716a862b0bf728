"""Rows as lines of text, for every text format."""

from libc.stdint cimport uint8_t, uint64_t

from fastwc._native.buffers cimport Buffer, View, append
from fastwc._native.rows cimport Row, Rows, is_utf8, row_at

cdef enum:
    ANYWHERE = 1
    AT_START = 2


def format_rows(
    rows, joints, bint count_first, escape=None, bytes special=b"", bytes special_first=b""
):
    """Write each row's token and count, with the three `joints` before, between and after them.

    If there is an `escape`, it gives the bytes to write for each token that is empty, is not
    UTF-8, holds a `special` byte or starts with a `special_first` one.
    """
    cdef Rows held = Rows(rows)
    cdef Buffer out = Buffer()
    cdef View before, between, after
    cdef bytes escaped
    cdef bint escapes = escape is not None
    cdef uint8_t kinds[256]
    cdef Row row
    cdef size_t i
    before, between, after = [View(joint) for joint in joints]
    for i in range(256):
        kinds[i] = ANYWHERE * (<uint8_t>i in special) | AT_START * (<uint8_t>i in special_first)
    with nogil:
        for i in range(held.columns.length):
            row = row_at(&held.columns, i)
            if escapes and not _is_plain(row, kinds):
                with gil:
                    escaped = escape(row.token[: row.size])
                    row.token, row.size = escaped, len(escaped)
            _append_joint(out, before)
            if count_first:
                _append_count(out, row.count)
                _append_joint(out, between)
            append(out, row.token, row.size)
            if not count_first:
                _append_joint(out, between)
                _append_count(out, row.count)
            _append_joint(out, after)
    return memoryview(out)


cdef inline bint _is_plain(Row row, const uint8_t *kinds) noexcept nogil:
    cdef uint8_t met = 0
    cdef size_t i
    if not row.size or kinds[row.token[0]]:
        return False
    for i in range(row.size):
        met |= kinds[row.token[i]]
    return not met & ANYWHERE and is_utf8(row.token, row.size)


cdef inline int _append_joint(Buffer out, View joint) except -1 nogil:
    if joint.size == 1:  # A constant size needs no call.
        return append(out, joint.data, 1)
    return append(out, joint.data, joint.size) if joint.size else 0


cdef inline int _append_count(Buffer out, uint64_t count) except -1 nogil:
    cdef uint8_t digits[20]
    cdef size_t start = 20
    while start == 20 or count:
        start -= 1
        digits[start] = 0x30 + count % 10
        count //= 10
    return append(out, digits + 19, 1) if start == 19 else append(out, digits + start, 20 - start)
