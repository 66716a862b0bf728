"""Totals to the rows of a summary, whose bytes are in the summary's order.

`fastwc.counting.measures.layout` describes them. Each has the count 1, so the heap, the ranges and
the sort of any other count put them in order.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from _fastwc.buffers cimport Buffer, append, append_number, room
from _fastwc.summary.cells cimport KEYED_CELL, NULL_CELL, append_cell, is_null, size_of_cells
from _fastwc.rows cimport (
    Columns, Row, RowsView, RowWriter, ranks_before, row_at, swap_bytes, write_row,
)
from _fastwc.cut.sink cimport PADDING
from _fastwc.count.table cimport Table
from _fastwc.values.order cimport KEY_BYTES, Orderer

cdef uint64_t SIGN = 1ULL << 63


@cython.final
cdef class RowMaker:
    """A total is a key and then its figures. Its count is the first figure of the layout."""

    cdef size_t _groups, _keys, _figure_bytes, _rank_bytes
    cdef Py_ssize_t _rank_offset  # of the ranking figure among a total's; negative for the count
    cdef uint64_t _flip  # all ones if the ranking figure descends
    cdef int64_t _min_count
    cdef list _owners
    cdef Buffer _orderers  # for each column that is ordered by value, a pointer to its own

    def __cinit__(self, layout, int64_t min_count):
        sizes = {column.name: column.size for column in layout.columns if column.size}
        self._groups, self._keys = layout.groups, len(layout.columns) - len(sizes)
        self._figure_bytes, self._min_count = sum(sizes.values()) - sizeof(int64_t), min_count
        self._rank_bytes, self._flip = layout.rank_bytes, ~0ULL * (layout.order == "descending")
        self._rank_offset = sum([*sizes.values()][: [*sizes].index(layout.ranking)]) - 8
        self._owners, self._orderers = [order.native() for order in layout.orders], Buffer()
        cdef void *pointer
        for orderer in self._owners:
            pointer = <void *><Orderer?>orderer
            append(self._orderers, &pointer, sizeof(pointer))

    def rows(self, totals):
        cdef RowsView view = RowsView(totals)
        cdef RowWriter writer = RowWriter()
        cdef size_t i
        with nogil:
            for i in range(view.columns.length):
                self._add(row_at(&view.columns, i), writer)
        return writer.finish()

    cdef inline int _add(self, Row total, RowWriter writer) except -1 nogil:
        cdef size_t size = total.size - self._figure_bytes, last = self._keys - 1
        cdef const uint8_t *figures = total.token + size
        if total.count < self._min_count:
            return 0
        cdef size_t at = self._append_cells(writer.data, total.token, size, 0, self._groups)
        if self._rank_offset < 0:
            self._append_rank(writer.data, <const uint8_t *>&total.count)
        else:
            self._append_rank(writer.data, figures + self._rank_offset)
        if self._keys > self._groups:
            at += self._append_cells(writer.data, total.token + at, size - at, self._groups, last)
            self._append_key(writer.data, last, total.token + at, size - at)
            append_cell(writer.data, total.token + at, size - at)
        append_number(writer.data, total.count)
        append(writer.data, figures, self._figure_bytes)
        append_number(writer.offsets, writer.data.size)
        return append_number(writer.counts, 1)

    cdef inline Py_ssize_t _append_cells(
        self, Buffer out, const uint8_t *cells, size_t size, size_t first, size_t end
    ) except -1 nogil:
        """Append the cells of some columns, and return their bytes."""
        cdef size_t at = 0, column, length
        for column in range(first, end):
            length = size_of_cells(cells + at, size - at, 1)
            if cells[at] != NULL_CELL:
                self._append_key(out, column, cells + at + 1, length - 2)
            append(out, cells + at, length)
            at += length
        return at

    cdef inline int _append_key(
        self, Buffer out, size_t column, const uint8_t *text, size_t size
    ) except -1 nogil:
        cdef uint8_t *key
        if column < self._orderers.size // sizeof(void *):
            key = room(out, KEY_BYTES + 1)
            key[0] = KEYED_CELL
            if (<Orderer>(<void **>self._orderers.data)[column]).find_key(text, size, key + 1):
                out.size += KEY_BYTES + 1
        return 0

    cdef inline int _append_rank(self, Buffer out, const uint8_t *figure) except -1 nogil:
        cdef uint64_t word
        if self._rank_bytes > sizeof(word):
            if is_null(figure):
                append_number(out, -1)
                return append_number(out, -1)
            memcpy(&word, figure + sizeof(word), sizeof(word))
            append_number(out, swap_bytes(word ^ SIGN ^ self._flip))
        if self._rank_bytes:
            memcpy(&word, figure, sizeof(word))
            append_number(out, swap_bytes(word ^ self._flip))
        return 0


@cython.final
cdef class GroupTop:
    """Keeps the first k rows of each group."""

    cdef size_t _groups, _k
    cdef Table _full  # the groups that had k rows; each one's count is the last of those in `_kept`
    cdef RowsView _kept
    cdef Buffer _padded

    def __cinit__(self, size_t groups, size_t k, uint64_t seed):
        self._groups, self._k, self._full, self._padded = groups, k, Table(seed), Buffer()

    def first(self, rows):
        """Return the first k of each group, from rows that are in order."""
        cdef RowsView view = RowsView(rows)
        cdef RowWriter writer = RowWriter()
        cdef const uint8_t *group = NULL
        cdef size_t group_size = 0, taken = 0, kept = 0, size, i
        cdef Row row
        self._full.clear()
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            size = size_of_cells(row.token, row.size, self._groups)
            if not group or size != group_size or memcmp(row.token, group, size):
                group, group_size, taken = row.token, size, 0
            taken += 1
            if taken == self._k:
                self._entry(group, size, True)[0] = kept
            if taken <= self._k:
                write_row(writer, row, view.columns.readable)
                kept += 1
        first = writer.finish()
        self._kept = RowsView(first)
        return first

    def contenders(self, rows):
        """Return the rows that no k of those from the last call of `first` come before."""
        if not self._full.length:
            return rows
        cdef RowsView view = RowsView(rows)
        cdef RowWriter writer = RowWriter()
        cdef const Columns *kept = &self._kept.columns
        cdef int64_t *last
        cdef size_t i
        cdef Row row
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            last = self._entry(row.token, size_of_cells(row.token, row.size, self._groups), False)
            if not last or ranks_before(row, row_at(kept, last[0])):
                write_row(writer, row, view.columns.readable)
        return writer.finish()

    cdef inline int64_t *_entry(self, const uint8_t *group, size_t size, bint create) except? NULL:
        memcpy(room(self._padded, size + PADDING), group, size)
        return self._full.count_of(self._padded.data, size, create)
