"""Reads a column as numbers or times. `fastwc.inputs.records.values.reading` is the specification."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport append, room
from _fastwc.records.batch cimport (
    AMOUNT, LIST, MISFIT, NUMBER, TEXT, Amount, Batch, Value, amount_of, item_count, make_amount,
    values_of,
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
        cdef size_t width = batch.width, count = batch.count, done = 0
        cdef Value *value = values_of(batch, 0) + column
        if column >= width:
            raise IndexError(column)
        with nogil:
            room(batch.text, SHORT_OVERRUN + 1)
            while done < count:
                if self._mark:
                    done += self._read_shorts(batch, value + done * width, count - done)
                if done < count and value[done * width].kind == LIST:
                    self._read_list(batch, value + done * width)
                elif done < count:
                    self._read(batch, value + done * width)
                done += 1

    cdef inline Py_ssize_t _read_shorts(
        self, Batch batch, Value *value, size_t most
    ) except -1 nogil:
        """Read a column's values as long as they are short numbers, and return how many were."""
        cdef Amount *amounts = <Amount *>room(batch.amounts, most * sizeof(Amount))
        cdef const uint8_t *text = batch.text.data
        cdef size_t first = batch.amounts.size // sizeof(Amount), width = batch.width, done = 0
        cdef uint8_t own_mark = self._mark, mark
        cdef bint is_unsettled = self._is_unsettled
        cdef Decimal number = 0
        cdef Value source
        cdef size_t size
        while done < most and (value.kind == TEXT or value.kind == NUMBER):
            source, mark = value[0], c"." if value.kind == NUMBER else own_mark
            size = source.end - source.start
            if not read_short(text + source.start, size, mark, is_unsettled, &number):
                break
            amounts[done].number, amounts[done].source = number, source
            amounts[done].precision = EXACT
            value[0] = Value(AMOUNT, first + done, first + done)
            value, done = value + width, done + 1
        batch.amounts.size += done * sizeof(Amount)
        return done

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
