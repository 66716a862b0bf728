"""Numbered fields of lines. `fastwc.tokens.fields` is the plain twin, and the specification."""

cimport cython
from libc.stdint cimport SIZE_MAX, uint64_t
from libc.string cimport memchr, memcmp

from _fastwc.buffers cimport append, unlikely
from _fastwc.cut.marks cimport (
    WINDOW, Cursor, append_part, cursor_at, next_mark, pop_mark, window_at,
)
from _fastwc.cut.scan cimport Kernel, text_of
from _fastwc.cut.sink cimport Sink, SpanWriter


cdef class FieldList:
    """A field list, from `(first, last)` pairs."""

    def __cinit__(self, pairs):
        cdef Range pair
        self._buffer = Buffer()
        for pair.first, pair.last in pairs:
            append(self._buffer, &pair, sizeof(Range))
            if pair.first < 0 or pair.last < 0:
                self.needed = SIZE_MAX
            self.needed = max(self.needed, <size_t>pair.last)
        self.items, self.count = <const Range *>self._buffer.data, len(pairs)


@cython.final
cdef class FieldSplitter:
    """Finds the fields of one line at a time.

    With no delimiter, runs of blanks separate them, and only then may they be `quoted`.
    It holds only a window of them, so that a line of millions takes no more memory.
    """

    def __cinit__(self, Kernel kernel not None, bytes delimiter not None, bint quoted):
        if quoted and delimiter:
            raise ValueError("quotes are read only between runs of blanks")
        self._separators = Marks(kernel, (delimiter[:1] or b" \t") + b"\r\n")
        self._quotes = Marks(kernel, b'"\\\r\n')
        self._joint, self._by_blanks, self._quoted = View(delimiter or b" "), not delimiter, quoted

    cdef int begin(self, Text text) except -1 nogil:
        """Take the block that the next lines are in."""
        self._text, self._separator_marks = text, self._separators.mark(text)
        self._no_tab_before = 0
        if self._quoted:
            self._quote_marks = self._quotes.mark(text)
        return 0

    cdef void split(self, size_t at, size_t needed) noexcept nogil:
        """Find up to `needed` fields of the line that starts at `at`."""
        self._line, self._needed = at, needed
        self._fill_window(at, 0)
        while unlikely(self._rest):
            self._fill_window(self._rest, self._first + self._held)
        self._count = self._first + self._held

    cdef void _move_window(self, size_t index) noexcept nogil:
        """Make it hold a field that `split` has found."""
        if index < self._first:
            self._fill_window(self._line, 0)
        while index >= self._first + self._held:
            self._fill_window(self._rest, self._first + self._held)

    cdef void _fill_window(self, size_t at, size_t first) noexcept nogil:
        cdef Text text = self._text
        cdef Cursor separators = cursor_at(self._separator_marks, at)
        cdef size_t joint_size = self._joint.size, count = 0, closing, end
        cdef bint quoted = self._quoted, keeps_empty = not self._by_blanks
        cdef Field *fields = self._window
        cdef size_t most = min(self._needed - first, <size_t>WINDOW_FIELDS)
        if joint_size == 1 and not quoted:  # This usual case has a loop that fits in registers.
            while count < most:
                end = pop_mark(&separators)
                fields[count] = Field(at, end, 0)
                if end > at or keeps_empty:
                    count += 1
                at = end + 1
                if _byte(text, end) in b"\r\n":
                    at = most = 0
        while count < most:
            closing = 0
            if quoted and _byte(text, at) == b'"':
                closing = _closing_quote(text, self._quote_marks, at + 1)
                separators = cursor_at(separators.marks, closing)
            end = pop_mark(&separators)
            while joint_size > 1 and (end < at or not _ends_field(text, end, self._joint)):
                end = pop_mark(&separators)
            fields[count].start, fields[count].end, fields[count].closing = at, end, closing
            count += keeps_empty or end > at
            if _byte(text, end) in b"\r\n":
                at = 0
                break
            at = end + joint_size
        self._first, self._held = first, count
        self._rest = at if first + count < self._needed else 0

    cdef int write(self, FieldList ranges, Buffer out) except -1 nogil:
        """Append some of the line's fields, joined. Return whether it has them all."""
        cdef const Field *field
        cdef size_t start = out.size, n
        cdef int64_t i
        cdef Range wanted
        for n in range(ranges.count):
            wanted = ranges.items[n]
            if not resolve(&wanted, self._count):
                out.size = start
                return False
            for i in range(wanted.first, wanted.last + 1):
                if n or i > wanted.first:
                    append(out, self._joint.data, self._joint.size)
                if unlikely(<size_t>i - self._first >= self._held):
                    self._move_window(i)
                field = &self._window[i - self._first]
                if field.closing:
                    _write_quoted(out, self._text, field[0])
                else:
                    append_part(out, self._text, field.start, field.end)
        return True

    cdef int write_tail(self, size_t at, size_t end, size_t first, Buffer out) except -1 nogil:
        """Append a line's fields from `first` on, if joining them would give its text as it stands.

        Return whether it did. That spares finding each of them. Lines must come in their order.
        """
        cdef const uint8_t *tab
        if self._quoted:
            return False
        self.split(at, first)
        if self._count < first:
            return False
        at = self._window[self._held - 1].start
        if self._by_blanks:
            if self._no_tab_before < end:  # One search serves all the lines up to the next tab.
                tab = <const uint8_t *>memchr(self._text.data + at, b"\t", self._text.size - at)
                self._no_tab_before = tab - self._text.data if tab else self._text.size
            if self._no_tab_before < end or not _has_single_blanks(self._separator_marks, at, end):
                return False
        append_part(out, self._text, at, end)
        return True


