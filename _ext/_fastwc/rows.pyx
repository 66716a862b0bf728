"""`fastwc.rows.Rows` for native code, which borrows them (`RowsView`) or makes them (`RowWriter`)."""

from libc.stdint cimport uint64_t

from _fastwc.buffers cimport View
from _fastwc.packed cimport PACKING_ROOM, pack_row, unpack_row

from fastwc.rows import Rows


cdef class RowsView:
    """It trusts the offsets: rows from outside go through `verify` first."""

    def __cinit__(self, rows):
        cdef View counts = View(rows.counts), offsets = View(rows.offsets), data = View(rows.data)
        self._views = counts, offsets, data
        if offsets.size != counts.size + 8:
            raise ValueError("rows need one offset more than they have counts")
        self.columns.length = counts.size // 8
        self.columns.counts = <const int64_t *>counts.data
        self.columns.offsets = <const int64_t *>offsets.data
        self.columns.data, self.columns.readable = data.data, data.data + data.size


cdef class RowWriter:
    def __cinit__(self):
        self.counts, self.offsets, self.data = Buffer(), Buffer(), Buffer()
        append_number(self.offsets, 0)

    cdef int reserve(self, size_t rows, size_t size) except -1 nogil:
        room(self.counts, 8 * rows)
        room(self.offsets, 8 * rows)
        room(self.data, size + OVERRUN)
        return 0

    cdef Columns columns(self) noexcept nogil:
        """View the rows so far, until the next is written."""
        cdef Columns columns
        columns.length, columns.counts = self.counts.size // 8, <const int64_t *>self.counts.data
        columns.offsets, columns.data = <const int64_t *>self.offsets.data, self.data.data
        columns.readable = self.data.data + self.data.capacity
        return columns

    cdef void clear(self) noexcept nogil:
        self.counts.size, self.offsets.size, self.data.size = 0, 8, 0

    cdef object finish(self):
        return Rows(self.counts, self.offsets, self.data)


def pack(rows):
    """Return rows in the packed form."""
    cdef RowsView view = RowsView(rows)
    cdef Buffer packed = Buffer()
    cdef uint8_t *out = room(packed, rows.nbytes + PACKING_ROOM)
    cdef size_t i
    with nogil:
        for i in range(view.columns.length):
            out = pack_row(out, row_at(&view.columns, i), view.columns.readable)
    packed.size = out - packed.data
    return memoryview(packed)


def packed_length(packed):
    """Return the number of rows in a packed buffer."""
    cdef View view = View(packed)
    cdef const uint8_t *at = view.data
    cdef size_t length = 0
    cdef Row row
    while at < view.data + view.size:
        row = unpack_row(at)
        at = row.token + row.size
        length += 1
    return length


def packed_total(packed):
    """Return the sum of the counts of some packed rows."""
    cdef View view = View(packed)
    cdef const uint8_t *at = view.data
    cdef uint64_t sum = 0
    cdef Row row
    while at < view.data + view.size:
        row = unpack_row(at)
        at = row.token + row.size
        sum += row.count
    return sum


cdef inline size_t _character_size(const uint8_t *text, size_t left) noexcept nogil:
    """Return the bytes of the next character, or 0 at a stray byte.

    As strict as Python's decoder: no overlong forms, no surrogates, nothing past U+10FFFF.
    """
    cdef uint8_t lead = text[0]
    if lead < 0x80:
        return 1
    cdef size_t size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4, i
    cdef uint8_t lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    cdef uint8_t highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    if lead < 0xC2 or lead > 0xF4 or size > left or not lowest <= text[1] <= highest:
        return 0
    for i in range(2, size):
        if text[i] & 0xC0 != 0x80:
            return 0
    return size


cdef bint is_utf8(const uint8_t *text, size_t size) noexcept nogil:
    cdef size_t at = 0, step = 1
    while at < size and step:
        step = _character_size(text + at, size - at)
        at += step
    return at == size


cdef size_t count_characters(const uint8_t *text, size_t size) noexcept nogil:
    """A stray byte counts as one."""
    cdef size_t at = 0, count = 0
    while at < size:
        at += max(_character_size(text + at, size - at), <size_t>1)
        count += 1
    return count


def stray_rows(rows):
    """Return the indices of the tokens that are not valid UTF-8."""
    cdef RowsView held = RowsView(rows)
    cdef Buffer found = Buffer()
    cdef Row row
    cdef size_t i
    with nogil:
        for i in range(held.columns.length):
            row = row_at(&held.columns, i)
            if not is_utf8(row.token, row.size):
                append_number(found, i)
    return memoryview(found).cast("q")


def total(rows):
    """Return the sum of the counts."""
    cdef RowsView held = RowsView(rows)
    cdef uint64_t sum = 0
    cdef size_t i
    for i in range(held.columns.length):
        sum += held.columns.counts[i]
    return sum


def verify(rows):
    """Tell whether rows from outside are safe to read, have positive counts, and are ranked."""
    cdef RowsView held = RowsView(rows)
    cdef const Columns *columns = &held.columns
    cdef int64_t data_size = columns.readable - columns.data
    cdef bint sound = 0 <= columns.offsets[0] <= data_size
    cdef size_t i = 0
    with nogil:
        while sound and i < columns.length:
            sound = (
                columns.offsets[i] <= columns.offsets[i + 1] <= data_size
                and columns.counts[i] > 0
                and (i == 0 or ranks_before(row_at(columns, i - 1), row_at(columns, i)))
            )
            i += 1
    return sound


def checksum(rows):
    """Add up a digest of each row, modulo 2**64, so the sum does not depend on order or batching.

    Saved counts record this, so it can never change.
    """
    cdef RowsView held = RowsView(rows)
    cdef const uint8_t *end = held.columns.data + held.columns.offsets[held.columns.length]
    cdef uint64_t sum = 0
    cdef size_t i
    with nogil:
        for i in range(held.columns.length):
            sum += _digest(row_at(&held.columns, i), end)
    return sum


cdef inline uint64_t _digest(Row row, const uint8_t *end) noexcept nogil:
    cdef uint64_t state = _stir(_stir(0, row.count), row.size), word
    cdef size_t at = 0
    while at + 8 <= row.size:
        memcpy(&word, row.token + at, 8)
        state = _stir(state, word)
        at += 8
    word = 0
    if row.token + at + 8 <= end:
        memcpy(&word, row.token + at, 8)
        word &= (1ULL << 8 * (row.size - at)) - 1
    else:
        memcpy(&word, row.token + at, row.size - at)
    return _stir(state, word)


cdef inline uint64_t _stir(uint64_t state, uint64_t word) noexcept nogil:
    state = (state ^ word) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 32)
