"""Records to the keys that a summary counts.

A key is a cell for the `--distinct` value, for each group and for each token but the last, and
then that token as it is. With `--sum`, figures follow.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcpy, memset

from _fastwc.records.batch cimport (
    AMOUNT, NUMBER, TEXT, Batch, Value, amount_of, elements, values_of,
)
from _fastwc.buffers cimport Buffer, append, append_number, room
from _fastwc.summary.cells cimport (
    CELL_END, CELL_ESCAPE, NULL_CELL, TEXT_CELL, append_byte, append_cell, size_of_cells,
)
from _fastwc.summary.figures cimport SUM_BYTES, Sum, add_number, sum_of
from _fastwc.rows cimport Row, RowsView, row_at
from _fastwc.cut.sink cimport BATCH, PADDING, Sink, SpanWriter

cdef enum:
    SHORT_VALUE = 48  # A copy of constant size needs no call, so shorter values take one.


@cython.final
cdef class KeyMaker:
    """Gives a counter a key for each combination of a record's values, since any may be a list."""

    cdef Sink _counter
    cdef SpanWriter _keys
    cdef Buffer _columns  # those of the groups, and then of the tokens
    cdef size_t _groups, _cells, _width
    cdef Py_ssize_t _distinct_column, _sum_column  # -1 if there is none
    cdef Buffer _file, _start  # a cell or nothing; the cells of the key so far
    cdef Sum _sum
    cdef bint _is_repeat  # whether the record is counted already, beside another distinct value
    cdef Batch _batch

    def __cinit__(self, Sink counter not None, columns):
        """`columns` is a `fastwc.counting.measures.breakdown.BatchColumns`."""
        self._counter, self._keys = counter, SpanWriter()
        self._columns, self._file, self._start = Buffer(), Buffer(), Buffer()
        for column in (*columns.by, *columns.tokens):
            append_number(self._columns, column)
        self._groups, self._cells = len(columns.by), len(columns.by) + len(columns.tokens) - 1
        self._distinct_column = -1 if columns.distinct is None else columns.distinct
        self._sum_column = -1 if columns.sum is None else columns.sum
        self._width = columns.width

    def give(self, Batch batch not None, bytes file):
        """Count a batch, whose terms are amounts. `file`, if given, is the first group."""
        cdef size_t record
        cdef bint needs_no_escapes
        self._check(batch)
        self._batch, self._file.size = batch, 0
        if file is not None:
            append_cell(self._file, file, len(file))
        with nogil:
            room(batch.text, SHORT_VALUE)
            needs_no_escapes = not (_holds(batch.text, CELL_END) or _holds(batch.text, CELL_ESCAPE))
            for record in range(batch.count):
                if self._sum_column >= 0:
                    self._add_terms(values_of(batch, record) + self._sum_column)
                if not (needs_no_escapes and self._add_plain(values_of(batch, record))):
                    self._add_record(values_of(batch, record))
            self._flush()

    cdef int _check(self, Batch batch) except -1:
        if batch.width != self._width:
            raise ValueError("the batch has other columns")
        return 0

    cdef inline void _add_terms(self, const Value *value) noexcept nogil:
        cdef size_t count, i
        if value.kind == AMOUNT:
            self._sum = sum_of(amount_of(self._batch, value[0]).number)
            return
        self._sum, value = sum_of(0), elements(self._batch, value, &count)
        for i in range(count):
            if value[i].kind == AMOUNT:
                add_number(&self._sum, amount_of(self._batch, value[i]).number)

    cdef inline int _add_plain(self, const Value *record) except -1 nogil:
        """Add a record's one key, unless a value is a list or absent. Return whether it did."""
        cdef const int64_t *columns = <const int64_t *>self._columns.data
        cdef const uint8_t *text = self._batch.text.data
        cdef size_t start = self._keys.text.size, cell
        cdef bint is_plain = True
        cdef Value value
        if self._distinct_column >= 0:
            is_plain = _copy_value(self._keys.text, text, record[self._distinct_column], True)
        if self._file.size:
            append(self._keys.text, self._file.data, self._file.size)
        for cell in range(self._cells + 1):
            value = record[columns[cell]]
            is_plain &= _copy_value(self._keys.text, text, value, cell < self._cells)
        if is_plain:
            self._close_key(start)
        else:
            self._keys.text.size = start
        return is_plain

    cdef int _add_record(self, const Value *record) except -1 nogil:
        cdef const Value *values = NULL
        cdef size_t count = 0, i
        if self._distinct_column >= 0:
            values = elements(self._batch, record + self._distinct_column, &count)
        for i in range(max(count, <size_t>1)):
            if i == 1:
                self._flush()
                self._is_repeat, self._sum = True, sum_of(0)
            self._start.size = 0
            if count:
                self._add_cell(values[i])
            elif self._distinct_column >= 0:
                append_byte(self._start, NULL_CELL)
            if self._file.size:
                append(self._start, self._file.data, self._file.size)
            self._add_from(record, 0)
        if self._is_repeat:
            self._flush()
            self._is_repeat = False
        return 0

    cdef int _add_from(self, const Value *record, size_t cell) except -1 nogil:
        """Finish the key in every way. An absent group is null; an absent token gives no key."""
        cdef size_t column = (<const int64_t *>self._columns.data)[cell]
        cdef size_t start = self._start.size, count, i
        cdef const Value *values = elements(self._batch, record + column, &count)
        if not count and cell < self._groups:
            append_byte(self._start, NULL_CELL)
            return self._add_from(record, cell + 1)
        for i in range(count):
            if cell == self._cells:
                self._add_key(values[i])
            else:
                self._start.size = start
                self._add_cell(values[i])
                self._add_from(record, cell + 1)
        return 0

    cdef inline int _add_cell(self, Value value) except -1 nogil:
        cdef const uint8_t *text = self._batch.text.data + value.start
        return append_cell(self._start, text, value.end - value.start)

    cdef inline int _add_key(self, Value token) except -1 nogil:
        cdef size_t start = self._keys.text.size
        if self._start.size:
            append(self._keys.text, self._start.data, self._start.size)
        append(self._keys.text, self._batch.text.data + token.start, token.end - token.start)
        return self._close_key(start)

    cdef inline int _close_key(self, size_t start) except -1 nogil:
        if self._sum_column >= 0:
            append(self._keys.text, &self._sum, SUM_BYTES)
        self._keys.close(start)
        return self._flush() if self._keys.is_full() else 0

    cdef int _flush(self) except -1 nogil:
        cdef int64_t zeros[BATCH]
        if not self._is_repeat:
            return self._keys.flush(self._counter)
        memset(zeros, 0, self._keys.count * sizeof(int64_t))
        return _flush_counted(self._keys, zeros, self._counter)


