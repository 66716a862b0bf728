"""Divides very long spans, since refining one takes many times its size in memory."""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport uint8_t

from _fastwc.cut.sink cimport Sink, Span


@cython.final
cdef class Divider(Sink):
    """Passes on spans in their order. For one above `longest` bytes, `divide` gives the pieces."""

    cdef Sink _sink
    cdef object _divide
    cdef size_t _longest

    def __cinit__(self, divide, size_t longest, Sink sink not None):
        self._divide, self._longest, self._sink = divide, longest, sink
        self.minds_lines = sink.minds_lines

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        return self.take_lines(text, spans, NULL, count)

    cdef int end_line(self) except -1 nogil:
        return self._sink.end_line()

    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        cdef size_t first = 0, i
        for i in range(count):
            if spans[i].end - spans[i].start > self._longest:
                self._pass_on(text, spans, breaks, first, i)
                if breaks and breaks[i]:
                    self._sink.end_line()
                self._pass_pieces(text, spans[i])
                first = i + 1
        return self._pass_on(text, spans, breaks, first, count)

    cdef int _pass_on(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t first, size_t end
    ) except -1 nogil:
        if breaks:
            return self._sink.take_lines(text, spans + first, breaks + first, end - first)
        return self._sink.take(text, spans + first, end - first)

    cdef int _pass_pieces(self, const uint8_t *text, Span span) except -1 with gil:
        view = PyMemoryView_FromMemory(<char *>text + span.start, span.end - span.start, PyBUF_READ)
        for piece in self._divide(view):
            self._sink.take_tokens([piece])
        return 0
