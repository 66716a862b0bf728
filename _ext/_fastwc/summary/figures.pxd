# Figures follow a row's key, and are added up like its count: 64-bit words that together are one
# integer, lowest first. The first word is the number of distinct values, if that is known. The next
# three are the sum, if there is one. Neither can overflow, so the order of adding never matters.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.records.decimals cimport Decimal


cdef extern from *:
    ctypedef unsigned long long DoubleWord "unsigned __int128"


cdef enum:
    WORD = 8
    SUM_BYTES = 24


cdef struct Sum:
    uint64_t low, middle
    int64_t high


cdef inline Sum sum_of(Decimal number) noexcept nogil:
    cdef Sum sum
    sum.low, sum.middle, sum.high = <uint64_t>number, <uint64_t>(number >> 64), -(number < 0)
    return sum


cdef inline void add_number(Sum *sum, Decimal number) noexcept nogil:
    cdef DoubleWord low = (<DoubleWord>sum.middle << 64 | sum.low) + <DoubleWord>number
    sum.high += (low < <DoubleWord>number) - (number < 0)
    sum.low, sum.middle = <uint64_t>low, <uint64_t>(low >> 64)


cdef inline void add_figures(void *total, const void *more, size_t size) noexcept nogil:
    cdef DoubleWord carried = 0
    cdef uint64_t a, b
    cdef size_t at
    for at in range(0, size, 8):
        memcpy(&a, <uint8_t *>total + at, WORD)
        memcpy(&b, <const uint8_t *>more + at, WORD)
        carried = (carried >> 64) + a + b
        a = <uint64_t>carried
        memcpy(<uint8_t *>total + at, &a, WORD)
