"""Adds up the counts of equal tokens: rows in order of arrival, and a hash index over them.

It is made for a partition at a time, which fits the CPU's cache. Bytes are always compared, so a
collision of hashes costs only time.
"""

from libc.string cimport memset

from _fastwc.buffers cimport prefetch
from _fastwc.packed cimport append_padded, unpack_row
from _fastwc.rows cimport OVERRUN, write_row
from _fastwc.cut.sink cimport BATCH, hash_token, tokens_equal

cdef enum:
    FIRST_BITS = 6
    SLOTS_PER_ROW = 3  # at least


cdef inline Slot *_find(Table table, Row row, uint32_t tag) noexcept nogil:
    """Return the token's slot, or the free one where it belongs."""
    cdef Slot *slots = <Slot *>table._slots.data
    cdef const int64_t *offsets
    cdef size_t at = tag >> table._shift
    while slots[at].row:
        if slots[at].tag == tag:
            offsets = <const int64_t *>table.rows.offsets.data + slots[at].row - 1
            if offsets[1] - offsets[0] == row.size and tokens_equal(
                table.rows.data.data + offsets[0], row.token, row.size
            ):
                break
        at = (at + 1) & table._mask
    return &slots[at]


cdef inline int _claim(
    Table table, Slot *slot, Row row, uint32_t tag, const uint8_t *readable
) except -1 nogil:
    table.length += 1
    slot.tag, slot.row = tag, table.length
    return write_row(table.rows, row, readable)


cdef inline int64_t *_count_in(Table table, const Slot *slot) noexcept nogil:
    return <int64_t *>table.rows.counts.data + slot.row - 1


cdef class Table(Sink):
    def __cinit__(self, uint64_t seed):
        self.seed, self.rows = seed, RowWriter()
        self._slots, self._spare, self._input = Buffer(), Buffer(), Buffer()
        self._resize(FIRST_BITS)

    def __len__(self):
        return self.length

    @property
    def nbytes(self):
        return self.size()

    cdef size_t size(self) noexcept nogil:
        """The memory that the tokens take, with their index."""
        return self.length * (16 + 2 * SLOTS_PER_ROW * sizeof(Slot)) + self.rows.data.size

    def add_packed(self, packed):
        self._input.size = 0
        append_padded(self._input, packed)
        with nogil:
            self.add_padded(self._input.data, self._input.data + self._input.size)

    def pop_rows(self):
        """Return the distinct tokens with their totals, and empty the table."""
        cdef RowWriter full = self.rows
        self.rows = RowWriter()
        self.rows.reserve(self.length, full.data.size)
        self.clear()
        return full.finish()

    def discard(self):
        """Empty the table, and free the memory of its tokens."""
        self.rows = RowWriter()
        self.clear()

    cdef void clear(self) noexcept nogil:
        """The index keeps its size, since the next partition is about as large."""
        memset(self._slots.data, 0, self._slots.size)
        self.rows.clear()
        self.length = 0

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef Row rows[BATCH]
        cdef size_t i
        for i in range(count):
            rows[i].token, rows[i].size = text + spans[i].start, spans[i].end - spans[i].start
            rows[i].count = 1
        return self.add(rows, count, text)

    cdef int add_padded(self, const uint8_t *at, const uint8_t *end) except -1 nogil:
        """Add packed rows, after whose `end` OVERRUN more bytes can be loaded."""
        cdef Row rows[128]
        cdef size_t length
        while at < end:
            length = 0
            while at < end and length < 128:
                rows[length] = unpack_row(at)
                at = rows[length].token + rows[length].size
                length += 1
            self.add(rows, length, end + OVERRUN)
        return 0

    cdef int add(self, const Row *rows, size_t length, const uint8_t *readable) except -1 nogil:
        """Add up to BATCH padded tokens. All their slots are fetched before any is probed."""
        cdef uint32_t tags[BATCH]
        cdef Slot *slot
        cdef size_t i
        self._reserve(length)
        for i in range(length):
            tags[i] = hash_token(rows[i].token, rows[i].size, self.seed) >> 32
            prefetch(<Slot *>self._slots.data + (tags[i] >> self._shift))
        for i in range(length):
            slot = _find(self, rows[i], tags[i])
            if slot.row:
                _count_in(self, slot)[0] += rows[i].count
            else:
                _claim(self, slot, rows[i], tags[i], readable)
        return 0

    cdef int find_rows(
        self, const uint8_t *text, const Span *spans, size_t count, uint32_t *numbers
    ) except -1 nogil:
        """Write the number of each span's row. One that is new is added with the count 0."""
        cdef Slot *slot
        cdef size_t i
        cdef Row row
        self._reserve(count)
        for i in range(count):
            row.token, row.size = text + spans[i].start, spans[i].end - spans[i].start
            numbers[i] = hash_token(row.token, row.size, self.seed) >> 32
            prefetch(<Slot *>self._slots.data + (numbers[i] >> self._shift))
        for i in range(count):
            row.token, row.size, row.count = text + spans[i].start, spans[i].end - spans[i].start, 0
            slot = _find(self, row, numbers[i])
            if not slot.row:
                _claim(self, slot, row, numbers[i], text)
            numbers[i] = slot.row - 1
        return 0

    cdef int64_t *count_of(self, const uint8_t *token, size_t size, bint create) except? NULL nogil:
        """Find one padded token. If it is absent, add it with the count 0, or return NULL."""
        cdef uint32_t tag = hash_token(token, size, self.seed) >> 32
        cdef Row row
        row.token, row.size, row.count = token, size, 0
        if create:
            self._reserve(1)
        cdef Slot *slot = _find(self, row, tag)
        if not slot.row:
            if not create:
                return NULL
            _claim(self, slot, row, tag, token)
        return _count_in(self, slot)

    cdef int _reserve(self, size_t more) except -1 nogil:
        cdef int bits = 32 - self._shift
        while (self.length + more) * SLOTS_PER_ROW > <size_t>1 << bits:
            bits += 1
        return self._resize(bits) if bits > 32 - self._shift else 0

    cdef int _resize(self, int bits) except -1 nogil:
        cdef size_t mask = (<size_t>1 << bits) - 1, i, at
        cdef const Slot *old = <const Slot *>self._slots.data
        cdef Slot *slots
        if bits > 32:
            raise MemoryError("a table is past 2**32 slots")
        self._spare.reset_to_zeros((mask + 1) * sizeof(Slot))
        slots = <Slot *>self._spare.data
        for i in range(self._slots.size // sizeof(Slot)):
            if old[i].row:
                at = old[i].tag >> (32 - bits)
                while slots[at].row:
                    at = (at + 1) & mask
                slots[at] = old[i]
        self._slots.swap(self._spare)
        self._mask, self._shift = mask, 32 - bits
        return self._spare.reset_to_zeros(1)
