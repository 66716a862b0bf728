"""Refines distinct spans into tokens, a batch at a time.

The spans of a batch become the lines of one text, which is normalised, segmented and folded by the
same functions as in the pure-Python path, with one call of each. A line end is a boundary for all
of those, so no span affects another.
"""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.unicode cimport Py_UNICODE_ISALNUM, PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.string cimport memchr, memcpy

from _fastwc.buffers cimport append, room
from _fastwc.cut.sink cimport Sink, Span
from _fastwc.rows cimport OVERRUN, RowsView, RowWriter, row_at, write_row

cdef enum:
    # One span that is not in NFC slows the normalisation of its whole batch.
    SPANS_AT_ONCE = 256
    PLANE = 1 << 16


cdef class Refiner:
    def __init__(self, rule, refine_span, segment, newer_letters=(), fold=None, mask=None):
        """`refine_span` takes a span as `str`, and gives its tokens, with None for each dropped.

        `segment`, if the rule has words or graphemes, takes lines of text. It gives them normalised,
        and their segments in turn. `newer_letters` are the ranges of letters that Python may not know.
        `fold` is a quicker twin of the rule's own function, and `mask` masks lines of bytes.
        """
        self._refine_span, self._segment, self._fold = refine_span, segment, fold or rule.fold_function
        self._replaces, self._words = bool(rule.replace), rule.cut == "words"
        self._lower, self._mask = rule.folds_case, mask
        self._ends_clause = rule.clause_test
        self._drop_rule = DropRule(rule.stop_words, rule.min_length)
        self._newer_letters = Buffer()
        cdef uint32_t edges[2]
        for edges[0], edges[1] in newer_letters:
            append(self._newer_letters, edges, sizeof(edges))

    def refine_rows(self, rows):
        """Return the tokens of counted spans, with their spans' counts. A token may repeat."""
        cdef RowsView view = RowsView(rows)
        cdef RowWriter writer = RowWriter()
        cdef Buffer tokens = Buffer()
        cdef Row spans[SPANS_AT_ONCE]
        cdef size_t start, count, i, at
        cdef uint32_t size
        cdef Row row
        for start in range(0, view.columns.length, SPANS_AT_ONCE):
            count = min(view.columns.length - start, <size_t>SPANS_AT_ONCE)
            for i in range(count):
                spans[i] = row_at(&view.columns, start + i)
            at = i = tokens.size = 0
            self.refine(spans, count, tokens)
            while at < tokens.size:
                memcpy(&size, tokens.data + at, 4)
                at += 4
                if size == END:
                    i += 1
                elif size != DROPPED:
                    row.count, row.token, row.size = spans[i].count, tokens.data + at, size
                    write_row(writer, row, tokens.data + tokens.capacity)
                    at += size
        return writer.finish()

    cdef int refine(self, const Row *spans, size_t count, Buffer out) except -1:
        """Append each span's tokens to `out`, and END after them."""
        cdef Buffer lines = Buffer()
        cdef size_t i
        for i in range(count):
            if self._is_plain(spans[i]):
                append(lines, spans[i].token, spans[i].size)
                append(lines, <const char *>b"\n", 1)
        cdef bytes text = self._transformed(bytes(lines))
        cdef const uint8_t *at = text
        cdef const uint8_t *end = at + len(text)
        cdef const uint8_t *line_end
        cdef const uint8_t *token_end
        for i in range(count):
            if self._is_plain(spans[i]):
                line_end = <const uint8_t *>memchr(at, b"\n", end - at)
                if self._segment is None:
                    self._add_folded(at, line_end - at, spans[i].size == 0, out)
                while self._segment is not None and at < line_end:
                    token_end = <const uint8_t *>memchr(at, b"\t", line_end - at)
                    self._add_folded(at, token_end - at, False, out)
                    at = token_end + 1
                at = line_end + 1
            elif self._is_ascii_graphemes(spans[i]):
                self._add_each_byte(spans[i], out)
            else:
                self._call_python(spans[i], out)
            append_size(out, END)
        return 0

    cdef bint _is_plain(self, Row span) noexcept:
        """Whether a span can be a line of a batch."""
        if self._replaces or memchr(span.token, b"\n", span.size):
            return False
        return not self._is_ascii_graphemes(span)

    cdef bint _is_ascii_graphemes(self, Row span) noexcept:
        cdef uint8_t bits = 0
        cdef size_t i
        if self._segment is None or self._words or self._replaces or self._mask is not None:
            return False
        for i in range(span.size):
            bits |= span.token[i]
        return bits < 0x80

    cdef int _add_each_byte(self, Row span, Buffer out) except -1:
        cdef uint8_t byte
        cdef size_t i
        for i in range(span.size):
            byte = span.token[i]
            if self._lower and b"A" <= byte <= b"Z":
                byte |= 0x20
            self._add_token(&byte, 1, out)
        return 0

    cdef bint _has_letter_or_number(self, const uint8_t *text, size_t size) noexcept:
        """The text is valid UTF-8, or one stray byte."""
        cdef size_t at = 0, length, i
        cdef uint32_t code
        if size == 1 and text[0] >= 0x80:
            return False
        while at < size:
            length = 1 + (text[at] >= 0xC0) + (text[at] >= 0xE0) + (text[at] >= 0xF0)
            code = text[at] if length == 1 else text[at] & 0x7F >> length
            for i in range(1, length):
                code = code << 6 | text[at + i] & 0x3F
            if Py_UNICODE_ISALNUM(code) or (length > 1 and _is_among(code, self._newer_letters)):
                return True
            at += length
        return False

    cdef bytes _transformed(self, bytes lines):
        """Return the lines masked and folded. Words or graphemes each end with a tab, which no span holds."""
        cdef Buffer cut
        cdef const uint8_t *at
        cdef size_t size
        if self._segment is not None and lines:
            lines, segments = self._segment(lines)
            at, cut = lines, Buffer()
            for segment in segments:
                size = len(segment)
                if at[0] == b"\n":
                    append(cut, at, 1)
                elif not self._words or self._has_letter_or_number(at, size):
                    append(cut, at, size)
                    append(cut, <const char *>b"\t", 1)
                elif self._ends_clause is not None and self._ends_clause(
                    at[:size].decode("utf-8", "surrogateescape")
                ):
                    append(cut, <const char *>b"\t", 1)  # An empty word is dropped, and so a break.
                at += size
            lines = bytes(cut)
        if self._mask is not None:
            lines = self._mask(lines)
        if not self._lower:
            return lines
        return self._fold(lines.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")

    cdef int _add_folded(self, const uint8_t *token, size_t size, bint was_empty, Buffer out) except -1:
        """A token that folding has emptied is dropped."""
        return self._add_token(token, size, out) if size or was_empty else append_size(out, DROPPED)

    cdef int _add_token(self, const uint8_t *token, size_t size, Buffer out) except -1 nogil:
        cdef uint8_t *padded = room(out, 4 + size + OVERRUN) + 4
        memcpy(padded, token, size)
        if self._drop_rule.drops(padded, size):
            return append_size(out, DROPPED)
        append_size(out, size)
        out.size += size
        return 0

    cdef int _call_python(self, Row span, Buffer out) except -1:
        cdef bytes data
        text = (<const char *>span.token)[: span.size].decode("utf-8", "surrogateescape")
        for token in self._refine_span(text):
            if token is None:
                append_size(out, DROPPED)
            else:
                data = (<str?>token).encode("utf-8", "surrogateescape")
                append_size(out, <size_t>len(data))
                append(out, <const char *>data, len(data))
        return 0


cdef bint _is_among(uint32_t code, Buffer ranges) noexcept:
    cdef const uint32_t *edges = <const uint32_t *>ranges.data
    cdef size_t low = 0, high = ranges.size // 8, middle
    while low < high:
        middle = (low + high) // 2
        if code < edges[2 * middle]:
            high = middle
        elif code > edges[2 * middle + 1]:
            low = middle + 1
        else:
            return True
    return False


@cython.final
cdef class Translator:
    """A quicker `str.translate`. `mapping` must have every code point, and must never change."""

    cdef object _mapping
    cdef uint32_t _known[PLANE]  # the one code point that each becomes; 0 where `mapping` is asked

    def __cinit__(self, mapping):
        self._mapping = mapping

    def __call__(self, str text not None):
        cdef Buffer out = Buffer()
        cdef Py_UCS4 character, part
        cdef uint32_t code
        cdef str mapped
        for character in text:
            code = character
            if code < PLANE and self._known[code]:
                append(out, &self._known[code], 4)
                continue
            mapped = self._mapping[code]
            for part in mapped:
                append(out, &part, 4)
                if code < PLANE and len(mapped) == 1:
                    self._known[code] = part
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out.data, out.size // 4)


@cython.final
cdef class Divider(Sink):
    """Passes on spans in their order, and the pieces that `divide` makes of any above `longest` bytes.

    Refining a span takes many times its size in memory.
    """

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
