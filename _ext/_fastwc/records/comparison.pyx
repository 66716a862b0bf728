"""A `--where` over a batch. `fastwc.inputs.records.where.comparison` is the specification."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport Buffer, append
from _fastwc.formats.parser cimport Name, is_named
from _fastwc.records.batch cimport (
    AMOUNT, MISFIT, OBJECT, Amount, Batch, Value, amount_of, elements, move_record, values_of,
)
from _fastwc.records.decimals cimport EXACT, ROUNDED, TOO_LARGE, Decimal, parse_decimal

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


cdef struct Text:
    const uint8_t *data
    size_t size


@cython.final
cdef class ValueFilter:
    """Tests values against the operands of a comparison. Only `=` may have several.

    Python decides a search, and numbers that 128 bits cannot tell apart.
    """

    cdef object _comparison
    cdef Buffer _texts, _numbers  # each in ascending order
    cdef size_t _text_count, _number_count
    cdef int _precision  # the least of the numbers
    cdef int _satisfying
    cdef bint _negated

    def __cinit__(self, comparison):
        cdef Text text
        cdef Decimal number = 0
        cdef bytes operand
        self._comparison, self._texts, self._numbers = comparison, Buffer(), Buffer()
        self._negated = comparison.operator.startswith("!")
        self._satisfying = _SATISFYING[comparison.operator.removeprefix("!")]
        self._text_count, self._number_count = len(comparison.texts), len(comparison.numbers)
        for operand in sorted(comparison.texts):
            text.data, text.size = operand, len(operand)
            append(self._texts, &text, sizeof(Text))
        self._precision = EXACT
        for operand in [f"{exact:E}".encode() for exact in sorted(comparison.numbers)]:
            precision = parse_decimal(operand, len(operand), &number) or TOO_LARGE
            self._precision = max(self._precision, precision)
            append(self._numbers, &number, sizeof(Decimal))

    def keep(self, Batch batch not None, size_t column):
        """Keep the records whose value in a column passes."""
        cdef size_t record, kept = 0
        if column >= batch.width:
            raise IndexError(column)
        cdef bint is_one = (
            self._number_count == 1 and self._precision == EXACT and not self._text_count
        )
        cdef Decimal number, operand = (<const Decimal *>self._numbers.data)[0] if is_one else 0
        cdef unsigned outcomes = ~self._satisfying if self._negated else self._satisfying
        cdef const Value *value
        cdef const Amount *amount
        with nogil:
            for record in range(batch.count):
                value = values_of(batch, record) + column
                amount = amount_of(batch, value[0]) if is_one and value.kind == AMOUNT else NULL
                if amount and amount.precision == EXACT:
                    # Which records pass is hard to predict, so this has no branch on that.
                    number = amount.number
                    move_record(batch, record, kept)
                    kept += outcomes >> (number >= operand) + (number > operand) & 1
                elif self._passes(batch, value):
                    move_record(batch, record, kept)
                    kept += 1
            batch.truncate(kept)

    cdef inline int _passes(self, Batch batch, const Value *value) except -1 nogil:
        cdef size_t count, i
        cdef const Value *given = elements(batch, value, &count)
        cdef bint holds = False
        if value.kind == OBJECT:
            return True
        for i in range(count):
            if given[i].kind == MISFIT:
                return True
            holds = holds or self._holds(batch, given[i])
        return holds != self._negated

    cdef inline int _holds(self, Batch batch, Value value) except -1 nogil:
        if value.kind == AMOUNT:
            if self._number_count and self._holds_for_number(batch, amount_of(batch, value)):
                return True
            value = amount_of(batch, value).source
        if not self._satisfying:
            return self._search(batch, value)
        if not self._text_count:
            return False
        return self._holds_for_text(batch.text.data + value.start, value.end - value.start)

    cdef inline int _holds_for_number(self, Batch batch, const Amount *amount) except -1 nogil:
        cdef const Decimal *operand = <const Decimal *>self._numbers.data
        cdef size_t count = self._number_count
        cdef Decimal number = amount.number
        if amount.precision == TOO_LARGE or self._precision == TOO_LARGE:
            return self._ask_python(batch, amount)
        while count > 1:
            operand += count // 2 if operand[count // 2] <= number else 0
            count -= count // 2
        if number != operand[0]:  # Rounding never reverses an order.
            return (LESS if number < operand[0] else GREATER) & self._satisfying != 0
        if amount.precision == ROUNDED or self._precision == ROUNDED:
            return self._ask_python(batch, amount)
        return EQUAL & self._satisfying != 0

    cdef inline bint _holds_for_text(self, const uint8_t *text, size_t size) noexcept nogil:
        cdef const Text *operand = <const Text *>self._texts.data
        cdef size_t count = self._text_count
        while count > 1:
            operand += count // 2 if _order_of_texts(text, size, operand[count // 2]) != LESS else 0
            count -= count // 2
        if self._satisfying == EQUAL:
            return is_named(Name(operand.data, operand.size), text, size)
        return _order_of_texts(text, size, operand[0]) & self._satisfying != 0

    cdef int _search(self, Batch batch, Value value) except -1 with gil:
        return bool(self._comparison.holds(batch.text.data[value.start : value.end]))

    cdef int _ask_python(self, Batch batch, const Amount *amount) except -1 with gil:
        value = amount.number if amount.precision == EXACT else batch.to_python(amount.source)
        return bool(self._comparison.holds_exactly(value))


cdef inline int _order_of_texts(const uint8_t *text, size_t size, Text other) noexcept nogil:
    cdef int order = memcmp(text, other.data, min(size, other.size))
    if order:
        return LESS if order < 0 else GREATER
    if size == other.size:
        return EQUAL
    return LESS if size < other.size else GREATER
