"""How cutters hand tokens to counters: as batches of spans of some text."""

from libc.stdint cimport UINT32_MAX

from _fastwc.buffers cimport append, room
from _fastwc.packed cimport append_padded, unpack_row
from _fastwc.rows cimport Row


cdef class Sink:
    """Something that takes spans: a counter, or a step that passes them on to another sink."""

    def __cinit__(self, *args, **kwargs):
        self._padded, self.line_ends = Buffer(), Buffer()

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        """Take up to BATCH spans. PADDING bytes can be loaded from the start of each."""
        raise NotImplementedError

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        """Take spans that are counted already. Any sink but a counter gets each that often."""
        cdef Span copies[BATCH]
        cdef size_t held = 0, i
        cdef int64_t _
        for i in range(count):
            for _ in range(counts[i]):
                copies[held] = spans[i]
                held = (held + 1) % BATCH
                if not held:
                    self.take(text, copies, BATCH)
        return self.take(text, copies, held)

    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        """Take spans, in a sink that `minds_lines`. `breaks[i]` is 1 if a line ends before span i."""
        raise NotImplementedError

    cdef int end_line(self) except -1 nogil:
        """Tell a sink that `minds_lines` that a line ends after the spans that it has so far."""
        return 0

    cdef void move_to(self, size_t offset) noexcept nogil:
        """Tell a sink that `minds_places` at which offset of the block the next spans' text starts."""

    cdef int take_unpadded(
        self, const uint8_t *text, size_t readable, const Span *spans, size_t count
    ) except -1 nogil:
        """Take ascending spans, copying those too near the end of the buffer to be loaded."""
        cdef size_t safe = count, i
        cdef Span copy
        while safe and spans[safe - 1].start + PADDING > readable:
            safe -= 1
        self.take(text, spans, safe)
        for i in range(safe, count):
            copy.start, copy.end = 0, spans[i].end - spans[i].start
            self._padded.size = 0
            room(self._padded, PADDING)
            append(self._padded, text + spans[i].start, copy.end)
            self.take(self._padded.data, &copy, 1)
        return 0

    def add_packed(self, packed):
        """Take tokens that are counted already."""
        cdef Buffer rows = Buffer()
        cdef Span spans[BATCH]
        cdef int64_t counts[BATCH]
        cdef size_t at = 0, count = 0
        cdef Row row
        append_padded(rows, packed)
        if rows.size > UINT32_MAX:
            raise MemoryError("a batch of more than 4 GiB")
        with nogil:
            while at < rows.size:
                row = unpack_row(rows.data + at)
                at = row.token + row.size - rows.data
                spans[count].start, spans[count].end, counts[count] = at - row.size, at, row.count
                count += 1
                if count == BATCH or at == rows.size:
                    self.take_counted(rows.data, spans, counts, count)
                    count = 0

    def take_tokens(self, list tokens):
        """Take tokens that Python has cut, as bytes. None stands for a line end."""
        cdef SpanWriter writer = SpanWriter()
        cdef bytes token
        cdef size_t start
        for token in tokens:
            if token is not None:
                start = writer.text.size
                append(writer.text, <const char *>token, len(token))
                writer.close(start)
            if token is None or writer.is_full():
                writer.flush(self)
            if token is None:
                self.end_line()
        writer.flush(self)


cdef class Relay(Sink):
    """Stands before another sink, and minds lines if that does. It implements `take_lines`."""

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        return self.take_lines(text, spans, NO_BREAKS, count)

    cdef int end_line(self) except -1 nogil:
        return self.sink.end_line()

    cdef int pass_on(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        if self.minds_lines:
            return self.sink.take_lines(text, spans, breaks, count)
        return self.sink.take(text, spans, count)


cdef class SpanWriter:
    """A batch of tokens that have to be put together, because the text does not hold them as is."""

    def __cinit__(self):
        self.text = Buffer()

    cdef int close(self, size_t start) except -1 nogil:
        """Make a span of the text from `start` on."""
        if self.text.size > UINT32_MAX:
            raise MemoryError("a token of more than 4 GiB")
        self.spans[self.count].start, self.spans[self.count].end = start, self.text.size
        self.count += 1
        return 0

    cdef bint is_full(self) noexcept nogil:
        return self.count == BATCH or self.text.size > 1 << 16

    cdef int flush(self, Sink sink) except -1 nogil:
        room(self.text, PADDING)
        sink.take(self.text.data, self.spans, self.count)
        self.text.size = self.count = 0
        return 0