cdef class FieldCutter:
    """The cutter for a numbered `--field`."""

    cdef Marks _line_ends
    cdef FieldSplitter _splitter
    cdef FieldList _ranges
    cdef SpanWriter _tokens
    cdef size_t _tail  # N if the list is just `N-`, and else 0

    def __cinit__(self, Kernel kernel not None, ranges, bytes delimiter, bint quoted):
        self._line_ends = Marks(kernel, b"\r\n")
        self._splitter = FieldSplitter(kernel, delimiter, quoted)
        self._ranges, self._tokens = FieldList(ranges), SpanWriter()
        if len(ranges) == 1 and ranges[0][0] > 0 and ranges[0][1] == -1:
            self._tail = ranges[0][0]

    def cut(self, block, Sink sink not None):
        """Give the sink the chosen fields of each line, joined."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        cdef const uint8_t *line_ends = self._line_ends.mark(text)
        cdef size_t start = 0, end, token
        with nogil:
            self._splitter.begin(text)
            while start < text.size:
                end = next_mark(line_ends, start)
                if end > start:
                    token = self._tokens.text.size
                    if self._write(start, end):
                        self._tokens.close(token)
                    if self._tokens.is_full():
                        self._tokens.flush(sink)
                start = end + 1
            self._tokens.flush(sink)

    cdef inline int _write(self, size_t start, size_t end) except -1 nogil:
        if self._tail and self._splitter.write_tail(start, end, self._tail, self._tokens.text):
            return True
        self._splitter.split(start, self._ranges.needed)
        return self._splitter.write(self._ranges, self._tokens.text)


cdef bint _has_single_blanks(const uint8_t *marks, size_t start, size_t end) noexcept nogil:
    """Whether no blank up to a line's `end` has a blank or a line end just after it."""
    cdef uint64_t pairs = 0, bits
    cdef size_t at = start
    while at < end:
        bits = window_at(marks, at)
        pairs |= bits & bits >> 1 & (<uint64_t>1 << min(end - at, <size_t>WINDOW)) - 1
        at += WINDOW - 1
    return not pairs


cdef inline uint8_t _byte(Text text, size_t at) noexcept nogil:
    return text.data[at] if at < text.size else b"\n"


cdef inline bint _ends_field(Text text, size_t at, View delimiter) noexcept nogil:
    if _byte(text, at) in b"\r\n":
        return True
    return (
        at + delimiter.size <= text.size
        and memcmp(text.data + at, delimiter.data, delimiter.size) == 0
    )


cdef size_t _closing_quote(Text text, const uint8_t *marks, size_t at) noexcept nogil:
    """Return where the quote is, or the line's end if there is none."""
    while True:
        at = next_mark(marks, at)
        if _is_pair(text.data, at, text.size):
            at += 2
        elif _byte(text, at) == b"\\":
            at += 1
        else:
            return at


cdef inline bint _is_pair(const uint8_t *line, size_t at, size_t end) noexcept nogil:
    """Two quotes, or a backslash and then a quote or another backslash."""
    if at + 1 >= end:
        return False
    if line[at] == b"\\":
        return line[at + 1] == b'"' or line[at + 1] == b"\\"
    return line[at] == b'"' and line[at + 1] == b'"'


cdef int _write_quoted(Buffer out, Text text, Field field) except -1 nogil:
    cdef size_t done = field.start + 1, at = done
    while at < field.closing:
        if _is_pair(text.data, at, field.closing):
            at += 1
            if text.data[at] == b'"':
                append_part(out, text, done, at - 1)
                done = at
        at += 1
    append_part(out, text, done, field.closing)
    return append_part(out, text, min(field.closing + 1, field.end), field.end)
