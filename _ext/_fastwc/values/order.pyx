"""The keys that put values in order. `fastwc.inputs.records.values.order` is the specification."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from _fastwc.buffers cimport append, append_number
from _fastwc.records.decimals cimport DIGITS, EXACT, NOT_A_NUMBER, PLACES, Decimal
from _fastwc.rows cimport swap_bytes
from _fastwc.values.form cimport TENS, Cursor, Form, is_digit, skip, take_digits

cdef Decimal LEAST = 10 ** <object>(DIGITS - 1)  # of the numbers that have all digits
cdef Decimal STEP_LIMITS[17]  # A number below one of these has room for so many more digits.
for places in range(1, 17):
    STEP_LIMITS[places] = LEAST // TENS[places - 1]

cdef uint64_t SIGNS[256]  # a bit for each byte from the space to `?`; 0xEF may start a digit
for byte in range(256):
    SIGNS[byte] = 1ULL << <int>byte if 32 <= byte < 64 else 1ULL << 48 if byte == 0xEF else 0
cdef uint64_t DIGIT_SIGNS = 0x3FFULL << 48


cdef struct Scientific:
    bint is_negative
    int64_t exponent  # of the first digit
    Decimal digits  # DIGITS of them, or 0


@cython.final
cdef class Orderer:
    """`literals` has for each form some bytes without which it reads no text."""

    def __cinit__(self, kinds, forms, literals):
        cdef uint8_t kind
        cdef bytes needed
        self._forms, self._kinds, self._needs = Forms(forms), Buffer(), Buffer()
        for kind, needed in zip(kinds, literals):
            append(self._kinds, &kind, 1)
            append_number(self._needs, _signs_in(needed, len(needed)) & ~DIGIT_SIGNS)
        if self._kinds.size != self._forms.count:
            raise ValueError("each form needs its kind")

    def key(self, bytes text not None):
        cdef uint8_t key[KEY_BYTES]
        return key[:KEY_BYTES] if self.find_key(text, len(text), key) else b""

    cdef int find_key(self, const uint8_t *text, size_t size, uint8_t *key) except -1 nogil:
        """Return whether a text has one."""
        cdef Decimal number = 0
        cdef size_t i
        cdef int precision
        cdef uint64_t signs = _signs_in(text, size)
        if not signs & DIGIT_SIGNS:
            return False
        for i in range(self._forms.count):
            if (<const uint64_t *>self._needs.data)[i] & ~signs:
                continue
            precision = (<Form>self._forms.items[i]).read(text, size, &number)
            if precision == EXACT:
                _write_key(self._kinds.data[i], _of_exact(number), key)
            elif precision != NOT_A_NUMBER:
                _write_key(self._kinds.data[i], _of_text((<Form>self._forms.items[i]).plain), key)
            if precision != NOT_A_NUMBER:
                return True
        return False


cdef inline uint64_t _signs_in(const uint8_t *text, size_t size) noexcept nogil:
    cdef uint64_t signs = 0
    cdef size_t i
    for i in range(size):
        signs |= SIGNS[text[i]]
    return signs


cdef inline Scientific _of_exact(Decimal number) noexcept nogil:
    cdef Scientific found
    cdef int step = 16
    found.is_negative, found.digits = number < 0, -number if number < 0 else number
    found.exponent = DIGITS - 1 - PLACES
    while step and found.digits:
        if found.digits < STEP_LIMITS[step]:
            found.digits *= TENS[step]
            found.exponent -= step
        else:
            step //= 2
    return found


cdef Scientific _of_text(Buffer plain) noexcept nogil:
    """Read a number in the form of `parse_decimal`, of any size."""
    cdef Cursor cursor
    cdef Scientific found
    cdef uint64_t exponent = 0
    cdef bint is_fraction = False, is_small
    cursor.at, cursor.end = plain.data, plain.data + plain.size
    found.is_negative, found.exponent, found.digits = skip(&cursor, b"-"), -1, 0
    while cursor.at < cursor.end and cursor.at[0] not in b"eE":
        if not is_digit(cursor.at[0]):
            is_fraction = cursor.at[0] == b"."
        elif found.digits or cursor.at[0] != b"0":
            found.exponent += not is_fraction
            if found.digits < LEAST:
                found.digits = found.digits * 10 + (cursor.at[0] & 0xF)
        else:
            found.exponent -= is_fraction
        cursor.at += 1
    if skip(&cursor, b"e") or skip(&cursor, b"E"):
        is_small = not skip(&cursor, b"+") and skip(&cursor, b"-")
        take_digits(&cursor, &exponent)
        found.exponent += -<int64_t>exponent if is_small else <int64_t>exponent
    while 0 < found.digits < LEAST:
        found.digits *= 10
    return found


cdef inline void _write_key(uint8_t kind, Scientific number, uint8_t *key) noexcept nogil:
    cdef uint64_t flip = ~0ULL if number.is_negative else 0
    cdef uint64_t words[3]
    if not number.digits:
        memset(key, 0, KEY_BYTES)
        key[0] = 3 * kind + 1
        return
    words[0] = swap_bytes(<uint64_t>(number.exponent + (1LL << 31)) ^ flip)
    words[1] = swap_bytes(<uint64_t>(number.digits >> 64) ^ flip)
    words[2] = swap_bytes(<uint64_t>number.digits ^ flip)
    key[0] = 3 * kind + 2 * (not number.is_negative)
    memcpy(key + 1, <const uint8_t *>words + sizeof(uint32_t), KEY_BYTES - 1)
