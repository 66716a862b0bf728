# Most numbers are a few digits, perhaps with a minus and a mark. Reading those a word at a time
# spares the branches on their sign and length, which no CPU can predict.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from _fastwc.records.decimals cimport PLACES, Decimal
from _fastwc.values.form cimport TENS


cdef extern from *:
    unsigned int lowest_bit "__builtin_ctzll"(uint64_t word) noexcept nogil


cdef enum:
    SHORT_OVERRUN = 8  # the bytes after a text that `read_short` may load


cdef inline uint64_t _digits_of(const uint8_t *text, size_t size) noexcept nogil:
    """Return 1 to 8 bytes as a word's highest, each less the byte of a zero."""
    cdef uint64_t word
    memcpy(&word, text, 8)
    return (word ^ 0x3030303030303030ULL) << 64 - 8 * size


cdef inline uint64_t _others_in(uint64_t digits) noexcept nogil:
    """Return the highest bit of each byte that is no digit. A carry may set some after those."""
    return (digits + 0x7676767676767676ULL | digits) & 0x8080808080808080ULL


cdef inline bint are_digits(const uint8_t *text, size_t size) noexcept nogil:
    """Test 1 to 8 bytes. All of 8 must be readable."""
    return not _others_in(_digits_of(text, size))


cdef inline int64_t _value_of(uint64_t digits) noexcept nogil:
    """Join neighbours to pairs, those to fours, and those to all eight."""
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFULL
    return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFULL


cdef inline bint read_short(
    const uint8_t *text, size_t size, uint8_t mark, bint is_unsettled, Decimal *number
) noexcept nogil:
    """Read up to 8 bytes with a mark, or 16 digits without. Return whether the text was such."""
    cdef size_t is_negative = text[0] == b"-", places = 0
    cdef uint64_t digits, others, first
    cdef int64_t value
    text, size = text + is_negative, size - is_negative
    if size - 1 < 8:
        digits = _digits_of(text, size)
        others = _others_in(digits)
        if others:
            places = 7 - lowest_bit(others) // 8
            if others & others - 1 or size == 1 or text[size - 1 - places] != mark:
                return False
            if is_unsettled and places == 3:
                return False
            digits = digits & ~((others << 1) - 1) | (digits & (others >> 7) - 1) << 8
        value = _value_of(digits)
    elif size - 1 < 16:
        first, digits = _digits_of(text, size - 8), _digits_of(text + size - 8, 8)
        if _others_in(first) | _others_in(digits):
            return False
        value = _value_of(first) * 100_000_000 + _value_of(digits)
    else:
        return False
    value = (value ^ -<int64_t>is_negative) + is_negative
    number[0] = <Decimal>value * <int64_t>TENS[PLACES - places]
    return True
