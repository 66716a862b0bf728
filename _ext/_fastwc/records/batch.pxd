cimport cython
from libc.stdint cimport uint32_t

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.records.decimals cimport Decimal


cdef enum Kind:
    ABSENT = 0
    TEXT
    NUMBER  # text that JSON or a column's type says is a number
    LIST
    OBJECT  # its text is its first key
    AMOUNT  # a number or a time that a step has read; it starts and ends at its place in `amounts`
    MISFIT  # text that a step could not read


cdef struct Value:
    Kind kind
    uint32_t start, end  # bytes of the batch's `text`; for a LIST, entries of its `items`


cdef struct Amount:
    Decimal number
    Value source  # what it was read from, which has no text if it was an exact value of a table
    int precision


@cython.final
cdef class Batch:
    cdef readonly size_t width
    cdef size_t count
    cdef Buffer values  # `width` Values for each record in turn
    cdef Buffer items  # the Values that lists hold, each a TEXT or a NUMBER
    cdef Buffer text
    cdef Buffer amounts
    cdef Buffer positions  # a uint32_t for each record
    cdef Buffer weights  # empty, or an int64_t for each record: how many equal ones it stands for
    cdef Buffer _selected
    cdef object _number
    cdef bint has_faults  # whether any value may be an OBJECT or a MISFIT

    cdef void truncate(self, size_t count) noexcept nogil
    cdef int _choose(self, Value *to, size_t to_width, size_t column, characters) except -1
    cdef Value _from_python(self, value) except *
    cdef object to_python(self, Value value)
    cdef int _slice(self, Value *value, Py_ssize_t start, Py_ssize_t stop) except -1 nogil


cdef inline Value *values_of(Batch batch, size_t record) noexcept nogil:
    return <Value *>batch.values.data + record * batch.width


cdef inline size_t position_of(Batch batch, size_t record) noexcept nogil:
    return (<const uint32_t *>batch.positions.data)[record]


cdef inline const Value *elements(Batch batch, const Value *value, size_t *count) noexcept nogil:
    """Return what a value gives: nothing if it is absent, a list's items, or else itself."""
    if value.kind == LIST:
        count[0] = value.end - value.start
        return <const Value *>batch.items.data + value.start
    count[0] = value.kind != ABSENT
    return value


cdef inline Value *add_record(Batch batch, uint32_t position) except NULL nogil:
    """Add a record whose values are all absent, and return them."""
    cdef Value *values = <Value *>room(batch.values, batch.width * sizeof(Value))
    cdef size_t column
    for column in range(batch.width):
        values[column].kind = ABSENT
    batch.values.size += batch.width * sizeof(Value)
    append(batch.positions, &position, sizeof(position))
    batch.count += 1
    return values


cdef inline void move_record(Batch batch, size_t record, size_t to) noexcept nogil:
    """To drop records, move those that stay to the front, and truncate the batch."""
    cdef size_t column
    if to != record:
        for column in range(batch.width):
            values_of(batch, to)[column] = values_of(batch, record)[column]
        (<uint32_t *>batch.positions.data)[to] = position_of(batch, record)


cdef inline Value text_from(Batch batch, size_t start, Kind kind) noexcept nogil:
    """Make a value of what has been appended to the batch's text since `start`."""
    cdef Value value
    value.kind, value.start, value.end = kind, start, batch.text.size
    return value


cdef inline const Amount *amount_of(Batch batch, Value value) noexcept nogil:
    return <const Amount *>batch.amounts.data + value.start


cdef inline int make_amount(
    Batch batch, Value *value, Decimal number, int precision
) except -1 nogil:
    cdef Amount *amount = <Amount *>room(batch.amounts, sizeof(Amount))
    amount.number, amount.source, amount.precision = number, value[0], precision
    value.kind = AMOUNT
    value.start = value.end = batch.amounts.size // sizeof(Amount)
    batch.amounts.size += sizeof(Amount)
    return 0


cdef inline uint32_t item_count(Batch batch) noexcept nogil:
    return batch.items.size // sizeof(Value)
