"""Refines spans in the text's order, as n-grams and documents need, and remembers their tokens."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, room
from _fastwc.cut.refine cimport DROPPED, END, Refiner
from _fastwc.rows cimport Row
from _fastwc.cut.sink cimport BATCH, PADDING, Relay, Sink, Span
from _fastwc.count.table cimport Table


@cython.final
cdef class Lexicon(Relay):
    cdef Refiner _refiner
    cdef size_t _memory
    cdef Table _known  # In place of a count, each span has 1 + where its tokens are in `_refined`.
    cdef Buffer _refined

    def __cinit__(self, Refiner refiner not None, Sink sink not None, uint64_t seed, size_t memory):
        """It forgets all spans whenever they take more than `memory` bytes."""
        self._refiner, self.sink, self._memory = refiner, sink, min(memory, <size_t>1 << 30)
        self._known, self._refined, self.minds_lines = Table(seed), Buffer(), sink.minds_lines

    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        cdef uint32_t entries[BATCH]
        cdef Span tokens[BATCH]
        cdef uint8_t token_breaks[BATCH]
        cdef size_t length = 0, at, i
        cdef bint after_break = False
        cdef uint32_t size
        self._look_up(text, spans, count, entries)
        for i in range(count):
            at = (<int64_t *>self._known.rows.counts.data)[entries[i]] - 1
            after_break |= breaks[i]
            while True:
                memcpy(&size, self._refined.data + at, 4)
                at += 4
                if size == END:
                    break
                if size == DROPPED:
                    after_break = True
                    continue
                tokens[length].start, tokens[length].end = at, at + size
                token_breaks[length], after_break = after_break, False
                at += size
                length += 1
                if length == BATCH:
                    self.pass_on(self._refined.data, tokens, token_breaks, length)
                    length = 0
        self.pass_on(self._refined.data, tokens, token_breaks, length)
        return self.end_line() if after_break else 0

    cdef int _look_up(
        self, const uint8_t *text, const Span *spans, size_t count, uint32_t *entries
    ) except -1 nogil:
        """Find each span's row in `_known`. Those that are new are refined together."""
        cdef Row new[BATCH]
        cdef size_t found = 0, i
        if self._known.size() + self._refined.size > self._memory:
            self._known.clear()
            self._refined.size = 0
        cdef size_t first_new = self._known.length
        self._known.find_rows(text, spans, count, entries)
        for i in range(count if self._known.length > first_new else 0):
            new[found].token, new[found].size = text + spans[i].start, spans[i].end - spans[i].start
            found += entries[i] == first_new + found
        return self._learn(new, found, first_new) if found else 0

    cdef int _learn(self, const Row *spans, size_t count, size_t first) except -1 with gil:
        cdef size_t at = self._refined.size, i
        cdef uint32_t size
        self._refiner.refine(spans, count, self._refined)
        room(self._refined, PADDING)
        if self._refined.size >> 32:
            raise MemoryError("the tokens of one batch of spans take more than 4 GiB")
        for i in range(count):
            (<int64_t *>self._known.rows.counts.data)[first + i] = 1 + at
            size = DROPPED
            while size != END:
                memcpy(&size, self._refined.data + at, 4)
                at += 4 if size >= DROPPED else 4 + size
        return 0
