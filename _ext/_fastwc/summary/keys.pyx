"""Records to the keys that a summary counts.

A key is a cell for each group and for each token but the last, and then that token as it is. If any
measure takes distinct values, a cell for one of those comes first. The states follow the key.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcmp, memcpy

from _fastwc.records.batch cimport (
    AMOUNT, NUMBER, TEXT, Batch, Value, amount_of, elements, values_of,
)
from _fastwc.buffers cimport Buffer, append, append_number, room
from _fastwc.summary.cells cimport (
    CELL_END, CELL_ESCAPE, DISTINCT_CELL, NULL_CELL, TEXT_CELL, append_byte, append_cell,
    size_of_cells,
)
from _fastwc.summary.few_keys cimport Entry, FewKeys, entry_at
from _fastwc.measures.measure cimport MOST_MEASURES, Measure, States, entry_bytes, set_entry_bytes
from _fastwc.measures.numbers cimport append_entry
from _fastwc.rows cimport Row, RowsView, RowWriter, row_at
from _fastwc.cut.sink cimport BATCH, PADDING, Sink, SpanWriter

cdef enum:
    BATCHES_SKIPPED = 31  # by `FewKeys`, after one that had too many keys for it
    SHORT_VALUE = 48  # A copy of constant size needs no call, so shorter values take one.


@cython.final
cdef class KeyMaker:
    """Gives a counter a key for each combination of a record's values, since any may be a list."""

    cdef Sink _counter
    cdef SpanWriter _keys
    cdef SpanWriter _repeats  # keys of a record that is counted already, beside another value
    cdef Buffer _columns  # those of the groups, and then of the tokens
    cdef size_t _groups, _cells, _width
    cdef bint _has_token
    cdef States _states
    cdef size_t _measured[MOST_MEASURES]  # the column of each state, and then of each distinct value
    cdef size_t _distinct  # how many measures take distinct values
    cdef Buffer _file, _start  # a cell or nothing; the cells of the key so far
    cdef Buffer _added  # the entries and the states of the record
    cdef bint _is_repeat
    cdef Batch _batch
    cdef int64_t _times
    cdef FewKeys _few  # None unless a key is one value
    cdef size_t _batches_to_skip

    def __cinit__(self, Sink counter not None, columns, States states not None):
        """`columns` is a `BatchColumns`. Its measures after those of `states` take distinct values."""
        self._counter, self._keys, self._repeats = counter, SpanWriter(), SpanWriter()
        self._columns, self._file, self._start, self._added = Buffer(), Buffer(), Buffer(), Buffer()
        for column in (*columns.by, *columns.tokens):
            append_number(self._columns, column)
        self._groups, self._has_token = len(columns.by), bool(columns.tokens)
        self._cells = len(columns.by) + len(columns.tokens) - self._has_token
        if not states.count <= len(columns.measured) <= MOST_MEASURES:
            raise ValueError("each measure needs a column")
        for n, column in enumerate(columns.measured):
            self._measured[n] = column
        self._states, self._distinct = states, len(columns.measured) - states.count
        self._width = columns.width
        if self._cells + self._has_token == 1 and not (self._distinct or states.keeps_numbers):
            self._few = FewKeys(states)

    def give(self, Batch batch not None, bytes file, int64_t times, size_t start=0, size_t end=-1):
        """Count each record from `start` to `end` so many times. `file` is the first group."""
        cdef size_t record
        cdef bint needs_no_escapes
        self._check(batch)
        self._batch, self._file.size, self._times = batch, 0, times
        if file is not None:
            append_cell(self._file, file, len(file))
        with nogil:
            room(batch.text, SHORT_VALUE)
            # A few records are not worth a search of the whole batch's text.
            needs_no_escapes = end >= batch.count and not start and not (
                _holds(batch.text, CELL_END) or _holds(batch.text, CELL_ESCAPE)
            )
            if self._few is not None and needs_no_escapes and not self._batches_to_skip:
                self._add_few(batch)
            else:
                self._batches_to_skip -= self._batches_to_skip > 0
                for record in range(start, min(end, batch.count)):
                    if not (needs_no_escapes and self._add_plain(values_of(batch, record))):
                        self._add_record(values_of(batch, record))
            self._flush(self._keys, self._times)
            self._flush(self._repeats, 0)

    cdef int _add_few(self, Batch batch) except -1 nogil:
        cdef int64_t counts[BATCH]
        cdef size_t start, i
        cdef const Entry *entry
        self._few.add_up(batch, (<const int64_t *>self._columns.data)[0], self._measured)
        for i in range(self._few.count):
            entry, start = entry_at(self._few, i), self._keys.text.size
            if self._file.size:
                append(self._keys.text, self._file.data, self._file.size)
            _copy_value(self._keys.text, batch.text.data, entry.key, TEXT_CELL * self._cells)
            _append_short(self._keys.text, <const uint8_t *>(entry + 1), self._states.size)
            counts[self._keys.count] = entry.count * self._times
            self._keys.close(start)
            if self._keys.is_full() or i + 1 == self._few.count:
                _flush_counted(self._keys, counts, self._counter)
        cdef const size_t *others = <const size_t *>self._few.others.data
        cdef size_t count = self._few.others.size // sizeof(size_t)
        for i in range(count):
            if not self._add_plain(values_of(batch, others[i])):
                self._add_record(values_of(batch, others[i]))
        if 4 * (count + self._few.count) > batch.count:
            self._batches_to_skip = BATCHES_SKIPPED
        return 0

    cdef int _check(self, Batch batch) except -1:
        if batch.width != self._width or batch.weights.size:
            raise ValueError("the batch has other columns, or weights")
        return 0

    cdef inline int _measure(self, const Value *record, Buffer out) except -1 nogil:
        """Append the entries and the states of one record."""
        cdef const Value *values
        cdef size_t start = out.size, count, n, i
        if not self._states.count:
            return 0
        for n in range(self._states.count * self._states.keeps_numbers):
            if (<Measure>self._states.measures[n]).keeps_numbers:
                values = elements(self._batch, record + self._measured[n], &count)
                for i in range(count):
                    if values[i].kind == AMOUNT:
                        append_entry(out, n, amount_of(self._batch, values[i]).number)
        _append_short(out, self._states.started, self._states.size)
        cdef uint8_t *states = out.data + out.size - self._states.size
        set_entry_bytes(self._states, states, states - out.data - start)
        for n in range(self._states.count):
            if not (<Measure>self._states.measures[n]).keeps_numbers:
                values = elements(self._batch, record + self._measured[n], &count)
                (<Measure>self._states.measures[n]).add(
                    states + self._states.offsets[n], self._batch, values, count
                )
        return 0

    cdef inline int _add_plain(self, const Value *record) except -1 nogil:
        """Add a record's one key, unless a value is a list or absent. Return whether it did."""
        cdef const int64_t *columns = <const int64_t *>self._columns.data
        cdef const uint8_t *text = self._batch.text.data
        cdef size_t start = self._keys.text.size, cell
        cdef bint is_plain = True
        if self._distinct > 1:
            return False
        if self._distinct:
            cell = self._measured[self._states.count]
            is_plain = _copy_value(self._keys.text, text, record[cell], DISTINCT_CELL)
        if self._file.size:
            append(self._keys.text, self._file.data, self._file.size)
        for cell in range(self._cells):
            is_plain &= _copy_value(self._keys.text, text, record[columns[cell]], TEXT_CELL)
        if self._has_token:
            is_plain &= _copy_value(self._keys.text, text, record[columns[self._cells]], 0)
        if is_plain:
            self._measure(record, self._keys.text)
            self._close_key(start)
        else:
            self._keys.text.size = start
        return is_plain

    cdef int _add_record(self, const Value *record) except -1 nogil:
        """The keys with the first distinct value carry the record's count and its states."""
        cdef const Value *values
        cdef size_t count, n, i
        self._added.size = 0
        self._measure(record, self._added)
        for n in range(self._distinct):
            values = elements(self._batch, record + self._measured[self._states.count + n], &count)
            for i in range(count):
                self._start.size = 0
                self._add_cell(values[i])
                self._start.data[0] = DISTINCT_CELL + n
                self._add_keys(record)
                self._is_repeat = True
        if not self._is_repeat:
            self._start.size = 0
            if self._distinct:
                append_byte(self._start, NULL_CELL)
            self._add_keys(record)
        self._is_repeat = False
        return 0

    cdef inline int _add_keys(self, const Value *record) except -1 nogil:
        if self._file.size:
            append(self._start, self._file.data, self._file.size)
        return self._add_from(record, 0)

    cdef int _add_from(self, const Value *record, size_t cell) except -1 nogil:
        """Finish the key in every way. An absent group is null; an absent token gives no key."""
        if cell == self._cells and not self._has_token:
            return self._add_key(Value(TEXT, 0, 0))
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
        if not self._is_repeat:
            self._append_key(self._keys.text, token)
            if self._states.count:
                _append_short(self._keys.text, self._added.data, self._added.size)
            return self._close_key(start)
        start = self._repeats.text.size
        self._append_key(self._repeats.text, token)
        _append_short(self._repeats.text, self._states.started, self._states.size)
        self._repeats.close(start)
        return self._flush(self._repeats, 0) if self._repeats.is_full() else 0

    cdef inline int _append_key(self, Buffer keys, Value token) except -1 nogil:
        if self._start.size:
            append(keys, self._start.data, self._start.size)
        return _append_short(keys, self._batch.text.data + token.start, token.end - token.start)

    cdef inline int _close_key(self, size_t start) except -1 nogil:
        self._keys.close(start)
        return self._flush(self._keys, self._times) if self._keys.is_full() else 0

    cdef int _flush(self, SpanWriter keys, int64_t times) except -1 nogil:
        cdef int64_t counts[BATCH]
        cdef size_t i
        if times == 1 or not keys.count:
            return keys.flush(self._counter)
        for i in range(keys.count):
            counts[i] = times
        return _flush_counted(keys, counts, self._counter)


