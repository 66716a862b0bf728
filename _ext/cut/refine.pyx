"""Refines distinct spans into tokens.

ASCII needs no Unicode data and is done here. Any other span, and every `--replace`, goes to the
function that the pure-Python path uses, so the two paths cannot disagree about Unicode.
"""

from libc.string cimport memcpy

from fastwc._native.buffers cimport append, room
from fastwc._native.rows cimport Row, RowsView, RowWriter, row_at, write_row
from fastwc._native.sink cimport PADDING


cdef class Refiner:
    def __cinit__(self, rule, in_python):
        """`in_python` takes a span as `str`, and gives its tokens, with None for each dropped."""
        self._in_python = in_python
        self._replaces, self._lower = bool(rule.replace), rule.lower
        self._words, self._graphemes = rule.cut == "words", rule.cut == "graphemes"
        self._min_length = min(rule.min_length, END)
        self._stop_words = Table(0x243F6A8885A308D3)
        self._stop_words.take_tokens([word.encode() for word in rule.stop_words if word.isascii()])

    def refine_rows(self, rows):
        """Return the tokens of counted spans, with their spans' counts. A token may repeat."""
        cdef RowsView spans = RowsView(rows)
        cdef RowWriter writer = RowWriter()
        cdef Buffer tokens = Buffer()
        cdef size_t i, at
        cdef uint32_t size
        cdef Row row
        with nogil:
            for i in range(spans.columns.length):
                row = row_at(&spans.columns, i)
                at = tokens.size = 0
                self.refine(row.token, row.size, tokens)
                while at < tokens.size:
                    memcpy(&size, tokens.data + at, 4)
                    at += 4
                    if size != DROPPED:
                        row.token, row.size = tokens.data + at, size
                        write_row(writer, row, tokens.data + tokens.capacity)
                        at += size
        return writer.finish()

    cdef int refine(self, const uint8_t *span, size_t size, Buffer out) except -1 nogil:
        """Append a span's tokens to `out`."""
        cdef size_t at = 0, end
        cdef uint8_t all_bits = 0
        for end in range(size):
            all_bits |= span[end]
        if self._replaces or all_bits >= 0x80:
            with gil:
                return self._call_python(span, size, out)
        if not self._words and not self._graphemes:
            return self._finish(span, size, out)
        while at < size:
            end = at + 1 if self._graphemes else _word_end(span, size, at)
            if self._graphemes or _has_alphanumeric(span + at, end - at):
                self._finish(span + at, end - at, out)
            at = end
        return 0

    cdef int _call_python(self, const uint8_t *span, size_t size, Buffer out) except -1:
        cdef bytes data
        text = (<const char *>span)[:size].decode("utf-8", "surrogateescape")
        for token in self._in_python(text):
            if token is None:
                _append_size(out, DROPPED)
            else:
                data = (<str?>token).encode("utf-8", "surrogateescape")
                _append_size(out, <size_t>len(data))
                append(out, <const char *>data, len(data))
        return 0

    cdef int _finish(self, const uint8_t *token, size_t size, Buffer out) except -1 nogil:
        cdef uint8_t *folded = room(out, 4 + size + PADDING) + 4
        cdef size_t i
        for i in range(size):
            folded[i] = token[i] | 0x20 if self._lower and _is_letter(token[i]) else token[i]
        if size < self._min_length or self._stop_words.count_of(folded, size, False):
            return _append_size(out, DROPPED)
        _append_size(out, size)
        out.size += size
        return 0


cdef inline int _append_size(Buffer out, uint32_t size) except -1 nogil:
    return append(out, &size, 4)


cdef inline bint _is_letter(uint8_t byte) noexcept nogil:
    return b"a" <= byte | 0x20 <= b"z"


cdef inline bint _is_digit(uint8_t byte) noexcept nogil:
    return b"0" <= byte <= b"9"


cdef inline bint _is_word_byte(uint8_t byte) noexcept nogil:
    return _is_letter(byte) or _is_digit(byte) or byte == b"_"


cdef bint _has_alphanumeric(const uint8_t *piece, size_t size) noexcept nogil:
    cdef size_t i
    for i in range(size):
        if _is_letter(piece[i]) or _is_digit(piece[i]):
            return True
    return False


cdef size_t _word_end(const uint8_t *span, size_t size, size_t at) noexcept nogil:
    """The next word boundary of UAX #29, whose rules for ASCII without white space are few."""
    if not _is_word_byte(span[at]):
        return at + 1
    at += 1
    while at < size and (
        _is_word_byte(span[at]) or at + 1 < size and _joins(span[at - 1], span[at], span[at + 1])
    ):
        at += 1
    return at


cdef inline bint _joins(uint8_t before, uint8_t middle, uint8_t after) noexcept nogil:
    if _is_letter(before) and _is_letter(after):
        return middle in b".':"  # WB6 and WB7: won't, e.g
    return _is_digit(before) and _is_digit(after) and middle in b".',;"  # WB11 and WB12: 3.14
