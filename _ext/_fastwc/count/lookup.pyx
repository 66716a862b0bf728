"""Finds tokens in rows, through an index that takes a fraction of a dict's memory."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp

from _fastwc.buffers cimport Buffer, append, append_number, prefetch
from _fastwc.rows cimport Columns, Row, RowsView, row_at
from _fastwc.cut.sink cimport hash_unpadded

cdef enum:
    GROUP = 64  # rows that are hashed and prefetched together


cdef class Index:
    """Open addressing over references to rows: 0 is free, else (1 + batch) << 32 | row."""

    cdef list _batches
    cdef Buffer _columns, _slots
    cdef uint64_t _seed
    cdef size_t _mask
    cdef int _shift

    def __cinit__(self, batches, uint64_t seed):
        """The batches' tokens are all distinct."""
        cdef RowsView rows
        cdef size_t batch
        self._batches = [RowsView(rows_of_batch) for rows_of_batch in batches]
        self._columns, self._slots, self._seed = Buffer(), Buffer(), seed
        length = 0
        for rows in self._batches:
            append(self._columns, &rows.columns, sizeof(Columns))
            length += rows.columns.length
        bits = (length + length // 3 + 1).bit_length()
        self._mask, self._shift = (1 << bits) - 1, 64 - bits
        self._slots.reset_to_zeros((self._mask + 1) * sizeof(uint64_t))
        with nogil:
            for batch in range(self._columns.size // sizeof(Columns)):
                self._insert(batch)

    def counts_of(self, rows):
        """Return the indexed count of each token of `rows`, 0 where there is none."""
        cdef RowsView wanted = RowsView(rows)
        cdef Buffer counts = Buffer()
        cdef size_t homes[GROUP]
        cdef size_t i
        with nogil:
            for i in range(wanted.columns.length):
                if i % GROUP == 0:
                    self._find_homes(&wanted.columns, i, homes)
                append_number(counts, self._count_of(row_at(&wanted.columns, i), homes[i % GROUP]))
        return memoryview(counts).cast("q")

    cdef void _insert(self, size_t batch) noexcept nogil:
        cdef const Columns *columns = <const Columns *>self._columns.data + batch
        cdef uint64_t *slots = <uint64_t *>self._slots.data
        cdef size_t homes[GROUP]
        cdef size_t i, at
        for i in range(columns.length):
            if i % GROUP == 0:
                self._find_homes(columns, i, homes)
            at = homes[i % GROUP]
            while slots[at]:
                at = (at + 1) & self._mask
            slots[at] = (1 + batch) << 32 | i

    cdef void _find_homes(self, const Columns *columns, size_t start, size_t *homes) noexcept nogil:
        cdef size_t i
        cdef Row row
        for i in range(min(<size_t>GROUP, columns.length - start)):
            row = row_at(columns, start + i)
            homes[i] = hash_unpadded(row.token, row.size, self._seed) >> self._shift
            prefetch(<const uint64_t *>self._slots.data + homes[i])

    cdef int64_t _count_of(self, Row wanted, size_t at) noexcept nogil:
        cdef const Columns *batches = <const Columns *>self._columns.data
        cdef const uint64_t *slots = <const uint64_t *>self._slots.data
        cdef Row row
        while slots[at]:
            row = row_at(&batches[(slots[at] >> 32) - 1], slots[at] & 0xFFFFFFFFU)
            if row.size == wanted.size and memcmp(row.token, wanted.token, row.size) == 0:
                return row.count
            at = (at + 1) & self._mask
        return 0


def hash_rows(rows, uint64_t seed):
    """Return a 64-bit hash of each token."""
    cdef RowsView held = RowsView(rows)
    cdef Buffer hashes = Buffer()
    cdef Row row
    cdef size_t i
    with nogil:
        for i in range(held.columns.length):
            row = row_at(&held.columns, i)
            append_number(hashes, hash_unpadded(row.token, row.size, seed))
    return memoryview(hashes)
