"""Scatters rows into ranges of the rank order, so that each range can be sorted by itself."""

from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.count.buckets cimport Buckets, put
from _fastwc.buffers cimport Buffer, room
from _fastwc.rows cimport Row, RowsView, ranks_before, row_at, swap_bytes

cdef enum:
    GROUP = 64  # rows that are searched for side by side


cdef class Ranges(Buckets):
    """Range n starts with the n-th splitter. Range 0 has all that ranks before the first."""

    cdef RowsView _splitters
    cdef Buffer _memory_of_keys
    cdef size_t *_tie_ends  # for each splitter, the first one after it that has another key
    cdef uint64_t *_keys  # of the splitters, and then the largest key, up to a power of two
    cdef size_t _width

    def __init__(self, splitters, size_t memory, write):
        """The splitters are rows in rank order."""
        self._splitters, self._memory_of_keys = RowsView(splitters), Buffer()
        cdef size_t length = self._splitters.columns.length, i
        super().__init__(length + 1, memory, write)
        self._width = 1 << len(splitters).bit_length()
        self._keys = <uint64_t *>room(self._memory_of_keys, 16 * self._width)
        self._tie_ends = <size_t *>(self._keys + self._width)
        for i in range(self._width):
            self._keys[i] = (
                _key_of(row_at(&self._splitters.columns, i), NULL) if i < length else UINT64_MAX
            )
        for i in reversed(range(length)):
            ties = self._keys[i] == self._keys[i + 1]
            self._tie_ends[i] = self._tie_ends[i + 1] if ties else i + 1

    def add(self, rows, int64_t min_count=1):
        """Take the rows that have at least `min_count`, which is at least 1."""
        cdef RowsView view = RowsView(rows)
        cdef Row group[GROUP]
        cdef size_t length = 0, i
        with nogil:
            for i in range(view.columns.length):
                group[length] = row_at(&view.columns, i)
                length += group[length].count >= min_count
                if length == GROUP or i + 1 == view.columns.length:
                    self._scatter(group, length, view.columns.readable)
                    length = 0

    cdef int _scatter(self, const Row *rows, size_t length, const uint8_t *readable) except -1 nogil:
        """Binary searches without branches, a step of each in turn, so that their loads overlap."""
        cdef uint64_t keys[GROUP]
        cdef size_t below[GROUP]  # how many splitters have a smaller key
        cdef size_t step = self._width // 2, i
        cdef const uint64_t *probes
        for i in range(length):
            keys[i], below[i] = _key_of(rows[i], readable), 0
        while step:
            probes = self._keys + step - 1
            for i in range(length):
                below[i] += step & -<size_t>(probes[below[i]] < keys[i])
            step //= 2
        for i in range(length):
            if self._keys[below[i]] == keys[i]:
                below[i] = self._among_ties(rows[i], below[i])
            put(self, below[i], rows[i], readable)
        return 0

    cdef size_t _among_ties(self, Row row, size_t low) noexcept nogil:
        """Find the range of a row that has the key of the splitters from `low` on."""
        cdef size_t high = self._tie_ends[low], middle
        while low < high:
            middle = (low + high) // 2
            if ranks_before(row, row_at(&self._splitters.columns, middle)):
                high = middle
            else:
                low = middle + 1
        return low


cdef inline uint64_t _key_of(Row row, const uint8_t *readable) noexcept nogil:
    """A row that ranks before another never has the larger key.

    Most counts are small, and leave room for the token's first seven bytes.
    """
    cdef uint64_t head = 0
    if row.count >= 128:
        return ~<uint64_t>row.count << 1 >> 1
    if row.token + 8 <= readable:
        memcpy(&head, row.token, 8)
    else:
        memcpy(&head, row.token, min(row.size, <size_t>8))
    head &= (1ULL << 8 * min(row.size, <size_t>7)) - 1
    return <uint64_t>(255 - row.count) << 56 | swap_bytes(head) >> 8
