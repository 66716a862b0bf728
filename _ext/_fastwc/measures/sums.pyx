"""The measure of `--sum`."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from _fastwc.measures.measure cimport Measure
from _fastwc.measures.total cimport SUM_BYTES, Sum, add_number, add_sum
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
        cdef Sum sum = _load(state)
        cdef size_t i
        for i in range(count):
            if values[i].kind == AMOUNT:
                add_number(&sum, amount_of(batch, values[i]).number)
        memcpy(state, &sum, SUM_BYTES)

    cdef void combine(self, uint8_t *state, const uint8_t *other) noexcept nogil:
        cdef Sum sum = _load(state)
        add_sum(&sum, _load(other))
        memcpy(state, &sum, SUM_BYTES)

    cdef int finish(self, const uint8_t *state, uint8_t *figures) except -1 nogil:
        cdef Decimal number
        memcpy(&number, state, sizeof(Decimal))
        if _load(state).high != -(number < 0) or not -LIMIT < number < LIMIT:
            with gil:
                raise self._overflow()
        memcpy(figures, &number, sizeof(Decimal))
        return 0


cdef inline Sum _load(const uint8_t *state) noexcept nogil:
    cdef Sum sum
    memcpy(&sum, state, SUM_BYTES)
    return sum
