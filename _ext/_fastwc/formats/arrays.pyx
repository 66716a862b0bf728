"""An Arrow string array as lines or as a batch's column, with no Python object for each value.

`RecordScanner` has the specifications. `plain_strings` and `unpack_runs` make such arrays of the
pages of Parquet, and raise `ValueError` for damage.
"""

cimport cython
from libc.stdint cimport INT32_MAX, UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport Buffer, View, append, append_number, room, unlikely
from _fastwc.cut.marks cimport append_part, trailing_zeros
from _fastwc.cut.scan cimport Text
from _fastwc.records.batch cimport (
    ABSENT, LIST, NUMBER, TEXT, Batch, Kind, Value, add_record, item_count, text_from, values_of,
)


cdef struct Use:  # of an entry of a dictionary
    uint32_t count, first


@cython.final
cdef class Strings:
    """The values of a valid `binary` array, or if it is `wide`, of a `large_binary` one."""

    cdef View _validity, _offsets, _data
    cdef size_t _first, count
    cdef bint _is_wide

    def __cinit__(self, array, bint wide):
        self._validity, self._offsets, self._data = [View(part or b"") for part in array.buffers()]
        self._first, self.count, self._is_wide = array.offset, len(array), wide

    cdef inline int append_to(self, Buffer out, size_t row) except -1 nogil:
        """Return False for a null."""
        cdef const void *offsets = self._offsets.data
        cdef size_t start, end
        row += self._first
        if _is_null(self._validity, row):
            return False
        if self._is_wide:
            start, end = (<const int64_t *>offsets)[row], (<const int64_t *>offsets)[row + 1]
        else:
            start, end = (<const int32_t *>offsets)[row], (<const int32_t *>offsets)[row + 1]
        append_part(out, Text(self._data.data, self._data.size, self._data.size), start, end)
        return True

    cdef inline int add_to(self, Batch batch, size_t row, Kind kind, Value *value) except -1 nogil:
        """Copy a text into a batch, and make a value of it. A null leaves the value as it is."""
        cdef size_t written = batch.text.size
        if not self.append_to(batch.text, row):
            return False
        if unlikely(batch.text.size > UINT32_MAX):
            raise ValueError("the array does not fit the batch")
        value[0] = text_from(batch, written, kind)
        return True


@cython.final
cdef class Indices:
    """An `int32` array of places in a dictionary. A null's place is the one after its `entries`."""

    cdef View _validity, _data
    cdef size_t _first, _entries, count

    def __cinit__(self, array, size_t entries):
        self._validity, self._data = [View(part or b"") for part in array.buffers()]
        self._first, self.count, self._entries = array.offset, len(array), entries
        if not array.null_count:
            self._validity = View(b"")
        if self.count and self._data.size < (self._first + self.count) * sizeof(int32_t):
            raise ValueError("the array's type is too narrow")

    cdef inline size_t at(self, size_t row) noexcept nogil:
        row += self._first
        if _is_null(self._validity, row):
            return self._entries
        return min(<size_t>(<const uint32_t *>self._data.data)[row], self._entries)


def join_lines(array, bint wide, size_t row, size_t enough):
    """Join values from `row` on, without nulls, until there are `enough` bytes.

    Returns the text, and the row to go on from.
    """
    cdef Strings strings = Strings(array, wide)
    cdef Buffer lines = Buffer()
    while row < strings.count and lines.size < enough:
        if strings.append_to(lines, row):
            append(lines, <const char *>b"\n", 1)
        row += 1
    return bytes(lines), row


def fill_column(Batch batch not None, size_t column, array, bint wide, owners, bint are_numbers):
    """The `owners`, if there are any, are ascending and of 64 bits."""
    cdef Strings strings = Strings(array, wide)
    cdef View records = View(b"" if owners is None else owners)
    cdef Kind kind = NUMBER if are_numbers else TEXT
    cdef bint listed = owners is not None
    cdef size_t row, record
    cdef Value item
    cdef Value *value
    if column >= batch.width or listed and records.size != strings.count * sizeof(int64_t):
        raise ValueError("the array does not fit the batch")
    for row in range(strings.count):
        record = (<const int64_t *>records.data)[row] if listed else row
        if record >= batch.count:
            raise ValueError("the array does not fit the batch")
        value = values_of(batch, record) + column
        if strings.add_to(batch, row, kind, &item if listed else value) and listed:
            if value.kind != LIST:
                value.kind, value.start = LIST, item_count(batch)
            append(batch.items, &item, sizeof(Value))
            value.end = item_count(batch)


