"""Counted tokens as three flat arrays, laid out as Arrow lays them out.

In Python, rows are a tuple of buffers `(counts, offsets, data)`: row i has the count `counts[i]`
and the token `data[offsets[i]:offsets[i + 1]]`. The numbers are 64-bit.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from fastwc._native.buffers cimport prefetch


cdef class Rows:
    """Borrows rows. It trusts their offsets: rows from outside go through `verify` first."""

    def __cinit__(self, rows):
        cdef View counts, offsets, data
        self._views = counts, offsets, data = tuple([View(buffer) for buffer in rows])
        if offsets.size != counts.size + 8:
            raise ValueError("rows need one offset more than they have counts")
        self.columns.length = counts.size // 8
        self.columns.counts = <const int64_t *>counts.data
        self.columns.offsets = <const int64_t *>offsets.data
        self.columns.data = data.data


cdef class RowWriter:
    def __cinit__(self):
        self.counts, self.offsets, self.data = Buffer(), Buffer(), Buffer()
        append_number(self.offsets, 0)

    cdef tuple finish(self):
        counts, offsets = memoryview(self.counts), memoryview(self.offsets)
        return counts.cast("q"), offsets.cast("q"), memoryview(self.data)


cdef tuple gather(const Columns *columns, const size_t *indices, size_t length, size_t stride):
    """Copy the rows at every `stride`-th of `indices`."""
    cdef RowWriter writer = RowWriter()
    cdef size_t i
    with nogil:
        for i in range(length):
            if i + 32 < length:
                prefetch(&columns.counts[indices[(i + 32) * stride]])
                prefetch(&columns.offsets[indices[(i + 32) * stride]])
                prefetch(columns.data + columns.offsets[indices[(i + 16) * stride]])
            write_row(writer, row_at(columns, indices[i * stride]))
    return writer.finish()


def take(rows, indices):
    """Return the rows at some 64-bit indices."""
    cdef Rows held = Rows(rows)
    cdef View at = View(indices)
    return gather(&held.columns, <const size_t *>at.data, at.size // 8, 1)


def unequal(rows, left, right):
    """Return each i for which the tokens at the indices `left[i]` and `right[i]` differ."""
    cdef Rows held = Rows(rows)
    cdef View lefts = View(left), rights = View(right)
    cdef Buffer found = Buffer()
    cdef Row a, b
    cdef size_t i
    with nogil:
        for i in range(min(lefts.size, rights.size) // 8):
            a = row_at(&held.columns, (<const size_t *>lefts.data)[i])
            b = row_at(&held.columns, (<const size_t *>rights.data)[i])
            if a.size != b.size or memcmp(a.token, b.token, a.size):
                append_number(found, i)
    return memoryview(found).cast("q")


cdef bint is_utf8(const uint8_t *text, size_t size) noexcept nogil:
    """As strict as Python's decoder: no overlong forms, no surrogates, nothing past U+10FFFF."""
    cdef size_t at = 0, length, i
    cdef uint8_t lead, lowest, highest
    while at < size:
        lead = text[at]
        if lead < 0x80:
            at += 1
            continue
        length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
        if lead < 0xC2 or lead > 0xF4 or at + length > size:
            return False
        lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
        highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
        if not lowest <= text[at + 1] <= highest:
            return False
        for i in range(2, length):
            if text[at + i] & 0xC0 != 0x80:
                return False
        at += length
    return True


def stray_rows(rows):
    """Return the indices of the tokens that are not valid UTF-8."""
    cdef Rows held = Rows(rows)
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
    cdef Rows held = Rows(rows)
    cdef uint64_t sum = 0
    cdef size_t i
    for i in range(held.columns.length):
        sum += held.columns.counts[i]
    return sum


def verify(rows):
    """Tell whether rows from outside are safe to read, have positive counts, and are ranked."""
    cdef Rows held = Rows(rows)
    cdef const Columns *columns = &held.columns
    cdef int64_t data_size = (<View>held._views[2]).size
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
    cdef Rows held = Rows(rows)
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
