"""The measure of `--sum`."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from _fastwc.measures.measure cimport Measure
from _fastwc.measures.numbers cimport Numbers
from _fastwc.measures.total cimport SUM_BYTES, Sum, add_sum, sum_of
from _fastwc.records.batch cimport AMOUNT, Batch, Value, amount_of
from _fastwc.records.decimals cimport DIGITS, Decimal

cdef Decimal LIMIT = 10 ** <object>DIGITS


@cython.final
cdef class Sums(Measure):
    cdef object _overflow

    def __cinit__(self, overflow):
        """`overflow()` makes the error for a sum that has too many digits."""
        self.state_bytes, self.figure_bytes, self._overflow = SUM_BYTES, sizeof(Decimal), overflow

    cdef void add(self, uint8_t *state, Batch batch, const Value *values, size_t count) noexcept nogil:
        cdef size_t i
        for i in range(count):
            if values[i].kind == AMOUNT:
                _add(state, sum_of(amount_of(batch, values[i]).number))

    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil:
        _add(state, _load(other))

    cdef int finish(self, const uint8_t *state, Numbers numbers, uint8_t *figures) except -1:
        cdef Decimal number
        memcpy(&number, state, sizeof(Decimal))
        if _load(state).high != -(number < 0) or not -LIMIT < number < LIMIT:
            raise self._overflow()
        memcpy(figures, &number, sizeof(Decimal))
        return 0


cdef inline Sum _load(const uint8_t *state) noexcept nogil:
    """A word at a time: a wider load would have to wait for the narrower stores before it."""
    cdef Sum sum
    memcpy(&sum.low, state, 8)
    memcpy(&sum.middle, state + 8, 8)
    memcpy(&sum.high, state + 16, 8)
    return sum


cdef inline void _add(uint8_t *state, Sum more) noexcept nogil:
    cdef Sum sum = _load(state)
    add_sum(&sum, more)
    memcpy(state, &sum.low, 8)
    memcpy(state + 8, &sum.middle, 8)
    memcpy(state + 16, &sum.high, 8)
