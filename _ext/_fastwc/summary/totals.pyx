"""The `Table` of rows that end in states: it combines those, beside their counts."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from functools import partial

from _fastwc.buffers cimport Buffer, View, append, append_number, room
from _fastwc.count.table cimport Table
from _fastwc.cut.sink cimport BATCH, Sink, Span
from _fastwc.measures.measure cimport Measure, States, combine_states, entry_bytes, set_entry_bytes
from _fastwc.measures.numbers cimport Numbers, read_entry
from _fastwc.packed cimport unpack_row
from _fastwc.records.decimals cimport Decimal
from _fastwc.rows cimport Columns, Row, RowWriter, row_at

from _fastwc.measures.numbers import StreamedNumbers


@cython.final
cdef class Totals(Sink):
    """If it `finishes`, its rows come out with figures, and else with states again.

    It holds the entries of numbers only to finish, and only while they fit in `memory`. Past that
    it calls itself too large, so that the caller splits its rows until one key is alone.
    """

    cdef readonly uint64_t seed
    cdef States _states
    cdef bint _finishes, _has_overflowed
    cdef size_t _memory
    cdef Table _keys
    cdef Buffer _held  # the states of each key in turn
    cdef Buffer _entries  # those of each row, after a word with their key's number and their bytes
    cdef Buffer _numbers, _ends  # all in order of key and measure, and where each one's end

    def __cinit__(self, uint64_t seed, States states not None, bint finishes, size_t memory):
        self.seed, self._states, self._finishes, self._memory = seed, states, finishes, memory
        self._keys = Table(seed)
        self.discard()

    def __len__(self):
        return self._keys.length

    @property
    def nbytes(self):
        cdef size_t numbers = self._memory + 1 if self._has_overflowed else 3 * self._entries.size
        cdef size_t figures = self._keys.length * self._states.figure_bytes * self._finishes
        return self._keys.size() + self._held.size + numbers + figures

    def discard(self):
        self._keys.discard()
        self._held, self._entries, self._numbers, self._ends = Buffer(), Buffer(), Buffer(), Buffer()
        self._has_overflowed = False

    def drain(self, segments):
        """Yield the rows, and empty the table. `segments()` yields again all that it was given."""
        yield self._pop_rows(segments)
        if self._states.keeps_numbers and not self._finishes:
            yield from map(self._rows_of_entries, segments())

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """Each span is a key, and then the entries and states of all that it counts."""
        cdef size_t width = self._states.size, known = self._keys.length, size, i
        cdef const uint8_t *states
        cdef uint32_t rows[BATCH]
        cdef Span keys[BATCH]
        if not count:
            return 0
        for i in range(count):
            size = width + entry_bytes(self._states, text + spans[i].end - width)
            keys[i].start, keys[i].end = spans[i].start, spans[i].end - size
        self._keys.find_rows(text, keys, count, rows)
        for i in range(count):
            states = text + spans[i].end - width
            (<int64_t *>self._keys.rows.counts.data)[rows[i]] += counts[i]
            if rows[i] == known:
                append(self._held, states, width)
                set_entry_bytes(self._states, self._held.data + known * width, 0)
                known += 1
            else:
                combine_states(self._states, self._held.data + rows[i] * width, states)
            size = states - text - keys[i].end
            if size and self._finishes and not self._has_overflowed:
                append_number(self._entries, <uint64_t>rows[i] << 32 | size)
                append(self._entries, text + keys[i].end, size)
                self._has_overflowed = 3 * self._entries.size > self._memory
        return 0

    cdef _pop_rows(self, segments):
        cdef Columns keys = self._keys.rows.columns()
        cdef RowWriter writer = RowWriter()
        cdef Numbers numbers = Numbers()
        cdef size_t width = self._states.size, i
        cdef Row key
        if self._states.keeps_numbers and self._finishes and not self._has_overflowed:
            self._group_numbers()
        writer.reserve(keys.length, self._keys.rows.data.size + self._held.size)
        for i in range(keys.length):
            key = row_at(&keys, i)
            append(writer.data, key.token, key.size)
            if self._finishes:
                self._finish(i, numbers, segments, writer.data)
            else:
                append(writer.data, self._held.data + i * width, width)
            append_number(writer.offsets, writer.data.size)
            append_number(writer.counts, key.count)
        self._keys.clear()
        self._held.size = self._entries.size = self._has_overflowed = 0
        return writer.finish()

    cdef inline int _finish(self, size_t key, Numbers held, segments, Buffer out) except -1:
        cdef const uint8_t *states = self._held.data + key * self._states.size
        cdef const size_t *ends
        cdef Numbers numbers = held
        cdef Measure measure
        cdef size_t n
        for n in range(self._states.count):
            measure = <Measure>self._states.measures[n]
            if measure.keeps_numbers and self._has_overflowed:
                numbers = StreamedNumbers(partial(self._blocks, segments, n))
            elif measure.keeps_numbers:
                ends = <const size_t *>self._ends.data + key * self._states.count + n
                held.hold(<Decimal *>self._numbers.data + ends[0], ends[1] - ends[0])
            measure.finish(states + self._states.offsets[n], numbers, room(out, measure.figure_bytes))
            out.size += measure.figure_bytes
        return 0

    cdef int _group_numbers(self) except -1:
        """Sort the numbers by key and measure, with a counting sort."""
        cdef size_t groups = self._keys.length * self._states.count, group
        self._ends.reset_to_zeros((groups + 2) * sizeof(size_t))
        cdef size_t *ends = <size_t *>self._ends.data
        self._place(ends + 2, NULL)
        for group in range(groups):
            ends[group + 2] += ends[group + 1]
        self._place(ends + 1, <Decimal *>room(self._numbers, ends[groups + 1] * sizeof(Decimal)))
        return 0

    cdef inline void _place(self, size_t *places, Decimal *numbers) noexcept:
        """Move each number's place on by one, and if there are `numbers`, put it there first."""
        cdef const uint8_t *at = self._entries.data
        cdef const uint8_t *end
        cdef size_t *own
        cdef size_t measure
        cdef uint64_t word
        cdef Decimal number
        while at < self._entries.data + self._entries.size:
            word, at = (<const uint64_t *>at)[0], at + sizeof(word)
            own, end = places + (word >> 32) * self._states.count, at + <uint32_t>word
            while at < end:
                at = read_entry(at, &measure, &number)
                if numbers:
                    numbers[own[measure]] = number
                own[measure] += 1

    def _blocks(self, segments, size_t measure):
        return (self._numbers_in(packed, measure) for packed in segments())

    def _numbers_in(self, packed, size_t wanted):
        cdef View view = View(packed)
        cdef Buffer numbers = Buffer()
        cdef const uint8_t *at = view.data
        cdef const uint8_t *states
        cdef const uint8_t *entry
        cdef size_t measure
        cdef Decimal number
        cdef Row row
        while at < view.data + view.size:
            row = unpack_row(at)
            at = row.token + row.size
            states = at - self._states.size
            entry = states - entry_bytes(self._states, states)
            while entry < states:
                entry = read_entry(entry, &measure, &number)
                if measure == wanted:
                    append(numbers, &number, sizeof(number))
        return memoryview(numbers)

    def _rows_of_entries(self, packed):
        """Return the rows that have entries, without their counts and with their states new."""
        cdef View view = View(packed)
        cdef RowWriter writer = RowWriter()
        cdef const uint8_t *at = view.data
        cdef size_t width = self._states.size, size
        cdef Row row
        while at < view.data + view.size:
            row = unpack_row(at)
            at = row.token + row.size
            if size := entry_bytes(self._states, at - width):
                append(writer.data, row.token, row.size - width)
                append(writer.data, self._states.started, width)
                set_entry_bytes(self._states, writer.data.data + writer.data.size - width, size)
                append_number(writer.offsets, writer.data.size)
                append_number(writer.counts, 0)
        return writer.finish()
