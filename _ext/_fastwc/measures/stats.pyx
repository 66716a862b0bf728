"""The measure of `--stats`."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.measures.measure cimport Measure
from _fastwc.measures.numbers cimport Numbers
from _fastwc.measures.total cimport DoubleWord, Sum, add_number, sum_of
from _fastwc.records.decimals cimport Decimal


cdef struct Figures:
    Decimal min, mean, p50, p95, p99, max


@cython.final
cdef class Stats(Measure):
    def __cinit__(self):
        self.keeps_numbers, self.figure_bytes = True, sizeof(Figures)

    cdef int finish(self, const uint8_t *state, Numbers numbers, uint8_t *figures) except -1:
        cdef Decimal null = <Decimal>(<DoubleWord>1 << 127)
        cdef Figures found = Figures(null, null, null, null, null, null)
        cdef size_t count = numbers.length
        cdef Sum total = sum_of(0)
        cdef Py_ssize_t length, i
        if count:
            found.min = ~null
            while length := numbers.next_block():
                for i in range(length):
                    add_number(&total, numbers.block[i])
                    found.min = min(found.min, numbers.block[i])
                    found.max = max(found.max, numbers.block[i])
            found.mean = _mean(total, count)
            found.p50 = numbers.select((count * 50 - 1) // 100)
            found.p95 = numbers.select((count * 95 - 1) // 100)
            found.p99 = numbers.select((count * 99 - 1) // 100)
        memcpy(figures, &found, sizeof(found))
        return 0


cdef Decimal _mean(Sum total, uint64_t count) noexcept:
    """Divide a word at a time, and round half to even."""
    cdef bint is_negative = total.high < 0
    if is_negative:
        total = Sum(~total.low, ~total.middle, ~total.high)
        add_number(&total, 1)
    cdef DoubleWord rest = <DoubleWord>total.high << 64 | total.middle
    cdef DoubleWord mean = rest // count << 64
    rest = rest % count << 64 | total.low
    mean |= rest // count
    mean += 2 * (rest % count) + (mean & 1) > count
    return -<Decimal>mean if is_negative else <Decimal>mean
