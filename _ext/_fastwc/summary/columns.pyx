"""The rows of a summary as columns, and columns as lines of text.

`fastwc.counting.measures.layout` describes the rows, and `fastwc.counting.line_formats.TableFormat`
is the plain twin of the lines.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, View, append, append_number
from _fastwc.records.decimals cimport PLACES, Decimal
from _fastwc.rows cimport Row, RowsView, RowWriter, is_utf8, row_at
from _fastwc.summary.cells cimport NULL_CELL, is_null, read_cell

cdef uint64_t ONE = 10 ** <object>PLACES


def split(rows, layout):
    """Return `Rows` for each column of text, whose count is 0 for null, and each figure's bytes."""
    cdef RowsView view = RowsView(rows)
    cdef size_t groups = layout.groups, rank_bytes = layout.rank_bytes, number, size, i
    cdef list sizes = [column.size for column in layout.columns]
    cdef list writers = [RowWriter() for _ in sizes]
    cdef const uint8_t *at
    cdef RowWriter writer
    for i in range(view.columns.length):
        at = row_at(&view.columns, i).token
        for number, writer in enumerate(writers):
            at += rank_bytes if number == groups else 0
            if size := sizes[number]:
                append(writer.data, at, size)
                at += size
            else:
                append_number(writer.counts, at[0] != NULL_CELL)
                at = read_cell(at, writer.data)
                append_number(writer.offsets, writer.data.size)
    return [
        memoryview(writer.data) if size else writer.finish() for writer, size in zip(writers, sizes)
    ]


@cython.final
cdef class TableWriter:
    cdef list _joints, _types
    cdef bytes _null, _quote
    cdef object _escape
    cdef uint8_t _is_special[256]
    cdef uint8_t _is_special_first[256]

    def __cinit__(self, format, layout):
        self._joints, self._types = [*format.joints], [column.type for column in layout.columns]
        self._null, self._quote, self._escape = format.null, format.quote, format.escape
        for byte in format.special:
            self._is_special[byte] = True
        for byte in format.special_first:
            self._is_special_first[byte] = True

    def lines(self, columns):
        """`columns` are as `split` returns them."""
        cdef list views = [
            RowsView(column) if kind == "text" else View(column)
            for column, kind in zip(columns, self._types, strict=True)
        ]
        cdef bytes kinds = bytes(ord(kind[0]) for kind in self._types)
        cdef size_t length = _length(views[0], kinds[0]), number, i
        cdef Buffer out = Buffer()
        cdef int64_t count
        cdef double score
        for i in range(length):
            for number, view in enumerate(views):
                _append_bytes(out, self._joints[number])
                if kinds[number] == c"t":
                    self._append_text(out, row_at(&(<RowsView>view).columns, i))
                elif kinds[number] == c"d":
                    self._append_decimal(out, (<View>view).data + i * sizeof(Decimal))
                elif kinds[number] == c"f":
                    memcpy(&score, (<View>view).data + i * sizeof(score), sizeof(score))
                    _append_bytes(out, repr(score).encode())
                else:
                    memcpy(&count, (<View>view).data + i * sizeof(count), sizeof(count))
                    _append_digits(out, count, 1)
            _append_bytes(out, self._joints[-1])
        return memoryview(out)

    cdef inline int _append_text(self, Buffer out, Row text) except -1:
        cdef bint is_special = not text.size or self._is_special_first[text.token[0]]
        cdef size_t i
        if not text.count:
            return _append_bytes(out, self._null)
        for i in range(text.size):
            is_special |= self._is_special[text.token[i]]
        _append_bytes(out, self._quote)
        if is_special or not is_utf8(text.token, text.size):
            _append_bytes(out, self._escape(text.token[: text.size]))
        else:
            append(out, text.token, text.size)
        return _append_bytes(out, self._quote)

    cdef int _append_decimal(self, Buffer out, const uint8_t *at) except -1:
        cdef Decimal number
        if is_null(at):
            return _append_bytes(out, self._null)
        memcpy(&number, at, sizeof(Decimal))
        if number < 0:
            _append_bytes(out, b"-")
            number = -number
        cdef Decimal whole = number // ONE
        cdef uint64_t fraction = <uint64_t>(number - whole * ONE)
        if whole < ONE:
            _append_digits(out, <uint64_t>whole, 1)
        else:  # It may not fit in a word.
            _append_digits(out, <uint64_t>(whole // ONE), 1)
            _append_digits(out, <uint64_t>(whole % ONE), PLACES)
        if fraction:
            _append_bytes(out, b".")
            _append_digits(out, fraction, PLACES)
            while out.data[out.size - 1] == b"0":
                out.size -= 1
        return 0


cdef size_t _length(view, uint8_t kind) noexcept:
    if kind == c"t":
        return (<RowsView>view).columns.length
    return (<View>view).size // (sizeof(Decimal) if kind == c"d" else sizeof(int64_t))


cdef inline int _append_bytes(Buffer out, bytes text) except -1:
    return append(out, <const char *>text, len(text)) if len(text) else 0


cdef int _append_digits(Buffer out, uint64_t number, size_t least) except -1 nogil:
    cdef uint8_t digits[20]
    cdef size_t count = 0
    while number or count < least:
        count += 1
        digits[20 - count] = c"0" + number % 10
        number //= 10
    return append(out, digits + 20 - count, count)
