cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from _fastwc.buffers cimport Buffer
from _fastwc.records.decimals cimport NOT_A_NUMBER, Decimal


cdef class Form:
    # After a reading that is not EXACT, this is the number in the form of `parse_decimal`.
    cdef Buffer plain

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil


@cython.final
cdef class Forms:
    cdef list _owners
    cdef Buffer _buffer
    cdef void **items
    cdef size_t count


cdef inline int read_by_any(
    Forms forms, const uint8_t *text, size_t size, Decimal *number
) except -1 nogil:
    """Return the Precision of the first form that reads a text."""
    cdef size_t i
    cdef int precision
    for i in range(forms.count):
        precision = (<Form>forms.items[i]).read(text, size, number)
        if precision != NOT_A_NUMBER:
            return precision
    return NOT_A_NUMBER


cdef bint is_absent(const uint8_t *text, size_t size) noexcept nogil


cdef struct Cursor:
    const uint8_t *at
    const uint8_t *end


cdef inline Cursor without_spaces(const uint8_t *text, size_t size) noexcept nogil:
    cdef Cursor cursor
    cursor.at, cursor.end = text, text + size
    skip_spaces(&cursor)
    while cursor.at < cursor.end and cursor.end[-1] == b" ":
        cursor.end -= 1
    return cursor


cdef inline bint skip(Cursor *cursor, uint8_t byte) noexcept nogil:
    if cursor.at == cursor.end or cursor.at[0] != byte:
        return False
    cursor.at += 1
    return True


cdef inline bint skip_spaces(Cursor *cursor) noexcept nogil:
    cdef const uint8_t *start = cursor.at
    while skip(cursor, b" "):
        pass
    return cursor.at > start


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - 48) < 10


cdef inline uint8_t lower(uint8_t byte) noexcept nogil:
    return byte | 32 if <uint8_t>(byte - 65) < 26 else byte


cdef inline size_t take_digits(Cursor *cursor, uint64_t *word) noexcept nogil:
    """Append a run of digits to `word`, which may wrap around. Return how many there were."""
    cdef const uint8_t *start = cursor.at
    cdef const uint8_t *at = start
    cdef uint64_t value = word[0]
    while at < cursor.end and is_digit(at[0]):
        value = value * 10 + (at[0] & 0xF)
        at += 1
    word[0], cursor.at = value, at
    return at - start


cdef extern from *:
    """
    static const uint64_t TENS[] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
        100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
        10000000000000000, 100000000000000000, 1000000000000000000,
    };
    """
    const uint64_t TENS[19]


cdef inline bint take_fraction(Cursor *cursor, size_t places, uint64_t *fraction) noexcept nogil:
    """Read the digits after a mark, and keep up to 18 places. Return whether there were any."""
    cdef size_t count = 0
    cdef uint64_t value = 0
    while cursor.at < cursor.end and is_digit(cursor.at[0]):
        if count < places:
            value = value * 10 + (cursor.at[0] & 0xF)
        count += 1
        cursor.at += 1
    fraction[0] = value * TENS[places - min(count, places)]
    return count > 0