def fill_from_dictionary(
    Batch batch not None, size_t column, array, bint wide, places, bint are_numbers
):
    """An entry is copied when it is first needed, and its records share that text."""
    cdef Strings strings = Strings(array, wide)
    cdef Indices indices = Indices(places, strings.count)
    cdef Buffer copies = Buffer()
    cdef Kind kind = NUMBER if are_numbers else TEXT
    cdef size_t row, entry
    if column >= batch.width or indices.count > batch.count:
        raise ValueError("the array does not fit the batch")
    copies.reset_to_zeros((strings.count + 1) * sizeof(Value))  # ABSENT
    cdef Value *values = <Value *>copies.data
    with nogil:
        for row in range(indices.count):
            entry = indices.at(row)
            if values[entry].kind == ABSENT and entry < strings.count:
                strings.add_to(batch, entry, kind, values + entry)
            values_of(batch, row)[column] = values[entry]


def add_weighted(Batch batch not None, array, bint wide, places, bint are_numbers):
    """Give an empty batch a record for each entry in use, at the position of its first row."""
    cdef Strings strings = Strings(array, wide)
    cdef Indices indices = Indices(places, strings.count)
    cdef Buffer of_entries = Buffer(), of_rows = Buffer()
    cdef Kind kind = NUMBER if are_numbers else TEXT
    cdef size_t row, entry, word
    if batch.width != 1 or batch.count:
        raise ValueError("the batch is not one empty column")
    of_entries.reset_to_zeros((strings.count + 1) * sizeof(Use))
    of_rows.reset_to_zeros((indices.count // 64 + 1) * 8)
    cdef Use *uses = <Use *>of_entries.data
    cdef uint64_t *firsts = <uint64_t *>of_rows.data  # a bit for each row that is an entry's first
    cdef Value *value
    with nogil:
        for row in reversed(range(indices.count)):
            entry = indices.at(row)
            uses[entry].count, uses[entry].first = uses[entry].count + 1, row
        for entry in range(strings.count + 1):
            row = uses[entry].first
            firsts[row // 64] |= <uint64_t>(uses[entry].count > 0) << row % 64
        for word in range(indices.count // 64 + 1):
            while firsts[word]:
                row = 64 * word + trailing_zeros(firsts[word])
                firsts[word] &= firsts[word] - 1
                entry, value = indices.at(row), add_record(batch, row)
                append_number(batch.weights, uses[entry].count)
                if entry < strings.count:
                    strings.add_to(batch, entry, kind, value)


def plain_strings(page, size_t count):
    """Return the offsets, of 32 bits, and the data of strings that each follow their size."""
    cdef View view = View(page)
    cdef Buffer offsets = Buffer(), data = Buffer()
    cdef size_t at = 0, _
    cdef uint32_t size, end = 0
    if view.size > INT32_MAX:
        raise ValueError("the page is too large")
    room(data, view.size + 32)
    append(offsets, &end, 4)
    for _ in range(count):
        if at + 4 > view.size:
            raise ValueError("the page is cut short")
        memcpy(&size, view.data + at, 4)
        if size > view.size - at - 4:
            raise ValueError("the page is cut short")
        append_part(data, Text(view.data, view.size, view.size), at + 4, at + 4 + size)
        at, end = at + 4 + size, end + size
        append(offsets, &end, 4)
    return memoryview(offsets), memoryview(data)


def unpack_runs(page, size_t bits, size_t count, size_t limit):
    """Return numbers of 32 bits, each below `limit`, from runs that are repeated or bit-packed."""
    cdef View view = View(page)
    cdef Buffer numbers = Buffer()
    cdef uint32_t *out = <uint32_t *>room(numbers, 4 * count)
    cdef const uint8_t *run
    cdef size_t at = 0, done = 0, length, size, shift, left, i
    cdef uint64_t header, word, mask = (<uint64_t>1 << min(bits, <size_t>32)) - 1, most = 0
    while done < count:
        header = shift = 0
        while at < view.size and shift < 35 and (not shift or view.data[at - 1] & 0x80):
            header |= <uint64_t>(view.data[at] & 0x7F) << shift
            at, shift = at + 1, shift + 7
        length = min(<size_t>(header >> 1) * (8 if header & 1 else 1), count - done)
        size, run = (length * bits + 7) // 8 if header & 1 else (bits + 7) // 8, view.data + at
        left = view.size - at
        if not length or bits > 32 or size > left:
            raise ValueError("the page is cut short")
        if header & 1:
            for i in range(length):
                word = _word_of(run + i * bits // 8, left - i * bits // 8) >> i * bits % 8 & mask
                out[done + i], most = word, max(most, word)
        else:
            word = _word_of(run, size)
            most = max(most, word)
            for i in range(length):
                out[done + i] = word
        at, done = at + size, done + length
    if count and most >= limit:
        raise ValueError("a number is out of range")
    numbers.size = 4 * count
    return memoryview(numbers)


cdef inline uint64_t _word_of(const uint8_t *data, size_t size) noexcept:
    cdef uint64_t word, last = 0
    if size >= 8:
        memcpy(&word, data, 8)
        return word
    memcpy(&last, data, size)
    return last


cdef inline bint _is_null(View validity, size_t row) noexcept nogil:
    return validity.size and not validity.data[row // 8] >> row % 8 & 1
