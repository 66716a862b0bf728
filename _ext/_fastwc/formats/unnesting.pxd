cimport cython

from _fastwc.buffers cimport Buffer
from _fastwc.records.batch cimport Batch, Value


# Some consecutive rows on the stack of an `Unnester`.
cdef struct Rows:
    size_t first, count
    size_t origins  # how many records they stand for; each row has the number of its own


@cython.final
cdef class Unnester:
    cdef Buffer _values, _origins  # the stack: `_width` Values, and a size_t, for each row
    cdef Buffer _elements  # a row of Values for each depth of lists
    cdef Buffer _order
    cdef size_t _width, _records
    cdef Py_ssize_t _origin_column

    cdef int clear(self, size_t width) except -1 nogil
    cdef Rows no_rows(self) noexcept nogil
    cdef Value *new_element(self, size_t depth) noexcept nogil
    cdef int add_element(
        self, Rows *rows, const Value *own, Rows inner, bint is_record
    ) except -1 nogil
    cdef int multiply(self, Rows *earlier, Rows later) except -1 nogil
    cdef int replace_last(self, Batch batch, Rows rows, size_t position) except -1 nogil
