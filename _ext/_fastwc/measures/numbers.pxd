from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, append, append_number
from _fastwc.records.decimals cimport Decimal

cdef enum:
    WIDE = 255  # No measure has this number.


cdef class Numbers:
    cdef size_t length
    cdef Decimal *block
    cdef size_t _selected  # No number before this place is above any from it on.
    cdef bint _is_read
    cdef uint64_t _random

    cdef void hold(self, Decimal *numbers, size_t length) noexcept
    cdef Py_ssize_t next_block(self) except -1
    cdef Decimal select(self, size_t rank) except? -1


cdef inline int append_entry(Buffer entries, size_t measure, Decimal number) except -1 nogil:
    """An entry is a word: its measure in the lowest byte, and above that its number in millionths.

    For any other number that byte is WIDE, the measure is above it, and 16 bytes follow. The
    product below divides by 10**12 wherever that leaves no remainder: its factor is the inverse
    of 5**12, modulo 2**64.
    """
    cdef uint64_t word = <uint64_t>(number >> 12) * 0x3662E0E1CF503EB1ULL << 8
    if <Decimal>(<int64_t>word >> 8) * 1_000_000_000_000LL == number:
        return append_number(entries, word | measure)
    append_number(entries, measure << 8 | WIDE)
    return append(entries, &number, sizeof(number))


cdef inline const uint8_t *read_entry(const uint8_t *at, size_t *measure, Decimal *number) noexcept nogil:
    """Return the end of the entry."""
    cdef int64_t word
    memcpy(&word, at, sizeof(word))
    if word & 0xFF != WIDE:
        measure[0], number[0] = word & 0xFF, <Decimal>(word >> 8) * 1_000_000_000_000LL
        return at + sizeof(word)
    measure[0] = word >> 8
    memcpy(number, at + sizeof(word), sizeof(Decimal))
    return at + sizeof(word) + sizeof(Decimal)
