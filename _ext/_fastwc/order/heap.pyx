"""The top k of any number of rows, by a heap of fixed size whose root is the worst row kept."""

from _fastwc.buffers cimport Buffer, room
from _fastwc.rows cimport Columns, Row, RowsView, RowWriter, ranks_before, row_at, write_row


cdef class TopK:
    """Takes batches of distinct tokens. It holds at most 2k of them, as copies."""

    cdef size_t _k
    cdef RowWriter _kept
    cdef bint _is_full  # Then the first k rows kept are ranked, and the k-th is the one to beat.

    def __cinit__(self, size_t k):
        self._k, self._kept = k, RowWriter()

    def add(self, rows, long long min_count=1):
        cdef RowsView view = RowsView(rows)
        cdef Columns kept = self._kept.columns()
        cdef Row row
        cdef size_t i
        for i in range(view.columns.length if self._k else 0):
            row = row_at(&view.columns, i)
            if row.count < min_count:
                continue
            if self._is_full and not ranks_before(row, row_at(&kept, self._k - 1)):
                continue
            write_row(self._kept, row, view.columns.readable)
            if kept.length + 1 == 2 * self._k:
                self._kept, self._is_full = _first(self._kept.columns(), self._k), True
            kept = self._kept.columns()

    def rows(self):
        """Return the first k rows, in rank order."""
        return _first(self._kept.columns(), self._k).finish()


cdef RowWriter _first(Columns columns, size_t k):
    cdef Buffer memory = Buffer()
    cdef RowWriter first = RowWriter()
    k = min(k, columns.length)
    cdef size_t *heap = <size_t *>room(memory, k * sizeof(size_t))
    cdef size_t i
    for i in range(k):
        heap[i] = i
    for i in reversed(range(k // 2)):
        _sift_down(&columns, heap, k, i)
    for i in range(k, columns.length):
        if ranks_before(row_at(&columns, i), row_at(&columns, heap[0])):
            heap[0] = i
            _sift_down(&columns, heap, k, 0)
    for i in reversed(range(1, k)):
        heap[0], heap[i] = heap[i], heap[0]
        _sift_down(&columns, heap, i, 0)
    for i in range(k):
        write_row(first, row_at(&columns, heap[i]), columns.readable)
    return first


cdef void _sift_down(const Columns *columns, size_t *heap, size_t size, size_t at) noexcept nogil:
    cdef size_t child = 2 * at + 1
    while child < size:
        if child + 1 < size:
            child += ranks_before(row_at(columns, heap[child]), row_at(columns, heap[child + 1]))
        if not ranks_before(row_at(columns, heap[at]), row_at(columns, heap[child])):
            return
        heap[at], heap[child] = heap[child], heap[at]
        at, child = child, 2 * child + 1
