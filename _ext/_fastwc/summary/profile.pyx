"""The loops of a profile. `fastwc.counting.profile.tallies` is the specification.

A value is counted as a token that starts with the number of its column: in one byte, or in two if
there are more than 256 columns.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memcpy, memset

from _fastwc.buffers cimport room
from _fastwc.cut.sink cimport Sink, SpanWriter
from _fastwc.records.batch cimport NUMBER, TEXT, Batch, Value, elements, values_of
from _fastwc.rows cimport Row, RowsView, ranks_before, row_at
from _fastwc.values.form cimport is_absent
from _fastwc.values.order cimport KEY_BYTES, Orderer

cdef enum:
    SHORT_VALUE = 32  # A copy of constant size needs no call, so shorter values take one.
    TEXT_CLASS = 3
    ABSENT_CLASS = 4
    CLASSES = 5
    TOP = 3


def give_values(Batch batch not None, Sink counter not None):
    """Give a counter each value that is not empty. The values of one column are alike in size."""
    cdef SpanWriter keys = SpanWriter()
    cdef size_t tag = _size_of_tag(batch.width), column, record, count, size, start, i
    cdef const Value *values
    cdef uint8_t *key
    with nogil:
        room(batch.text, SHORT_VALUE)
        for column in range(batch.width):
            for record in range(batch.count):
                values = elements(batch, values_of(batch, record) + column, &count)
                for i in range(count):
                    size, start = values[i].end - values[i].start, keys.text.size
                    if not size or values[i].kind != TEXT and values[i].kind != NUMBER:
                        continue
                    key = room(keys.text, 2 + size + SHORT_VALUE)
                    key[0], key[1] = column & 0xFF, column >> 8
                    if size <= SHORT_VALUE:
                        memcpy(key + tag, batch.text.data + values[i].start, SHORT_VALUE)
                    else:
                        memcpy(key + tag, batch.text.data + values[i].start, size)
                    keys.text.size = start + tag + size
                    keys.close(start)
                    if keys.is_full():
                        keys.flush(counter)
        keys.flush(counter)


cdef inline size_t _size_of_tag(size_t columns) except 0:
    if columns > 1 << 16:
        raise ValueError("too many columns")
    return 1 + (columns > 256)


@cython.final
cdef class Candidate:
    """A value that is the best so far in some respect."""

    cdef bytes value
    cdef Row row
    cdef uint8_t key[KEY_BYTES]

    cdef inline int take(self, Row row, const uint8_t *key) except -1:
        self.value = row.token[: row.size]
        self.row, self.row.token = row, self.value
        memcpy(self.key, key, KEY_BYTES)
        return 0

    cdef inline int order_of(self, Row row, const uint8_t *key, size_t key_size) noexcept:
        """Return less than 0 for a row that comes before this one, by its key and its bytes."""
        cdef int order = memcmp(key, self.key, key_size)
        order = order or memcmp(row.token, self.row.token, min(row.size, self.row.size))
        return order or (row.size > self.row.size) - (row.size < self.row.size)


@cython.final
cdef class Tally:
    cdef int64_t filled, distinct
    cdef Candidate least, greatest, first, last  # by value, and by bytes
    cdef list top
    cdef Candidate bar  # the last of `top`

    def __cinit__(self):
        self.least, self.greatest, self.first, self.last = [Candidate() for _ in range(4)]
        self.top = []

    cdef int add(self, Row row, const uint8_t *key) except -1:
        cdef bint is_first = not self.distinct
        self.filled, self.distinct = self.filled + row.count, self.distinct + 1
        if is_first or self.least.order_of(row, key, KEY_BYTES) < 0:
            self.least.take(row, key)
        if is_first or self.greatest.order_of(row, key, KEY_BYTES) > 0:
            self.greatest.take(row, key)
        if is_first or self.first.order_of(row, key, 0) < 0:
            self.first.take(row, key)
        if is_first or self.last.order_of(row, key, 0) > 0:
            self.last.take(row, key)
        if self.distinct <= TOP or ranks_before(row, self.bar.row):
            self._add_to_top(row, key)
        return 0

    cdef int _add_to_top(self, Row row, const uint8_t *key) except -1:
        cdef Candidate candidate = Candidate(), other
        cdef size_t place = 0
        candidate.take(row, key)
        for other in self.top:
            place += ranks_before(other.row, row)
        self.top.insert(place, candidate)
        del self.top[TOP:]
        self.bar = self.top[len(self.top) - 1]
        return 0

    cdef dict counts(self):
        cdef Candidate each
        counts = {}
        for each in [self.least, self.greatest, self.first, self.last, *self.top]:
            counts[each.value] = each.row.count
        return counts


@cython.final
cdef class Profiler:
    """Tallies counted values, each of which it must be given only once."""

    cdef list _orderers, _tallies
    cdef size_t _tag

    def __cinit__(self, list orderers not None):
        self._orderers, self._tag = orderers, _size_of_tag(len(orderers))
        self._tallies = [None] * (CLASSES * len(orderers))

    def add(self, rows):
        cdef RowsView view = RowsView(rows)
        cdef uint8_t key[KEY_BYTES]
        cdef size_t column, place, i
        cdef bint has_key
        cdef Row row
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            column = row.token[0] | (row.token[1] << 8 if self._tag == 2 else 0)
            if column >= len(self._orderers):
                raise IndexError(column)
            row.token, row.size = row.token + self._tag, row.size - self._tag
            has_key = (<Orderer?>self._orderers[column]).find_key(row.token, row.size, key)
            if has_key:
                place = key[0] // 3
            else:
                memset(key, 0, KEY_BYTES)
                place = ABSENT_CLASS if is_absent(row.token, row.size) else TEXT_CLASS
            place += CLASSES * column
            if self._tallies[place] is None:
                self._tallies[place] = Tally()
            (<Tally>self._tallies[place]).add(row, key)

    def tallies(self):
        """Return the members of each `Tally` that has any value."""
        cdef Tally tally
        found = []
        for place, tally in enumerate(self._tallies):
            if tally is not None:
                found.append((*divmod(place, <object>CLASSES), tally.filled, tally.distinct, tally.counts()))
        return found
