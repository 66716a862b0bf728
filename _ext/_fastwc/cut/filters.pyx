"""Stop words and the minimum length, for tokens of any bytes."""

cimport cython
from libc.stdint cimport UINT32_MAX

from _fastwc.buffers cimport Buffer, room
from _fastwc.rows cimport (
    OVERRUN, Row, RowsView, RowWriter, copy_token, count_characters, row_at, write_row,
)
from _fastwc.cut.sink cimport BATCH, Relay, Sink, Span, is_short_ascii


@cython.final
cdef class DropRule:
    def __cinit__(self, stop_words, min_length):
        self._min_length = min(min_length, UINT32_MAX)
        self._stop_words = Table(0x243F6A8885A308D3)
        self._stop_words.take_tokens([word.encode("utf-8", "surrogateescape") for word in stop_words])

    def kept(self, rows):
        """Return the rows that are not dropped."""
        cdef RowsView view = RowsView(rows)
        cdef RowWriter writer = RowWriter()
        cdef Buffer padded = Buffer()
        cdef size_t i
        cdef Row row
        with nogil:
            for i in range(view.columns.length):
                row = row_at(&view.columns, i)
                copy_token(room(padded, row.size + OVERRUN), row, view.columns.readable)
                if not self.drops(padded.data, row.size):
                    write_row(writer, row, view.columns.readable)
        return writer.finish()

    cdef int drops(self, const uint8_t *token, size_t size) except -1 nogil:
        """The token must be padded."""
        if size < self._min_length or _is_short_in_characters(self, token, size):
            return True
        return self._stop_words.length and self._stop_words.count_of(token, size, False) != NULL


cdef inline bint _is_short_in_characters(DropRule rule, const uint8_t *token, size_t size) noexcept nogil:
    """Whether a token is under the minimum only because its characters take several bytes."""
    if is_short_ascii(token, size) | (size >= 4 * rule._min_length):
        return False
    return count_characters(token, size) < rule._min_length


@cython.final
cdef class Dropper(Relay):
    """Passes on the tokens that are not dropped. For n-grams, each that is dropped is a break."""

    cdef DropRule _rule

    def __cinit__(self, DropRule rule not None, Sink sink not None):
        self._rule, self.sink, self.minds_lines = rule, sink, sink.minds_lines

    cdef int take_lines(
        self, const uint8_t *text, const Span *spans, const uint8_t *breaks, size_t count
    ) except -1 nogil:
        cdef Span passed[BATCH]
        cdef uint8_t passed_breaks[BATCH]
        cdef bint dropped = False
        cdef size_t kept = 0, size, i
        passed[0].start = passed_breaks[0] = 0  # GCC cannot see that an empty batch is not read.
        for i in range(count):
            passed[kept], passed_breaks[kept] = spans[i], breaks[i] | dropped
            size = spans[i].end - spans[i].start
            if self._rule._stop_words.length:
                dropped = self._rule.drops(text + spans[i].start, size)
            else:  # the same, with no branch on the size
                dropped = size < self._rule._min_length
                dropped |= _is_short_in_characters(self._rule, text + spans[i].start, size)
            kept += not dropped
        self.pass_on(text, passed, passed_breaks, kept)
        return self.end_line() if dropped else 0
