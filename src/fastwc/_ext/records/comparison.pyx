"""A `--where` over a batch. `fastwc.inputs.records.conditions` is the specification."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from fastwc._ext.records.batch cimport NUMBER, OBJECT, Batch, Value, elements, move_record, values_of
from fastwc._ext.buffers cimport View
from fastwc._ext.records.decimals cimport (
    EXACT,
    NOT_A_NUMBER,
    ROUNDED,
    Decimal,
    Precision,
    parse_decimal,
)

cdef enum:
    LESS = 1
    EQUAL = 2
    GREATER = 4

# For each operator, the outcomes of a comparison that satisfy it. A search has none.
_SATISFYING = {
    "=": EQUAL,
    "<": LESS,
    "<=": LESS | EQUAL,
    ">": GREATER,
    ">=": GREATER | EQUAL,
    "~": 0,
}


@cython.final
cdef class ValueFilter:
    """Tests values against an operand.

    `in_python(text, is_number)` decides a search, and numbers that 128 bits cannot tell apart.
    """

    cdef View _operand
    cdef Decimal _number
    cdef Precision _precision
    cdef int _satisfying
    cdef bint _negated
    cdef object _in_python

    def __cinit__(self, str operator not None, bytes operand not None, in_python):
        self._negated = operator.startswith("!")
        self._satisfying = _SATISFYING[operator.removeprefix("!")]
        self._operand, self._in_python = View(operand), in_python
        self._precision = parse_decimal(operand, len(operand), &self._number)

    def keep(self, Batch batch not None, size_t column):
        """Keep the records whose value in a column passes."""
        cdef size_t record, kept = 0
        if column >= batch.width:
            raise IndexError(column)
        with nogil:
            for record in range(batch.count):
                if self._passes(batch, values_of(batch, record) + column):
                    move_record(batch, record, kept)
                    kept += 1
            batch.truncate(kept)

    cdef inline int _passes(self, Batch batch, const Value *value) except -1 nogil:
        cdef size_t count, i
        cdef const Value *given = elements(batch, value, &count)
        if value.kind == OBJECT:
            return True
        for i in range(count):
            if self._holds(batch.text.data, given[i]):
                return not self._negated
        return self._negated

    cdef inline int _holds(self, const uint8_t *batch_text, Value value) except -1 nogil:
        cdef const uint8_t *text = batch_text + value.start
        cdef size_t size = value.end - value.start
        cdef Decimal number
        cdef Precision precision
        if not self._satisfying:
            return self._ask_python(text, size, value.kind == NUMBER)
        if self._satisfying == EQUAL and (self._precision == NOT_A_NUMBER or value.kind != NUMBER):
            return size == self._operand.size and memcmp(text, self._operand.data, size) == 0
        if self._precision == NOT_A_NUMBER:
            return _order_of_texts(text, size, self._operand) & self._satisfying != 0
        precision = parse_decimal(text, size, &number)
        if precision == NOT_A_NUMBER:
            return False
        if precision in (EXACT, ROUNDED) and self._precision in (EXACT, ROUNDED):
            if number != self._number:  # Rounding never reverses an order.
                return (LESS if number < self._number else GREATER) & self._satisfying != 0
            if precision == EXACT and self._precision == EXACT:
                return EQUAL & self._satisfying != 0
        return self._ask_python(text, size, value.kind == NUMBER)

    cdef int _ask_python(self, const uint8_t *text, size_t size, bint is_number) except -1 with gil:
        return bool(self._in_python(text[:size], is_number))


cdef inline int _order_of_texts(const uint8_t *text, size_t size, View other) noexcept nogil:
    cdef int order = memcmp(text, other.data, min(size, other.size))
    if order:
        return LESS if order < 0 else GREATER
    if size == other.size:
        return EQUAL
    return LESS if size < other.size else GREATER
