"""An Arrow string array as lines of text, with no Python object for each value."""

from libc.stdint cimport int32_t, int64_t

from fastwc._native.buffers cimport Buffer, View, append


def join_lines(validity, offsets, data, bint wide, size_t row, size_t end, size_t enough):
    """Join values from `row` on, without nulls, until `end` or until there are `enough` bytes.

    The first three arguments are the array's buffers; `wide` says that its offsets have 64 bits.
    Returns the text, and the row to go on from.
    """
    cdef View valid = View(validity or b""), bounds = View(offsets), text = View(data)
    cdef const int64_t *wide_bounds = <const int64_t *>bounds.data
    cdef const int32_t *narrow_bounds = <const int32_t *>bounds.data
    cdef Buffer lines = Buffer()
    cdef size_t start, stop
    while row < end and lines.size < enough:
        if not valid.size or valid.data[row // 8] >> row % 8 & 1:
            if wide:
                start, stop = wide_bounds[row], wide_bounds[row + 1]
            else:
                start, stop = narrow_bounds[row], narrow_bounds[row + 1]
            append(lines, text.data + start, stop - start)
            append(lines, <const char *>b"\n", 1)
        row += 1
    return bytes(lines), row
