"""The top k of any rows, by a heap of fixed size whose root is the worst row kept."""

from fastwc._native.buffers cimport Buffer, room
from fastwc._native.rows cimport Columns, Row, Rows, gather, ranks_before, row_at


def top(rows, size_t k):
    """Return the first `k` rows in rank order."""
    cdef Rows held = Rows(rows)
    cdef const Columns *columns = &held.columns
    cdef Buffer memory = Buffer()
    k = min(k, columns.length)
    cdef size_t *heap = <size_t *>room(memory, k * sizeof(size_t))
    cdef size_t i
    cdef Row worst
    if k:
        with nogil:
            for i in range(k):
                heap[i] = i
            for i in reversed(range(k // 2)):
                _sift_down(columns, heap, k, i)
            worst = row_at(columns, heap[0])
            for i in range(k, columns.length):
                if columns.counts[i] >= worst.count and ranks_before(row_at(columns, i), worst):
                    heap[0] = i
                    _sift_down(columns, heap, k, 0)
                    worst = row_at(columns, heap[0])
            for i in reversed(range(1, k)):
                heap[0], heap[i] = heap[i], heap[0]
                _sift_down(columns, heap, i, 0)
    return gather(columns, heap, k, 1)


cdef void _sift_down(const Columns *columns, size_t *heap, size_t size, size_t at) noexcept nogil:
    cdef size_t child = 2 * at + 1
    while child < size:
        if child + 1 < size:
            child += ranks_before(row_at(columns, heap[child]), row_at(columns, heap[child + 1]))
        if not ranks_before(row_at(columns, heap[at]), row_at(columns, heap[child])):
            return
        heap[at], heap[child] = heap[child], heap[at]
        at, child = child, 2 * child + 1
