from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from _fastwc.buffers cimport Buffer


cdef extern from "key.h" nogil:
    enum:
        SHORT
        PADDING
    const uint64_t LONG_KEY_TAG
    const uint64_t GOLDEN

    ctypedef struct Key:
        uint64_t low, high

    Key key_of(const uint8_t *token, size_t size)
    uint64_t hash_key(Key key, uint64_t seed)
    uint64_t hash_long(const uint8_t *token, size_t size, uint64_t seed)
    uint64_t hash_token(const uint8_t *token, size_t size, uint64_t seed)
    uint64_t hash_unpadded(const uint8_t *token, size_t size, uint64_t seed)
    bint tokens_equal(const uint8_t *a, const uint8_t *b, size_t size)
    bint is_short_ascii(const uint8_t *token, size_t size)
    bint long_equal(const uint8_t *a, const uint8_t *b, size_t size)


cdef enum:
    BATCH = 576  # the most spans that a sink is given at once


cdef struct Span:
    uint32_t start, end


cdef uint8_t NO_BREAKS[BATCH]


cdef class Sink:
    cdef bint minds_lines, minds_places
    cdef Buffer line_ends  # for the cutter's use, if the sink minds lines
    cdef Buffer _padded

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil
    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil
    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil
    cdef int end_line(self) except -1 nogil
    cdef void move_to(self, size_t offset) noexcept nogil
    cdef int take_unpadded(
        self, const uint8_t *text, size_t readable, const Span *spans, size_t count
    ) except -1 nogil


cdef class Relay(Sink):
    cdef Sink sink

    cdef int pass_on(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil


cdef class SpanWriter:
    cdef Buffer text
    cdef Span spans[BATCH]
    cdef size_t count

    cdef int close(self, size_t start) except -1 nogil
    cdef bint is_full(self) noexcept nogil
    cdef int flush(self, Sink sink) except -1 nogil


cdef inline int give_with_breaks(
    Sink sink, const uint8_t *text, size_t readable, const Span *spans, const uint8_t *breaks, size_t count
) except -1 nogil:
    """Like `take_unpadded`, but a sink that minds lines is given the breaks too."""
    cdef size_t padded = count, i
    if not sink.minds_lines:
        return sink.take_unpadded(text, readable, spans, count)
    while padded and spans[padded - 1].start + PADDING > readable:
        padded -= 1
    sink.take_lines(text, spans, breaks, padded)
    for i in range(padded, count):
        if breaks[i]:
            sink.end_line()
        sink.take_unpadded(text, readable, spans + i, 1)
    return 0
