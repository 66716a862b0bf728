"""N-grams: a sink that writes tokens out in order, joined by spaces, and counts spans of that."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from fastwc._native.buffers cimport Buffer, append, room
from fastwc._native.refine cimport DROPPED, END, Refiner
from fastwc._native.sink cimport BATCH, PADDING, Sink, Span, SpanWriter
from fastwc._native.table cimport Table

cdef enum:
    RING = 64  # the largest n


cdef class Joiner(Sink):
    """Counts the n-grams that lie within one chunk. `ends` gives what is needed for the others."""

    cdef Sink _counter
    cdef size_t _n
    cdef SpanWriter _grams  # Its text is the latest tokens, each followed by a space.
    cdef size_t _starts[RING]  # where they start in it
    cdef size_t _streak  # tokens since the last line end or dropped token
    cdef bint _broken
    cdef list _head

    # Each distinct span is refined once: the lexicon holds 1 + where its tokens are in `_refined`.
    cdef Refiner _refiner
    cdef Table _lexicon
    cdef Buffer _refined

    def __cinit__(self, Sink counter not None, size_t n, Refiner refiner, uint64_t seed):
        if not 2 <= n <= RING:
            raise ValueError(f"n must be from 2 to {RING}")
        self.minds_lines = True
        self._counter, self._n, self._grams, self._head = counter, n, SpanWriter(), []
        self._refiner, self._lexicon, self._refined = refiner, Table(seed), Buffer()

    @property
    def lexicon_bytes(self):
        return self._lexicon.nbytes + self._refined.size

    def forget(self):
        """Empty the lexicon, to save memory."""
        self._lexicon, self._refined = Table(self._lexicon.seed), Buffer()

    def ends(self):
        """Count what is pending, and return `(head, tail, broken)`.

        The head is the tokens before the first break and the tail those after the last, each at
        most n - 1.
        """
        self._flush()
        kept = min(self._streak, self._n - 1)
        starts = [self._starts[(self._streak - kept + i) % RING] for i in range(kept)]
        text = bytes(self._grams.text.data[: self._grams.text.size])
        tail = [text[start : end - 1] for start, end in zip(starts, [*starts[1:], len(text)])]
        return self._head, tail, self._broken

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef size_t i
        for i in range(count):
            if self._refiner is None:
                self._push(text + spans[i].start, spans[i].end - spans[i].start)
            else:
                self._push_refined(text + spans[i].start, spans[i].end - spans[i].start)
        return 0

    cdef int end_line(self) except -1 nogil:
        self._streak, self._broken = 0, True
        return 0

    cdef int _push_refined(self, const uint8_t *span, size_t span_size) except -1 nogil:
        cdef int64_t *entry = self._lexicon.count_of(span, span_size, True)
        cdef uint32_t size = END
        if not entry[0]:
            entry[0] = 1 + self._refined.size
            self._refiner.refine(span, span_size, self._refined)
            append(self._refined, &size, 4)
            room(self._refined, PADDING)
        cdef const uint8_t *at = self._refined.data + entry[0] - 1
        while True:
            memcpy(&size, at, 4)
            at += 4
            if size == END:
                return 0
            if size == DROPPED:
                self.end_line()
            else:
                self._push(at, size)
                at += size

    cdef inline int _push(self, const uint8_t *token, size_t size) except -1 nogil:
        if not self._broken and self._streak < self._n - 1:
            self._add_to_head(token, size)
        cdef uint8_t *out = room(self._grams.text, size + PADDING)
        memcpy(out, token, PADDING)
        if size > PADDING:
            memcpy(out, token, size)
        self._starts[self._streak % RING] = self._grams.text.size
        self._grams.text.size += size
        self._streak += 1
        if self._streak >= self._n:
            self._grams.close(self._starts[(self._streak - self._n) % RING])
        out[size] = b" "
        self._grams.text.size += 1
        if self._grams.count == BATCH or self._grams.text.size > 1 << 16:
            self._flush()
        return 0

    cdef int _add_to_head(self, const uint8_t *token, size_t size) except -1 with gil:
        self._head.append(token[:size])
        return 0

    cdef int _flush(self) except -1 nogil:
        """Count the batch, and move the tokens that later n-grams will start with to the front."""
        cdef size_t kept = min(self._streak, self._n - 1), end = self._grams.text.size, i
        cdef size_t start = self._starts[(self._streak - kept) % RING] if kept else end
        self._grams.flush(self._counter)
        memmove(self._grams.text.data, self._grams.text.data + start, end - start)
        self._grams.text.size = end - start
        for i in range(self._streak - kept, self._streak):
            self._starts[i % RING] -= start
        return 0
