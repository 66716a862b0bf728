"""Hands each distinct span to a tokenizer, and then drops stop words and short tokens."""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t

from _fastwc.buffers cimport Buffer, append
from _fastwc.cut.filters cimport DropRule
from _fastwc.cut.refine cimport END, Refiner, append_size
from _fastwc.rows cimport Row, RowsView, RowWriter, row_at, write_row

cdef enum:
    FEW = 64  # Most spans have a count below this.


@cython.final
cdef class Encoder(Refiner):
    cdef object _encode
    cdef dict _spellings
    cdef bytes _first_bytes  # those before which a document may be divided
    cdef Buffer _totals  # by id

    def __init__(self, rule):
        self._encode, self._spellings = rule.tokenizer.encoding
        self._first_bytes = {"": b"", "gpt2": b" \t\r\n"}.get(rule.tokenizer.cuts_like, b" ")
        self._drop_rule, self._totals = DropRule(rule.stop_words, rule.min_length), Buffer()
        self._totals.reset_to_zeros(8 * (max(self._spellings, default=0) + 1))

    def refine_rows(self, rows):
        """A call costs more than a word does. So words of one count are joined, at safe cuts."""
        cdef RowsView view = RowsView(rows)
        cdef list joined = [Buffer() for _ in range(FEW)]
        cdef Buffer words
        cdef size_t i
        cdef Row row
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            if 0 < row.count < FEW and self._joins(row):
                append(<Buffer>joined[row.count], row.token, row.size)
            else:
                self._tally(row.token, row.size, row.count)
        for i in range(FEW):
            words = joined[i]
            self._tally(words.data, words.size, i)
        return self._take_totals()

    cdef int refine(self, const Row *spans, size_t count, Buffer out) except -1:
        cdef size_t i
        cdef bytes token
        for i in range(count):
            for number in self._ids(spans[i].token, spans[i].size):
                token = self._spellings[number]
                self._add_token(token, len(token), out)
            append_size(out, END)
        return 0

    cdef bint _joins(self, Row span) except -1:
        if not span.size or not b"!" <= span.token[span.size - 1] <= b"~":
            return False
        return <char>span.token[0] in self._first_bytes

    cdef list _ids(self, const uint8_t *text, size_t size):
        return self._encode(PyUnicode_DecodeUTF8(<const char *>text, size, "replace")).ids

    cdef int _tally(self, const uint8_t *text, size_t size, int64_t count) except -1:
        cdef size_t number
        for number in self._ids(text, size) if size else []:
            if number >= self._totals.size // 8:
                raise KeyError(number)
            (<int64_t *>self._totals.data)[number] += count
        return 0

    cdef object _take_totals(self):
        cdef int64_t *totals = <int64_t *>self._totals.data
        cdef RowWriter writer = RowWriter()
        cdef bytes token
        cdef size_t number
        for number in range(self._totals.size // 8):
            if totals[number]:
                token = self._spellings[number]
                write_row(writer, Row(totals[number], token, len(token)), NULL)
                totals[number] = 0
        return self._drop_rule.kept(writer.finish())
