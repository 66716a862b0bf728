"""The `Table` of rows that end in figures: it adds those up, beside their counts."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from _fastwc.buffers cimport Buffer, append, append_number
from _fastwc.summary.figures cimport add_figures
from _fastwc.rows cimport Columns, Row, RowWriter, row_at
from _fastwc.cut.sink cimport Sink, Span
from _fastwc.count.table cimport Table


cdef class Totals(Sink):
    """The last `figure_bytes` of each span are its figures, and the rest is its key."""

    cdef readonly uint64_t seed
    cdef size_t _figure_bytes
    cdef Table _keys
    cdef Buffer _figures  # of each key in turn

    def __cinit__(self, uint64_t seed, size_t figure_bytes):
        self.seed, self._figure_bytes = seed, figure_bytes
        self._keys, self._figures = Table(seed), Buffer()

    def __len__(self):
        return self._keys.length

    @property
    def nbytes(self):
        return self._keys.size() + self._figures.size

    def pop_rows(self):
        """Return the distinct keys with their totals, and empty the table."""
        cdef Columns keys = self._keys.rows.columns()
        cdef RowWriter writer = RowWriter()
        cdef size_t width = self._figure_bytes, i
        cdef Row key
        writer.reserve(keys.length, self._keys.rows.data.size + self._figures.size)
        for i in range(keys.length):
            key = row_at(&keys, i)
            append(writer.data, key.token, key.size)
            append(writer.data, self._figures.data + i * width, width)
            append_number(writer.offsets, writer.data.size)
            append_number(writer.counts, key.count)
        self._keys.clear()
        self._figures.size = 0
        return writer.finish()

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """A span's figures are its total, whatever its count."""
        cdef size_t width = self._figure_bytes, size, at, i
        cdef const uint8_t *key
        cdef int64_t *total
        for i in range(count):
            key, size = text + spans[i].start, spans[i].end - spans[i].start - width
            total = self._keys.count_of(key, size, True)
            total[0] += counts[i]
            at = (total - <int64_t *>self._keys.rows.counts.data) * width
            if at == self._figures.size:
                append(self._figures, key + size, width)
            else:
                add_figures(self._figures.data + at, key + size, width)
        return 0
