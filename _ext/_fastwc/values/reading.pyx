"""Reads a column as numbers or times. `fastwc.inputs.records.values.reading` is the specification."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from _fastwc.buffers cimport append, room
from _fastwc.records.batch cimport (
    AMOUNT, LIST, MISFIT, NUMBER, TEXT, Batch, Value, amount_of, item_count, make_amount, values_of,
)
from _fastwc.records.decimals cimport EXACT, NOT_A_NUMBER, TOO_LARGE, Decimal
from _fastwc.values.form cimport Form, Forms, is_absent, read_by_any
from _fastwc.values.short cimport SHORT_OVERRUN, read_short


@cython.final
cdef class ColumnReader:
    """`typed`, if given, reads the values whose type says that they are numbers.

    `mark` is that of the first form, if that is of bare numbers.
    """

    cdef Forms _forms, _rivals
    cdef Form _typed
    cdef bint _is_strict, _is_summed, _is_unsettled
    cdef uint8_t _mark  # or 0

    def __cinit__(self, forms, rivals, Form typed, str mark, bint is_strict, bint is_summed):
        self._forms, self._rivals, self._typed = Forms(forms), Forms(rivals), typed
        self._is_strict, self._is_summed = is_strict, is_summed
        self._mark, self._is_unsettled = 0 if mark is None else ord(mark or "."), mark == ""

    def apply(self, Batch batch not None, size_t column):
        cdef size_t record
        cdef Value *value
        cdef Decimal number = 0
        if column >= batch.width:
            raise IndexError(column)
        with nogil:
            room(batch.text, SHORT_OVERRUN + 1)
            for record in range(batch.count):
                value = values_of(batch, record) + column
                if value.kind == LIST:
                    self._read_list(batch, value)
                elif self._is_short(batch, value[0], &number):
                    make_amount(batch, value, number, EXACT)
                else:
                    self._read(batch, value)

    cdef inline bint _is_short(self, Batch batch, Value value, Decimal *number) noexcept nogil:
        cdef const uint8_t *text
        cdef bint is_typed = value.kind == NUMBER
        if not self._mark or not (is_typed or value.kind == TEXT):
            return False
        text = batch.text.data + value.start
        cdef uint8_t mark = c"." if is_typed else self._mark
        return read_short(text, value.end - value.start, mark, self._is_unsettled, number)

    cdef int _read_list(self, Batch batch, Value *value) except -1 nogil:
        """A list gets new items, since other columns may share it."""
        cdef size_t first = item_count(batch), i
        cdef Value item
        for i in range(value.start, value.end):
            item = (<const Value *>batch.items.data)[i]
            self._read(batch, &item)
            append(batch.items, &item, sizeof(Value))
        value.start, value.end = first, item_count(batch)
        return 0

    cdef inline int _read(self, Batch batch, Value *value) except -1 nogil:
        cdef const uint8_t *text
        cdef size_t size
        cdef Decimal number = 0
        cdef int precision
        if value.kind != TEXT and value.kind != NUMBER:
            if value.kind == AMOUNT and self._is_summed:
                if amount_of(batch, value[0]).precision == TOO_LARGE:
                    value[0] = amount_of(batch, value[0]).source
                    value.kind, batch.has_faults = MISFIT, True
            return 0
        text, size = batch.text.data + value.start, value.end - value.start
        if value.kind == NUMBER and self._typed is not None:
            precision = self._typed.read(text, size, &number) or _infinity(text, size)
        else:
            precision = read_by_any(self._forms, text, size, &number)
        if precision == NOT_A_NUMBER:
            if is_absent(text, size):
                return 0
            if not self._is_strict and not read_by_any(self._rivals, text, size, &number):
                return 0
        elif precision != TOO_LARGE or not self._is_summed:
            return make_amount(batch, value, number, precision)
        value.kind, batch.has_faults = MISFIT, True
        return 0


cdef int _infinity(const uint8_t *text, size_t size) noexcept nogil:
    if size and text[0] == b"-":
        text, size = text + 1, size - 1
    if size == 3 and not memcmp(text, <const char *>b"inf", 3):
        return TOO_LARGE
    if size == 8 and not memcmp(text, <const char *>b"Infinity", 8):
        return TOO_LARGE
    return NOT_A_NUMBER
