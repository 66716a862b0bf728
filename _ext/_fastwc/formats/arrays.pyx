"""An Arrow string array as lines or as a batch's column, with no Python object for each value."""

from libc.stdint cimport UINT32_MAX, int32_t, int64_t

from _fastwc.records.batch cimport LIST, NUMBER, TEXT, Batch, Value, item_count, text_from, values_of
from _fastwc.buffers cimport Buffer, View, append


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


def fill_column(Batch batch not None, size_t column, array, bint wide, owners, bint are_numbers):
    """Give each record its value of a valid array, whose offsets have 64 bits if `wide`.

    If there are `owners`, the values are items of lists, and those are their records' numbers:
    ascending, and of 64 bits.
    """
    validity, offsets, data = array.buffers()
    cdef View valid = View(validity or b""), bounds = View(offsets or b""), text = View(data or b"")
    cdef View records = View(b"" if owners is None else owners)
    cdef const int64_t *wide_bounds = <const int64_t *>bounds.data
    cdef const int32_t *narrow_bounds = <const int32_t *>bounds.data
    cdef size_t first = array.offset, count = len(array), row, record, start, stop, written
    cdef bint listed = owners is not None
    cdef Value item
    cdef Value *value
    if column >= batch.width or listed and records.size != count * sizeof(int64_t):
        raise ValueError("the array does not fit the batch")
    for row in range(first, first + count):
        if valid.size and not valid.data[row // 8] >> row % 8 & 1:
            continue
        record = (<const int64_t *>records.data)[row - first] if listed else row - first
        if wide:
            start, stop = wide_bounds[row], wide_bounds[row + 1]
        else:
            start, stop = narrow_bounds[row], narrow_bounds[row + 1]
        written = batch.text.size
        if record >= batch.count or written + stop - start > UINT32_MAX:
            raise ValueError("the array does not fit the batch")
        append(batch.text, text.data + start, stop - start)
        item = text_from(batch, written, NUMBER if are_numbers else TEXT)
        value = values_of(batch, record) + column
        if not listed:
            value[0] = item
            continue
        if value.kind != LIST:
            value.kind, value.start = LIST, item_count(batch)
        append(batch.items, &item, sizeof(Value))
        value.end = item_count(batch)
