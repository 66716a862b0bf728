"""G² of pairs of tokens, and of one text against another.

`fastwc.counting.measures.association` is the plain twin, and agrees to the bit.
"""

cimport cython
from libc.math cimport log1p
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from _fastwc.buffers cimport Buffer, View, append, append_number, room
from _fastwc.count.table cimport Table
from _fastwc.rows cimport OVERRUN, Row, RowsView, RowWriter, copy_token, row_at, swap_bytes
from _fastwc.summary.cells cimport append_cell


cdef extern from *:
    ctypedef long long Wide "__int128"
    uint32_t swap_four_bytes "__builtin_bswap32"(uint32_t) nogil


cdef struct Pair:
    int64_t count
    uint8_t *text  # padded
    size_t joint, size


@cython.final
cdef class Margins:
    cdef Table _firsts, _seconds
    cdef Buffer _copy
    cdef uint8_t _joint
    cdef int64_t _total

    def __cinit__(self, bytes joint, int64_t total, uint64_t seed):
        self._firsts, self._seconds, self._copy = Table(seed), Table(seed), Buffer()
        self._joint, self._total = ord(joint), total

    @property
    def nbytes(self):
        return self._firsts.nbytes + self._seconds.nbytes

    def want(self, pairs):
        cdef RowsView view = RowsView(pairs)
        cdef size_t i
        cdef Pair pair
        with nogil:
            for i in range(view.columns.length):
                self._read(view, i, &pair)
                self._first(pair, True)
                self._second(pair, True)

    def add(self, pairs):
        cdef RowsView view = RowsView(pairs)
        cdef int64_t *margin
        cdef size_t i
        cdef Pair pair
        with nogil:
            for i in range(view.columns.length):
                self._read(view, i, &pair)
                if margin := self._first(pair, False):
                    margin[0] += pair.count
                if margin := self._second(pair, False):
                    margin[0] += pair.count

    def scores(self, pairs):
        cdef RowsView view = RowsView(pairs)
        cdef Buffer scores = Buffer()
        cdef double score
        cdef size_t i
        cdef Pair pair
        for i in range(view.columns.length):
            self._read(view, i, &pair)
            score = self._score(pair)
            append(scores, &score, sizeof(score))
        return memoryview(scores).cast("d")

    def summary_rows(self, pairs, double least):
        cdef RowsView view = RowsView(pairs)
        cdef RowWriter writer = RowWriter()
        cdef double score
        cdef size_t i
        cdef Pair pair
        with nogil:
            for i in range(view.columns.length):
                self._read(view, i, &pair)
                score = self._score(pair)
                if score >= least:
                    _write(writer, pair, score)
        return writer.finish()

    cdef inline int _read(self, RowsView view, size_t index, Pair *pair) except -1 nogil:
        """The pair is valid until the next call."""
        cdef Row row = row_at(&view.columns, index)
        cdef uint8_t *text = room(self._copy, row.size + OVERRUN)
        cdef uint8_t *end = copy_token(text, row, view.columns.readable)
        cdef uint8_t *joint = <uint8_t *>memchr(text, self._joint, row.size)
        if joint == NULL or memchr(joint + 1, self._joint, end - joint - 1):
            with gil:
                raise LookupError(text[: row.size])
        pair[0] = Pair(row.count, text, joint - text, row.size)
        return 0

    cdef inline int64_t *_first(self, Pair pair, bint create) except? NULL nogil:
        return self._firsts.count_of(pair.text, pair.joint, create)

    cdef inline int64_t *_second(self, Pair pair, bint create) except? NULL nogil:
        return self._seconds.count_of(pair.text + pair.joint + 1, pair.size - pair.joint - 1, create)

    cdef double _score(self, Pair pair) except? -1 nogil:
        cdef int64_t *first = self._first(pair, False)
        cdef int64_t *second = self._second(pair, False)
        if first == NULL or second == NULL:
            raise ValueError("a pair that was not wanted has no score")
        return _g2(pair.count, first[0], second[0], self._total)


def contrasts(rows, counts_b, totals):
    cdef RowsView a = RowsView(rows)
    cdef View b = View(counts_b)
    cdef int64_t total_a = totals[0], total_b = totals[1]
    cdef Buffer scores = Buffer()
    cdef double score
    cdef Wide in_a, in_b
    cdef size_t i
    if b.size != a.columns.length * sizeof(int64_t):
        raise ValueError("each row needs one count in B")
    with nogil:
        for i in range(a.columns.length):
            in_a, in_b = a.columns.counts[i], (<const int64_t *>b.data)[i]
            score = _g2(in_a, in_a + in_b, total_a, <Wide>total_a + total_b)
            append(scores, &score, sizeof(score))
    return memoryview(scores).cast("d")


cdef double _g2(Wide count, Wide first, Wide second, Wide total) noexcept nogil:
    cdef double excess = <double>(count * total - first * second)
    if excess <= 0:
        return -1
    cdef double both = _term(count, excess, first, second)
    cdef double neither = _term(total - first - second + count, excess, total - first, total - second)
    cdef double only_first = _term(first - count, -excess, first, total - second)
    cdef double only_second = _term(second - count, -excess, total - first, second)
    return max(2 * ((both + neither) + (only_first + only_second)), 0.0)


cdef inline double _term(double observed, double over, double row, double column) noexcept nogil:
    # The term is volatile so that no compiler fuses the product with the sum, and rounds otherwise.
    cdef volatile double term = 0
    if observed:
        term = observed * log1p(over / (row * column))
    return term


cdef int _write(RowWriter writer, Pair pair, double score) except -1 nogil:
    cdef uint32_t first_size = swap_four_bytes(pair.joint)
    cdef uint64_t bits
    memcpy(&bits, &score, sizeof(bits))
    pair.text[pair.joint] = b" "
    append_number(writer.data, swap_bytes(~bits))
    append_cell(writer.data, pair.text, pair.size)
    append_number(writer.data, pair.count)
    append_number(writer.data, bits)
    append(writer.data, &first_size, sizeof(first_size))
    append_number(writer.offsets, writer.data.size)
    return append_number(writer.counts, 1)
