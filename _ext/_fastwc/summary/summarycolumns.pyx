"""The rows of a summary as columns, and as TSV. `fastwc.results.write.summary_text` is the plain twin."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, append, append_number
from _fastwc.summary.cells cimport NULL_CELL, append_byte, read_cell
from _fastwc.records.decimals cimport PLACES, Decimal
from _fastwc.summary.figures cimport WORD
from _fastwc.rows cimport RowsView, RowWriter, row_at

cdef uint64_t ONE = 10 ** <object>PLACES


def split(rows, breakdown):
    """Return `Rows` for each column of text, whose count is 0 for null, and each figure's bytes."""
    cdef RowsView view = RowsView(rows)
    cdef size_t groups = breakdown.groups, rank_bytes = breakdown.rank_bytes, column, size, i
    cdef list texts = [RowWriter() for _ in range(groups + breakdown.tokens)]
    cdef list figures = [(Buffer(), size) for size in breakdown.figure_sizes]
    cdef const uint8_t *at
    cdef RowWriter text
    cdef Buffer figure
    for i in range(view.columns.length):
        at = row_at(&view.columns, i).token
        for column, text in enumerate(texts):
            at += rank_bytes if column == groups else 0
            append_number(text.counts, at[0] != NULL_CELL)
            at = read_cell(at, text.data)
            append_number(text.offsets, text.data.size)
        for figure, size in figures:
            append(figure, at, size)
            at += size
    return [text.finish() for text in texts], [memoryview(figure) for figure, _ in figures]


def tsv(rows, breakdown):
    cdef RowsView view = RowsView(rows)
    cdef size_t groups = breakdown.groups, texts = groups + breakdown.tokens, column, i
    cdef size_t rank_bytes = breakdown.rank_bytes
    cdef bint has_sum = bool(breakdown.sum), has_distinct = bool(breakdown.distinct)
    cdef Buffer out = Buffer(), text = Buffer()
    cdef const uint8_t *at
    with nogil:
        for i in range(view.columns.length):
            at = row_at(&view.columns, i).token
            for column in range(texts):
                text.size = 0
                at = read_cell(at + rank_bytes if column == groups else at, text)
                _append_escaped(out, text)
                append_byte(out, b"\t")
            at = _append_count(out, at)
            if has_sum:
                append_byte(out, b"\t")
                at = _append_sum(out, at)
            if has_distinct:
                append_byte(out, b"\t")
                _append_count(out, at)
            append_byte(out, b"\n")
    return memoryview(out)


cdef inline int _append_escaped(Buffer out, Buffer text) except -1 nogil:
    cdef uint8_t byte
    cdef size_t i
    for i in range(text.size):
        byte = text.data[i]
        if byte in b"\t\n\r\\":
            append_byte(out, b"\\")
            if byte == b"\t":
                byte = b"t"
            elif byte == b"\n":
                byte = b"n"
            elif byte == b"\r":
                byte = b"r"
        append_byte(out, byte)
    return 0


cdef inline const uint8_t *_append_count(Buffer out, const uint8_t *at) except NULL nogil:
    cdef int64_t count
    memcpy(&count, at, WORD)
    _append_digits(out, count, 1)
    return at + WORD


cdef const uint8_t *_append_sum(Buffer out, const uint8_t *at) except NULL nogil:
    cdef Decimal sum
    memcpy(&sum, at, sizeof(Decimal))
    if sum < 0:
        append_byte(out, b"-")
        sum = -sum
    cdef Decimal whole = sum // ONE
    cdef uint64_t fraction = <uint64_t>(sum - whole * ONE)
    if whole < ONE:
        _append_digits(out, <uint64_t>whole, 1)
    else:  # It may not fit in a word.
        _append_digits(out, <uint64_t>(whole // ONE), 1)
        _append_digits(out, <uint64_t>(whole % ONE), PLACES)
    if fraction:
        append_byte(out, b".")
        _append_digits(out, fraction, PLACES)
        while out.data[out.size - 1] == b"0":
            out.size -= 1
    return at + sizeof(Decimal)


cdef int _append_digits(Buffer out, uint64_t number, size_t least) except -1 nogil:
    cdef uint8_t digits[20]
    cdef size_t count = 0
    while number or count < least:
        count += 1
        digits[20 - count] = c"0" + number % 10
        number //= 10
    return append(out, digits + 20 - count, count)
