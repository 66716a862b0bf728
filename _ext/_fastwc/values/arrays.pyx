"""Arrow's numbers and times as a batch's column, with no text and no Python object between.

`RecordScanner.fill_amounts` is the specification.
"""

from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, isinf, isnan
from libc.stdint cimport int64_t
from libc.string cimport strlen

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport Buffer, View, append, append_number
from _fastwc.records.batch cimport NUMBER, Batch, Value, make_amount, text_from, values_of
from _fastwc.records.decimals cimport EXACT, PLACES, TOO_LARGE, Decimal, parse_decimal
from _fastwc.values.form cimport TENS
from _fastwc.values.zones cimport Offsets, offset_at


cdef extern from "Python.h":
    int Py_DTSF_ADD_DOT_0
    char *PyOS_double_to_string(double, char code, int precision, int flags, int *) except NULL


cdef class Slots:
    """The values of an array whose type has 64 bits."""

    cdef View _validity, _data
    cdef size_t _first, count

    def __cinit__(self, array):
        validity, data = array.buffers()
        self._validity, self._data = View(validity or b""), View(data or b"")
        self._first, self.count = array.offset, len(array)
        if self.count and self._data.size < (self._first + self.count) * sizeof(int64_t):
            raise ValueError("the array's type is too narrow")

    cdef inline const void *at(self, size_t row) noexcept nogil:
        """Return NULL for a null."""
        row += self._first
        if self._validity.size and not self._validity.data[row // 8] >> row % 8 & 1:
            return NULL
        return self._data.data + row * sizeof(int64_t)


def fill_counts(Batch batch not None, size_t column, array, size_t places, Offsets zone):
    """Fill a column with counts of 10**-places. With a zone, they are seconds of its local time."""
    cdef Slots slots = _fitting(batch, column, array)
    cdef const int64_t *count
    cdef int64_t unit = TENS[min(places, <size_t>PLACES)], offset = 0
    cdef size_t row
    cdef Value *value
    with nogil:
        for row in range(slots.count):
            count, value = <const int64_t *>slots.at(row), values_of(batch, row) + column
            if not count:
                continue
            if zone is not None:
                offset = zone.offset
                if not zone.is_fixed:
                    offset = offset_at(zone, count[0] // unit - (count[0] % unit < 0))
            value[0] = text_from(batch, batch.text.size, NUMBER)
            make_amount(batch, value, _scaled(count[0], places) - _scaled(offset, 0), EXACT)


def fill_floats(Batch batch not None, size_t column, array):
    """Fill a column with doubles. Each counts as its shortest text, and NaN is absent."""
    cdef Slots slots = _fitting(batch, column, array)
    cdef const double *real
    cdef size_t row, start
    cdef Decimal number = 0
    cdef Value *value
    cdef int precision
    for row in range(slots.count):
        real, value = <const double *>slots.at(row), values_of(batch, row) + column
        if not real or isnan(real[0]):
            continue
        start, precision = batch.text.size, EXACT
        if not _is_short(real[0], &number):
            _append_float(batch.text, real[0])
            precision = parse_decimal(batch.text.data + start, batch.text.size - start, &number)
        value[0] = text_from(batch, start, NUMBER)
        make_amount(batch, value, number, precision or TOO_LARGE)


def float_texts(array):
    """Return the offsets, of 64 bits, and the data of each double's text as JSON writes it."""
    cdef Slots slots = Slots(array)
    cdef Buffer offsets = Buffer(), text = Buffer()
    cdef const double *real
    cdef size_t row
    append_number(offsets, 0)
    for row in range(slots.count):
        real = <const double *>slots.at(row)
        if real:
            _append_float(text, real[0])
        append_number(offsets, text.size)
    return memoryview(offsets), memoryview(text)


cdef Slots _fitting(Batch batch, size_t column, array):
    if column >= batch.width or len(array) > batch.count:
        raise ValueError("the array does not fit the batch")
    return Slots(array)


cdef inline Decimal _scaled(int64_t count, size_t places) noexcept nogil:
    return <Decimal>count * <int64_t>TENS[PLACES - min(places, <size_t>PLACES)]


cdef inline bint _is_short(double real, Decimal *number) noexcept nogil:
    """Find the decimal of a double that has few digits, as most prices and measures do.

    No two decimals of up to 15 digits have the same double. So one that gives it back is its text.
    """
    cdef size_t places = 9 if fabs(real) < 1e6 else 6 if fabs(real) < 1e9 else 2
    if not fabs(real) < 1e13:
        return False
    cdef double unit = <int64_t>TENS[places]
    cdef int64_t count = <int64_t>(real * unit + (0.5 if real > 0 else -0.5))
    number[0] = _scaled(count, places)
    return count / unit == real


cdef int _append_float(Buffer text, double real) except -1:
    cdef const char *name = b"NaN" if isnan(real) else b"Infinity" if real > 0 else b"-Infinity"
    if isnan(real) or isinf(real):
        return append(text, name, strlen(name))
    cdef char *digits = PyOS_double_to_string(real, b"r", 0, Py_DTSF_ADD_DOT_0, NULL)
    try:
        return append(text, digits, strlen(digits))
    finally:
        PyMem_Free(digits)