def count_again(rows, size_t figure_bytes, Sink counter not None):
    """Give a counter distinct keys without their first cell, each as one distinct value or none."""
    cdef RowsView view = RowsView(rows)
    cdef SpanWriter keys = SpanWriter()
    cdef int64_t counts[BATCH]
    cdef size_t start, skipped, size, i
    cdef Row row
    with nogil:
        for i in range(view.columns.length):
            row, start = row_at(&view.columns, i), keys.text.size
            skipped, size = size_of_cells(row.token, row.size, 1), row.size - figure_bytes
            append(keys.text, row.token + skipped, size - skipped)
            append_number(keys.text, row.token[0] != NULL_CELL)
            if figure_bytes:
                append(keys.text, row.token + size, figure_bytes)
            counts[keys.count] = row.count
            keys.close(start)
            if keys.is_full():
                _flush_counted(keys, counts, counter)
        _flush_counted(keys, counts, counter)


cdef inline int _copy_value(
    Buffer keys, const uint8_t *text, Value value, bint as_cell
) except -1 nogil:
    """Append a value that needs no escapes. Return False if it is absent or a list."""
    if value.kind != TEXT and value.kind != NUMBER:
        return False
    cdef size_t size = value.end - value.start
    cdef uint8_t *out = room(keys, size + SHORT_VALUE + 2)
    out[0] = TEXT_CELL
    if size <= SHORT_VALUE:
        memcpy(out + as_cell, text + value.start, SHORT_VALUE)
    else:
        memcpy(out + as_cell, text + value.start, size)
    out[as_cell + size] = CELL_END
    keys.size += size + 2 * as_cell
    return True


cdef inline bint _holds(Buffer text, uint8_t byte) noexcept nogil:
    return memchr(text.data, byte, text.size) != NULL


cdef int _flush_counted(SpanWriter keys, const int64_t *counts, Sink counter) except -1 nogil:
    room(keys.text, PADDING)
    counter.take_counted(keys.text.data, keys.spans, counts, keys.count)
    keys.text.size = keys.count = 0
    return 0
