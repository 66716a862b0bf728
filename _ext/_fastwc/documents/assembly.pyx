"""Row blocks to the three arrays of a sparse matrix. See entries.pxd.

Each function takes the row blocks in order, as pairs: a number of 32 bits for each of its tokens,
which is -1 for those that are not wanted; and its documents.
"""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from _fastwc.buffers cimport Buffer, View, room
from _fastwc.documents.entries cimport Entry
from _fastwc.rows cimport Columns, Row, RowsView, row_at

cdef enum:
    FEW = 48  # Up to so many entries are quicker to sort by insertion.


def frequencies(row_blocks, size_t tokens):
    """Return how many documents have each of the tokens, as numbers of 64 bits."""
    cdef Buffer found = Buffer(), stamps = Buffer()
    found.reset_to_zeros(8 * (tokens + 1))
    stamps.reset_to_zeros(8 * (tokens + 1))
    # The tokens that are not wanted share the place before the first.
    cdef int64_t *counts = <int64_t *>found.data + 1
    cdef int64_t *latest = <int64_t *>stamps.data + 1
    cdef int64_t document = 1, number
    cdef size_t i, j
    cdef View numbers
    cdef RowsView documents
    cdef Row row
    for its_numbers, its_documents in row_blocks:
        numbers, documents = View(its_numbers), RowsView(its_documents)
        with nogil:
            for i in range(documents.columns.length):
                row = row_at(&documents.columns, i)
                for j in range(row.size // sizeof(Entry)):
                    number = (<const int32_t *>numbers.data)[(<const Entry *>row.token)[j].token]
                    counts[number] += latest[number] != document
                    latest[number] = document
                document += row.count
    return memoryview(found).cast("q")[1:]


def fill(row_blocks, size_t width, data, indices, starts):
    """Fill the arrays of a CSR matrix, which have the right sizes. The numbers are its columns.

    `indices` has 32 bits for each item, and the others have 64.
    """
    cdef View data_view = View(data), indices_view = View(indices), starts_view = View(starts)
    cdef int64_t *values = <int64_t *>data_view.data
    cdef int32_t *columns = <int32_t *>indices_view.data
    cdef int64_t *start = <int64_t *>starts_view.data
    cdef Buffer held = Buffer(), spare = Buffer()  # this document's entries, column first
    cdef size_t length = 0, i
    cdef View numbers
    cdef RowsView documents
    cdef Row row
    start[0] = 0
    for its_numbers, its_documents in row_blocks:
        numbers, documents = View(its_numbers), RowsView(its_documents)
        with nogil:
            for i in range(documents.columns.length):
                row = row_at(&documents.columns, i)
                _hold(row, <const int32_t *>numbers.data, held)
                if row.count:
                    _sort(held, spare, width)
                    length += _write(held, values + length, columns + length)
                    start += 1
                    start[0], held.size = length, 0


def texts(rows):
    """Return the tokens of some rows, as a list of `str`."""
    cdef RowsView view = RowsView(rows)
    cdef const Columns *columns = &view.columns
    cdef size_t i
    return [
        PyUnicode_DecodeUTF8(
            <const char *>row_at(columns, i).token, row_at(columns, i).size, "surrogateescape"
        )
        for i in range(columns.length)
    ]


cdef inline int _hold(Row row, const int32_t *numbers, Buffer held) except -1 nogil:
    cdef const Entry *entries = <const Entry *>row.token
    cdef uint64_t *out = <uint64_t *>room(held, row.size)
    cdef size_t kept = 0, i
    cdef int32_t column
    for i in range(row.size // sizeof(Entry)):
        column = numbers[entries[i].token]
        out[kept] = <uint64_t><uint32_t>column << 32 | entries[i].count
        kept += column >= 0
    held.size += 8 * kept
    return 0


cdef inline size_t _write(Buffer held, int64_t *values, int32_t *columns) noexcept nogil:
    """A document that spans row blocks can have several entries for a column. They are added up."""
    cdef const uint64_t *keys = <const uint64_t *>held.data
    cdef size_t length = 0, i
    for i in range(held.size // 8):
        if length and columns[length - 1] == keys[i] >> 32:
            values[length - 1] += <uint32_t>keys[i]
        else:
            columns[length], values[length] = keys[i] >> 32, <uint32_t>keys[i]
            length += 1
    return length


cdef inline int _sort(Buffer held, Buffer spare, size_t width) except -1 nogil:
    cdef uint64_t *keys = <uint64_t *>held.data
    cdef size_t count = held.size // 8, i, at
    cdef uint64_t key, other
    cdef int shift = 32
    if count > FEW:
        while width - 1 >> shift - 32:
            _sort_by_byte(held, spare, shift)
            shift += 8
        return 0
    for i in range(1, count):  # Going all the way down costs less than a branch that stops early.
        key = keys[i]
        for at in range(i, 0, -1):
            other = keys[at - 1]
            keys[at], key = max(key, other), min(key, other)
        keys[0] = key
    return 0


cdef int _sort_by_byte(Buffer held, Buffer spare, int shift) except -1 nogil:
    cdef const uint64_t *keys = <const uint64_t *>held.data
    cdef size_t places[257]
    cdef size_t i
    spare.size = 0
    cdef uint64_t *out = <uint64_t *>room(spare, held.size)
    memset(places, 0, sizeof(places))
    for i in range(held.size // 8):
        places[(keys[i] >> shift & 255) + 1] += 1
    for i in range(256):
        places[i + 1] += places[i]
    for i in range(held.size // 8):
        out[places[keys[i] >> shift & 255]] = keys[i]
        places[keys[i] >> shift & 255] += 1
    spare.size = held.size
    held.swap(spare)
    return 0
