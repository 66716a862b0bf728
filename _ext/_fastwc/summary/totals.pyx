"""The `Table` of rows that end in states: it combines those, beside their counts."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from _fastwc.buffers cimport Buffer, append, append_number, room
from _fastwc.count.table cimport Table
from _fastwc.cut.sink cimport BATCH, Sink, Span
from _fastwc.measures.measure cimport Measure, States, combine_states
from _fastwc.rows cimport Columns, Row, RowWriter, row_at


@cython.final
cdef class Totals(Sink):
    cdef readonly uint64_t seed
    cdef States _states
    cdef bint _finishes
    cdef Table _keys
    cdef Buffer _held  # the states of each key in turn

    def __cinit__(self, uint64_t seed, States states not None, bint finishes):
        self.seed, self._states, self._finishes = seed, states, finishes
        self._keys, self._held = Table(seed), Buffer()

    def __len__(self):
        return self._keys.length

    @property
    def nbytes(self):
        return self._keys.size() + self._held.size

    def discard(self):
        self._keys.discard()
        self._held = Buffer()

    def pop_rows(self):
        """Return the keys with their states, or if it `finishes` their figures. Empty the table."""
        cdef Columns keys = self._keys.rows.columns()
        cdef RowWriter writer = RowWriter()
        cdef size_t width = self._states.size, i
        cdef Row key
        writer.reserve(keys.length, self._keys.rows.data.size + self._held.size)
        for i in range(keys.length):
            key = row_at(&keys, i)
            append(writer.data, key.token, key.size)
            if self._finishes:
                self._finish(i, writer.data)
            else:
                append(writer.data, self._held.data + i * width, width)
            append_number(writer.offsets, writer.data.size)
            append_number(writer.counts, key.count)
        self._keys.clear()
        self._held.size = 0
        return writer.finish()

    cdef inline int _finish(self, size_t key, Buffer out) except -1:
        cdef const uint8_t *states = self._held.data + key * self._states.size
        cdef Measure measure
        cdef size_t n
        for n in range(self._states.count):
            measure = <Measure>self._states.measures[n]
            measure.finish(states + self._states.offsets[n], room(out, measure.figure_bytes))
            out.size += measure.figure_bytes
        return 0

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """Each span is a key, and then the states of all that it counts."""
        cdef size_t width = self._states.size, known = self._keys.length, i
        cdef uint32_t rows[BATCH]
        cdef Span keys[BATCH]
        if not count:
            return 0
        for i in range(count):
            keys[i].start, keys[i].end = spans[i].start, spans[i].end - width
        self._keys.find_rows(text, keys, count, rows)
        for i in range(count):
            (<int64_t *>self._keys.rows.counts.data)[rows[i]] += counts[i]
            if rows[i] == known:
                append(self._held, text + keys[i].end, width)
                known += 1
            else:
                combine_states(self._states, self._held.data + rows[i] * width, text + keys[i].end)
        return 0
