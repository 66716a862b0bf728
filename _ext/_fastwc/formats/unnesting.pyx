"""The rows that a JSON record becomes when lists in it are unnested, as `binding` describes.

`JsonGrammar.rows` is the specification. Rows are kept on a stack, with the innermost list's on top.
"""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memmove, memset

from _fastwc.buffers cimport append, room
from _fastwc.records.batch cimport ABSENT, TEXT, add_record, text_from, values_of

cdef enum:
    DEEPEST = 65  # one more than the parser's


@cython.final
cdef class Unnester:
    def __cinit__(self, origin_column):
        self._values, self._origins = Buffer(), Buffer()
        self._elements, self._order = Buffer(), Buffer()
        self._origin_column = -1 if origin_column is None else origin_column

    cdef int clear(self, size_t width) except -1 nogil:
        self._values.size = self._origins.size = 0
        self._width = width
        room(self._elements, DEEPEST * width * sizeof(Value))
        return 0

    cdef Rows no_rows(self) noexcept nogil:
        """Start the rows of a list, on top of the stack."""
        return Rows(self._origins.size // sizeof(size_t), 0, 0)

    cdef Value *new_element(self, size_t depth) noexcept nogil:
        """Return absent values for an element of the list at some depth."""
        cdef size_t size = self._width * sizeof(Value)
        return <Value *>memset(self._elements.data + depth * size, 0, size)

    cdef int add_element(
        self, Rows *rows, const Value *own, Rows inner, bint is_record
    ) except -1 nogil:
        """Add an element to a list's rows. It has its `own` values, and the rows of its lists."""
        cdef size_t origin = rows.origins if is_record else 0, row
        if not inner.count:
            append(self._values, own, self._width * sizeof(Value))
            append(self._origins, &origin, sizeof(origin))
            inner = Rows(0, 1, 1)
        else:
            for row in range(inner.first, inner.first + inner.count):
                _fill_in(_row(self, row), own, self._width)
                (<size_t *>self._origins.data)[row] += origin
        rows.count, rows.origins = rows.count + inner.count, origin + inner.origins
        return 0

    cdef int multiply(self, Rows *earlier, Rows later) except -1 nogil:
        """Replace the two topmost sets of rows by a row for each pair. Either may be empty."""
        cdef size_t top = later.first + later.count, count = earlier.count * later.count, a, b
        cdef size_t size = self._width * sizeof(Value), row = top
        if not count:
            earlier[0] = later if later.count else earlier[0]
            return 0
        room(self._values, count * size)
        cdef size_t *origins = <size_t *>room(self._origins, count * sizeof(size_t)) - top
        for a in range(earlier.first, later.first):
            for b in range(later.first, top):
                memcpy(_row(self, row), _row(self, a), size)
                _fill_in(_row(self, row), _row(self, b), self._width)
                origins[row] = origins[a] * later.origins + origins[b]
                row += 1
        memmove(_row(self, earlier.first), _row(self, top), count * size)
        memmove(origins + earlier.first, origins + top, count * sizeof(size_t))
        earlier.count, earlier.origins = count, earlier.origins * later.origins
        self._values.size = (earlier.first + count) * size
        self._origins.size = (earlier.first + count) * sizeof(size_t)
        return 0

    cdef int replace_last(self, Batch batch, Rows rows, size_t position) except -1 nogil:
        """Put the rows in the place of a batch's last record, whose other values they take."""
        cdef const size_t *origins = <const size_t *>self._origins.data
        cdef uint64_t *order = <uint64_t *>room(self._order, rows.count * sizeof(uint64_t))
        cdef size_t size = self._width * sizeof(Value), i
        cdef Value *own = <Value *>self._elements.data
        cdef Value *row
        memcpy(own, values_of(batch, batch.count - 1), size)
        for i in range(rows.count):
            order[i] = <uint64_t>origins[rows.first + i] << 32 | rows.first + i
        if 1 < rows.origins < rows.count:  # The rows of one origin must follow each other.
            qsort(order, rows.count, sizeof(uint64_t), _compare)
        batch.truncate(batch.count - 1)
        for i in range(rows.count):
            row = add_record(batch, position)
            memcpy(row, _row(self, order[i] & 0xFFFFFFFFU), size)
            if self._origin_column >= 0 and (not i or order[i] >> 32 != order[i - 1] >> 32):
                self._records += 1
                _spell(batch, self._records, own + self._origin_column)
            _fill_in(row, own, self._width)
        return 0


cdef inline Value *_row(Unnester unnester, size_t row) noexcept nogil:
    return <Value *>unnester._values.data + row * unnester._width


cdef inline void _fill_in(Value *row, const Value *others, size_t width) noexcept nogil:
    cdef size_t column
    for column in range(width):
        if row[column].kind == ABSENT:
            row[column] = others[column]


cdef int _spell(Batch batch, size_t number, Value *value) except -1 nogil:
    """Make a text that differs from those of the neighbouring numbers."""
    cdef uint8_t letters[8]
    cdef size_t i
    for i in range(8):
        letters[i] = 65 + (number >> 4 * i & 15)
    append(batch.text, letters, 8)
    value[0] = text_from(batch, batch.text.size - 8, TEXT)
    return 0


cdef int _compare(const void *a, const void *b) noexcept nogil:
    return 1 if (<const uint64_t *>a)[0] > (<const uint64_t *>b)[0] else -1
