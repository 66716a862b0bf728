"""N-grams: a sink that writes tokens out in order, joined by spaces, and counts spans of that."""

cimport cython
from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t
from libc.string cimport memcpy, memmove

from _fastwc.buffers cimport Buffer, room, unlikely
from _fastwc.cut.sink cimport BATCH, NO_BREAKS, PADDING, Sink, Span

cdef enum:
    MOST = 64  # the largest n


@cython.final
cdef class Joiner(Sink):
    """Counts the n-grams that lie within one chunk. `ends` gives what is needed for the others."""

    cdef Sink _counter
    cdef size_t _least, _n
    cdef uint8_t _joint
    # The tokens that later n-grams may start with, each followed by the joint: at most n - 1, and
    # none from before a break. During a batch its tokens follow them.
    cdef Buffer _text
    cdef size_t _held
    cdef uint32_t _starts[MOST + BATCH]
    cdef bint _has_break
    cdef list _head

    def __cinit__(self, Sink counter not None, size_t n, size_t least=0, str joint=" "):
        """With `least`, it counts each length from that to n. `joint` is one ASCII character."""
        if not 2 <= n <= MOST or least > n:
            raise ValueError(f"n must be from 2 to {MOST}, and not below the least")
        self._least, self._joint = least or n, ord(joint)
        self._counter, self._n, self._text, self._head = counter, n, Buffer(), []
        self.minds_lines = True

    def ends(self):
        """Return `(head, tail, has_break)`, as in `fastwc.counting.seams.Ends`."""
        edges = [*[self._starts[i] for i in range(self._held)], self._text.size]
        tail = [self._text.data[edges[i] : edges[i + 1] - 1] for i in range(self._held)]
        return self._head, tail, self._has_break

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        return self.take_lines(text, spans, NO_BREAKS, count)

    cdef int end_line(self) except -1 nogil:
        self._held = self._text.size = 0
        self._has_break = True
        return 0

    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        cdef Span grams[BATCH]
        cdef uint8_t streaks[BATCH]  # the tokens up to each since the last break, at most n
        cdef size_t n = self._n, streak = self._held, at = self._text.size, found = 0
        cdef size_t needed = count + 2 * PADDING, size, i
        cdef uint32_t *starts = self._starts + self._held
        cdef const uint8_t *token
        cdef uint8_t joint = self._joint
        if not self._has_break:
            self._extend_head(text, spans, breaks, count)
        for i in range(count):
            needed += spans[i].end - spans[i].start
        if at + needed > UINT32_MAX:
            raise MemoryError("an n-gram of more than 4 GiB")
        cdef uint8_t *out = room(self._text, needed) - at
        for i in range(count):
            token, size = text + spans[i].start, spans[i].end - spans[i].start
            memcpy(out + at, token, PADDING)
            if unlikely(size > PADDING):
                memcpy(out + at, token, size)
            out[at + size] = joint
            starts[i] = at
            at += size + 1
            streak = (streak & (<size_t>breaks[i] - 1)) + 1
            streaks[i] = min(streak, n)
            grams[found].start, grams[found].end = (starts + i + 1 - min(streak, n))[0], at - 1
            found += streak >= n
        self._counter.take(out, grams, found)
        starts[count] = at
        for size in range(self._least, n):
            found = 0
            for i in range(count):
                grams[found].start = (starts + i + 1 - min(<size_t>streaks[i], size))[0]
                grams[found].end = starts[i + 1] - 1
                found += streaks[i] >= size
            self._counter.take(out, grams, found)
        self._keep_last(min(streak, n - 1), self._held + count, at)
        return 0

    cdef inline void _keep_last(self, size_t kept, size_t length, size_t end) noexcept nogil:
        cdef size_t start = self._starts[length - kept] if kept else end, i
        memmove(self._text.data, self._text.data + start, end - start)
        for i in range(kept):
            self._starts[i] = self._starts[length - kept + i] - start
        self._held, self._text.size = kept, end - start

    cdef int _extend_head(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        cdef size_t i
        for i in range(count):
            if breaks[i]:
                self._has_break = True
                break
            if self._held + i < self._n - 1:
                with gil:
                    self._head.append(text[spans[i].start : spans[i].end])
        return 0