def count_again(rows, States before not None, States after not None, Sink counter not None):
    """Give a counter distinct keys without their first cell, whose value goes to its measure.

    The measures of `after` are those of `before`, and then those that take distinct values. A row
    with entries only carries those, and its value is in another row too.
    """
    cdef RowsView view = RowsView(rows)
    cdef SpanWriter keys = SpanWriter()
    cdef int64_t counts[BATCH]
    cdef size_t start, skipped, n, i
    cdef uint8_t *states
    cdef Row row
    with nogil:
        for i in range(view.columns.length):
            row, start = row_at(&view.columns, i), keys.text.size
            skipped = size_of_cells(row.token, row.size, 1)
            append(keys.text, row.token + skipped, row.size - skipped)
            _append_short(keys.text, after.started + before.size, after.size - before.size)
            states = keys.text.data + keys.text.size - after.size
            if row.token[0] != NULL_CELL and not entry_bytes(after, states):
                n = before.count + row.token[0] - DISTINCT_CELL
                (<Measure>after.measures[n]).add(states + after.offsets[n], None, NULL, 1)
            counts[keys.count] = row.count
            keys.close(start)
            if keys.is_full():
                _flush_counted(keys, counts, counter)
        _flush_counted(keys, counts, counter)


def after_second(rows, size_t cell, bytes start, bint drops_cell):
    """Keep the rows whose key has a time after `start` in some cell. Both are ISO 8601 in UTC."""
    cdef RowsView view = RowsView(rows)
    cdef RowWriter kept = RowWriter()
    cdef const char *least = start
    cdef size_t size = len(start), at, end, i
    cdef Row row
    with nogil:
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            at = size_of_cells(row.token, row.size, cell)
            end = at + size_of_cells(row.token + at, row.size - at, 1)
            if end - at > size and (not size or memcmp(row.token + at + 1, least, size) > 0):
                append(kept.data, row.token, at if drops_cell else end)
                append(kept.data, row.token + end, row.size - end)
                append_number(kept.offsets, kept.data.size)
                append_number(kept.counts, row.count)
    return kept.finish()


