from libc.stdint cimport uint8_t


cdef extern from *:
    ctypedef long long Decimal "__int128"  # a number times 10**PLACES


cdef enum:
    PLACES = 18
    DIGITS = 38


cdef enum Precision:
    NOT_A_NUMBER
    EXACT
    ROUNDED  # half to even
    TOO_LARGE


cdef Precision parse_decimal(const uint8_t *text, size_t size, Decimal *number) noexcept nogil
