"""Tells the sinks where documents end and where n-grams may not go on, while a block is cut whole.

A boundary is such a place in the block, with its effects. The boundaries are found first. Then a
`Crossing` stands between the cutter and its sink, and applies each as the spans pass it.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, uint64_t

from _fastwc.buffers cimport View, room, unlikely
from _fastwc.cut.marks cimport Cursor, cursor_at, pop_mark
from _fastwc.cut.scan cimport Kernel, text_of
from _fastwc.cut.sink cimport BATCH, PADDING, Span, give_with_breaks
from _fastwc.cut.spaces cimport leading_space
from _fastwc.records.batch cimport Batch, Value, elements, values_of

cdef enum:  # as `fastwc.tokens.documents.Effect` has them
    BREAK = 1
    DOCUMENT = 2
    PARAGRAPH = 4
    TEXT = 8


cdef class DocumentSink(Sink):
    """A sink that is also told where each document ends. This one ignores that."""

    cdef int end_document(self) except -1 nogil:
        return 0


@cython.final
cdef class Boundaries:
    def __cinit__(
        self, Kernel kernel not None, effects, Sink joiner not None, DocumentSink documents not None
    ):
        """`effects` is a `fastwc.tokens.documents.Effects`. The sinks hold no spans back."""
        self._kernel, self._joiner, self._documents = kernel.functions, joiner, documents
        self._line, self._blank, self._record, self._file, self._punctuation = effects
        self._marks, self._boundaries = Buffer(), Buffer()
        for byte in b"\n\r!,.:;?" if self._punctuation else b"\n\r":
            self._marked.bytes[self._marked.count] = byte
            self._marked.count += 1
        self.begin(b"", b"")

    def begin(self, block, record_ends):
        """Find a block's boundaries. Its records end at some ascending offsets, of 32 bits."""
        cdef View view = View(block), ends = View(record_ends)
        cdef Text text = text_of(view)
        self._boundaries.size = self._last_end = self.offset = 0
        with nogil:
            self._find(text, <const uint32_t *>ends.data, ends.size // 4)
            self._add(UINT32_MAX, BREAK)  # No span reaches this one.
        self._next = <const Boundary *>self._boundaries.data

    def positions(self):
        cdef const Boundary *boundaries = <const Boundary *>self._boundaries.data
        return [boundaries[i].position for i in range(self._boundaries.size // sizeof(Boundary) - 1)]

    def finish(self, bint ends_file):
        """Apply the boundaries after the block's last span."""
        self._reach(UINT32_MAX - 1)
        if ends_file:
            self._apply(self._file)

    def give_values(self, Batch batch not None, Sink sink not None):
        """Give the sink each value of the first column, whole. Each record counts as a line."""
        cdef const Value *values
        cdef size_t record, count, i
        cdef Span span
        with nogil:
            room(batch.text, PADDING)
            for record in range(batch.count):
                values = elements(batch, values_of(batch, record), &count)
                for i in range(count):
                    span.start, span.end = values[i].start, values[i].end
                    sink.take(batch.text.data, &span, 1)
                self._apply(self._line | self._record)

    cdef int _find(self, Text text, const uint32_t *record_ends, size_t records) except -1 nogil:
        cdef size_t start = 0, record = 0, at = 0, size
        cdef Cursor cursor
        if self._line or self._blank:
            self._kernel.mark_bytes(
                text, self._marked, <uint64_t *>room(self._marks, text.size // 8 + 32)
            )
            cursor = cursor_at(self._marks.data, 0)
            at = pop_mark(&cursor)
        while (self._line or self._blank) and at < text.size:
            while record < records and record_ends[record] <= at:
                self._add(record_ends[record], self._record)
                record += 1
            if text.data[at] > b"\r":
                self._add(at + 1, self._punctuation)
            elif text.data[at] == b"\n" or at + 1 == text.size or text.data[at + 1] != b"\n":
                size = at - start
                if self._blank != self._line and leading_space(text.data + start, size) == size:
                    self._add(at + 1, self._blank)
                else:
                    self._add(at + 1, self._line)
                start = at + 1
            at = pop_mark(&cursor)
        for record in range(record, records):
            self._add(record_ends[record], self._record)
        return 0

    cdef inline int _add(self, size_t position, uint32_t effects) except -1 nogil:
        cdef Boundary *boundary = <Boundary *>room(self._boundaries, sizeof(Boundary))
        boundary.position, boundary.effects = position, effects
        self._boundaries.size += sizeof(Boundary) if effects else 0
        return 0

    cdef int _reach(self, size_t position) except -1 nogil:
        """Apply the boundaries up to a position, but for punctuation within a span, as in 3.14."""
        while self._next.position <= position:
            if self._next.position > self._last_end or self._next.effects != BREAK:
                self._apply(self._next.effects)
            self._next += 1
        return 0

    cdef int _apply(self, uint32_t effects) except -1 nogil:
        if effects & TEXT:
            self.has_text = True
        if effects & BREAK:
            self._joiner.end_line()
        # The first paragraph may have its text in the chunk before.
        if effects & DOCUMENT or effects & PARAGRAPH and (self.has_text or not self.ends):
            if not self.ends:
                self.first_is_blank = effects & PARAGRAPH and not self.has_text
            self.ends += 1
            self.has_text = False
            self._documents.end_document()
        return 0


@cython.final
cdef class Crossing(Sink):
    cdef Boundaries _boundaries
    cdef Sink _sink

    def __cinit__(self, Boundaries boundaries not None, Sink sink not None):
        self._boundaries, self._sink, self.minds_places = boundaries, sink, True

    @property
    def offset(self):
        """The offset in the block of the text that the cutter is working on."""
        return self._boundaries.offset

    @offset.setter
    def offset(self, size_t offset):
        self.move_to(offset)

    cdef void move_to(self, size_t offset) noexcept nogil:
        self._boundaries.offset = offset

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        """Spans that the cutter has put together are all taken to be at its offset."""
        if count:
            self._boundaries._reach(self._boundaries.offset)
            self._boundaries.has_text = True
            self._sink.take(text, spans, count)
        return 0

    cdef int take_unpadded(
        self, const uint8_t *text, size_t readable, const Span *spans, size_t count
    ) except -1 nogil:
        """A boundary that only breaks n-grams becomes a flag beside a span, so batches stay large."""
        cdef uint8_t breaks[BATCH]
        cdef size_t offset = self._boundaries.offset, first = 0, start, i
        cdef const Boundary *boundary = self._boundaries._next
        cdef size_t last_end = self._boundaries._last_end
        for i in range(count):
            breaks[i], start = 0, offset + spans[i].start
            if unlikely(start >= boundary.position):
                while start >= boundary.position and not boundary.effects & (DOCUMENT | PARAGRAPH):
                    breaks[i] |= boundary.effects & (boundary.position > last_end)
                    self._boundaries.has_text |= boundary.effects & TEXT != 0
                    boundary += 1
                if start >= boundary.position:
                    self._give(text, readable, spans + first, breaks + first, i - first)
                    self._boundaries._next, first = boundary, i
                    self._boundaries._reach(start)
                    boundary = self._boundaries._next
            last_end = offset + spans[i].end
        self._boundaries._next, self._boundaries._last_end = boundary, last_end
        return self._give(text, readable, spans + first, breaks + first, count - first)

    cdef inline int _give(
        self,
        const uint8_t *text,
        size_t readable,
        const Span *spans,
        const uint8_t *breaks,
        size_t count,
    ) except -1 nogil:
        if not count:
            return 0
        self._boundaries.has_text = True
        return give_with_breaks(self._sink, text, readable, spans, breaks, count)