cdef inline int _copy_value(
    Buffer keys, const uint8_t *text, Value value, uint8_t cell
) except -1 nogil:
    """Append a value that needs no escapes, as a kind of cell, or for 0 as it is.

    Return False if it is absent or a list.
    """
    if value.kind != TEXT and value.kind != NUMBER:
        return False
    cdef size_t size = value.end - value.start, marks = cell != 0
    cdef uint8_t *out = room(keys, size + SHORT_VALUE + 2)
    out[0] = cell
    _copy_short(out + marks, text + value.start, size)
    out[marks + size] = CELL_END
    keys.size += size + 2 * marks
    return True


cdef inline int _append_short(Buffer buffer, const uint8_t *text, size_t size) except -1 nogil:
    """Append bytes after which SHORT_VALUE more can be loaded. The same then holds for the copy."""
    _copy_short(room(buffer, size + SHORT_VALUE), text, size)
    buffer.size += size
    return 0


cdef inline void _copy_short(uint8_t *out, const uint8_t *text, size_t size) noexcept nogil:
    if size <= SHORT_VALUE:
        memcpy(out, text, SHORT_VALUE)
    else:
        memcpy(out, text, size)


cdef inline bint _holds(Buffer text, uint8_t byte) noexcept nogil:
    return memchr(text.data, byte, text.size) != NULL


cdef int _flush_counted(SpanWriter keys, const int64_t *counts, Sink counter) except -1 nogil:
    room(keys.text, PADDING)
    counter.take_counted(keys.text.data, keys.spans, counts, keys.count)
    keys.text.size = keys.count = 0
    return 0
