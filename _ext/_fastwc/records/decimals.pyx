"""Decimal numbers as 128-bit integers, with 18 places and 38 digits in all.

It reads the plain form of numbers: a sign, digits with a point, and an exponent.
"""

from libc.stdint cimport int64_t, uint64_t

cdef enum:
    EXPONENT_DIGITS = 9
    WORD_DIGITS = 19  # This many always fit in 64 bits.

cdef Decimal POWERS[DIGITS + 1]
POWERS[0] = 1
for power in range(DIGITS):
    POWERS[power + 1] = POWERS[power] * 10


cdef struct Digits:
    const uint8_t *start  # There may be a point among them.
    int64_t count
    int64_t exponent  # of the last one
    uint64_t word  # their value, if they are at most WORD_DIGITS


def scaled(bytes text not None):
    """Return a number times 10**18, and whether that is exact. None if it is none, or too large."""
    cdef Decimal number
    cdef Precision precision = parse_decimal(text, len(text), &number)
    return (number, precision == EXACT) if precision in (EXACT, ROUNDED) else None


cdef Precision parse_decimal(const uint8_t *text, size_t size, Decimal *number) noexcept nogil:
    """Set `number` if the result is EXACT or ROUNDED."""
    cdef const uint8_t *end = text + size
    cdef Digits digits
    cdef bint negative
    cdef int64_t shift
    cdef Precision precision
    while text < end and text[0] == b" ":
        text += 1
    while text < end and end[-1] == b" ":
        end -= 1
    negative = text < end and text[0] == b"-"
    if not _read_digits(_after_sign(text, end), end, &digits):
        return NOT_A_NUMBER
    shift = digits.exponent + PLACES
    if digits.count <= WORD_DIGITS and 0 <= shift <= DIGITS - WORD_DIGITS:
        number[0], precision = <Decimal>digits.word * POWERS[shift], EXACT
    else:
        precision = _scale(digits, number)
    if negative:
        number[0] = -number[0]
    return precision


cdef inline bint _read_digits(const uint8_t *at, const uint8_t *end, Digits *digits) noexcept nogil:
    """Return whether the text is a number with no sign."""
    cdef const uint8_t *start
    cdef uint64_t exponent = 0
    cdef bint negative
    digits.start, digits.word = at, 0
    at = _after_digits(at, end, &digits.word)
    digits.count, digits.exponent = at - digits.start, 0
    if at < end and at[0] == b".":
        start, at = at + 1, _after_digits(at + 1, end, &digits.word)
        digits.count += at - start
        digits.exponent = start - at
    if at < end and at[0] in b"eE":
        negative = at + 1 < end and at[1] == b"-"
        start = _after_sign(at + 1, end)
        at = _after_digits(start, end, &exponent)
        if not 1 <= at - start <= EXPONENT_DIGITS:
            return False
        digits.exponent += -<int64_t>exponent if negative else <int64_t>exponent
    return at == end and digits.count > 0


cdef Precision _scale(Digits digits, Decimal *number) noexcept nogil:
    cdef int64_t shift = digits.exponent + PLACES, i
    cdef int64_t kept = digits.count + min(shift, 0)  # the digits within the places
    cdef const uint8_t *at = digits.start
    cdef Decimal value = 0
    cdef uint8_t digit, first_lost = 0, others_lost = 0
    number[0] = 0
    for i in range(digits.count):
        if at[0] == b".":
            at += 1
        digit, at = at[0] & 0xF, at + 1
        if i < kept:
            if value >= POWERS[DIGITS - 1]:
                return TOO_LARGE
            value = value * 10 + digit
        elif i == kept:
            first_lost = digit
        else:
            others_lost |= digit
    if first_lost > 5 or first_lost == 5 and (others_lost or value & 1):
        value += 1
    shift = min(max(shift, 0), DIGITS)
    if value >= POWERS[DIGITS - shift]:
        return TOO_LARGE
    number[0] = value * POWERS[shift]
    return ROUNDED if first_lost or others_lost else EXACT


cdef inline const uint8_t *_after_sign(const uint8_t *at, const uint8_t *end) noexcept nogil:
    return at + 1 if at < end and at[0] in b"+-" else at


cdef inline const uint8_t *_after_digits(
    const uint8_t *at, const uint8_t *end, uint64_t *word
) noexcept nogil:
    """Append the digits to `word`, which may wrap around."""
    cdef uint64_t value = word[0]
    while at < end and b"0" <= at[0] <= b"9":
        value = value * 10 + (at[0] & 0xF)
        at += 1
    word[0] = value
    return at
