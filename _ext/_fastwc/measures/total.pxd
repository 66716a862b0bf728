# A total of decimals has 192 bits. It cannot overflow, so the order of adding never matters.

from libc.stdint cimport int64_t, uint64_t

from _fastwc.records.decimals cimport Decimal


cdef extern from *:
    ctypedef unsigned long long DoubleWord "unsigned __int128"


cdef enum:
    SUM_BYTES = 24


cdef struct Sum:
    uint64_t low, middle
    int64_t high


cdef inline Sum sum_of(Decimal number) noexcept nogil:
    cdef Sum sum
    sum.low, sum.middle, sum.high = <uint64_t>number, <uint64_t>(number >> 64), -(number < 0)
    return sum


cdef inline void add_sum(Sum *sum, Sum more) noexcept nogil:
    cdef DoubleWord added = <DoubleWord>more.middle << 64 | more.low
    cdef DoubleWord low = (<DoubleWord>sum.middle << 64 | sum.low) + added
    sum.high += more.high + (low < added)
    sum.low, sum.middle = <uint64_t>low, <uint64_t>(low >> 64)


cdef inline void add_number(Sum *sum, Decimal number) noexcept nogil:
    add_sum(sum, sum_of(number))
