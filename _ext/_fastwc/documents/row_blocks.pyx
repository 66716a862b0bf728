"""The map side of a matrix: how often each document has each token. See entries.pxd."""

cimport cython
from libc.stdint cimport INT32_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from _fastwc.buffers cimport Buffer, append_number, room
from _fastwc.count.table cimport Table
from _fastwc.cut.sink cimport BATCH, Span
from _fastwc.documents.entries cimport Entry
from _fastwc.documents.boundaries cimport DocumentSink
from _fastwc.rows cimport RowWriter


@cython.final
cdef class RowBlockWriter(DocumentSink):
    """Calls `write(tokens, documents)` with a row block whenever that has filled the memory."""

    cdef object _write
    cdef size_t _memory, _taken
    cdef Table _tokens
    cdef RowWriter _documents
    cdef Buffer _latest  # for each token, 1 + the number of its latest entry, in 32 bits
    cdef size_t _first  # the number of this document's first entry

    def __cinit__(self, write, uint64_t seed, size_t memory):
        self._write, self._memory = write, min(memory, <size_t>1 << 30)
        self._tokens, self._documents, self._latest = Table(seed), RowWriter(), Buffer()

    def flush(self):
        self._end_row(False)
        documents, self._documents = self._documents.finish(), RowWriter()
        self._latest.size = self._first = self._taken = 0
        self._write(self._tokens.pop_rows(), documents)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef uint32_t rows[BATCH]
        cdef size_t i
        self._tokens.find_rows(text, spans, count, rows)
        cdef size_t added = 4 * self._tokens.length - self._latest.size
        memset(room(self._latest, added), 0, added)
        self._latest.size += added
        room(self._documents.data, count * sizeof(Entry))

        cdef uint32_t *latest = <uint32_t *>self._latest.data
        cdef int64_t *totals = <int64_t *>self._tokens.rows.counts.data
        cdef Entry *entries = <Entry *>self._documents.data.data
        cdef size_t length = self._documents.data.size // sizeof(Entry), first = self._first, at
        cdef bint is_new
        for i in range(count):  # Whether a token repeats is hard to predict, so nothing branches.
            entries[length].token, entries[length].count = rows[i], 0
            is_new = latest[rows[i]] <= first
            length += is_new
            at = length if is_new else latest[rows[i]]
            latest[rows[i]] = at
            entries[at - 1].count += 1
            totals[rows[i]] += 1
        self._documents.data.size = length * sizeof(Entry)
        self._taken += count
        return self._flush_if_full()

    cdef int end_document(self) except -1 nogil:
        self._end_row(True)
        return self._flush_if_full()

    cdef inline int _end_row(self, bint ends) except -1 nogil:
        self._first = self._documents.data.size // sizeof(Entry)
        append_number(self._documents.offsets, self._documents.data.size)
        return append_number(self._documents.counts, ends)

    cdef inline int _flush_if_full(self) except -1 nogil:
        cdef size_t size = self._documents.data.size + 2 * self._documents.counts.size
        if size + self._tokens.size() > self._memory or self._taken > INT32_MAX:
            with gil:
                self.flush()
        return 0
