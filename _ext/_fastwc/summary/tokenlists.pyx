"""Turns each record's text into the list of its tokens, which stay beside its other values."""

cimport cython
from libc.stdint cimport UINT32_MAX, uint8_t
from libc.string cimport memchr

from _fastwc.records.batch cimport LIST, TEXT, Batch, Value, elements, item_count, values_of
from _fastwc.buffers cimport Buffer, View, append, room
from _fastwc.cut.sink cimport PADDING, Sink, Span


@cython.final
cdef class TokenLists(Sink):
    """The last of the token rule's sinks. `first` is always the first of them."""

    cdef Batch _batch
    cdef Buffer _source  # a copy, since the batch's text moves as it grows

    def __cinit__(self):
        self._source = Buffer()

    def cut_texts(self, Batch batch not None, size_t columns, cut, Sink first not None):
        """Put the tokens of the first `columns` in column 0. `cut(lines, first)` finds them."""
        cdef size_t record, column, count, start, i
        cdef const Value *texts
        self._begin(batch, columns - 1)
        for record in range(batch.count):
            self._source.size, start = 0, item_count(batch)
            for column in range(columns):
                texts = elements(batch, values_of(batch, record) + column, &count)
                for i in range(count):
                    self._copy(texts[i])
                    append(self._source, <const char *>b"\n", 1)
            if self._source.size:
                cut(self._source.data[: self._source.size], first)
            values_of(batch, record)[0] = Value(LIST, start, item_count(batch))

    def refine_values(self, Batch batch not None, size_t column, Sink first not None):
        """Replace each value of a column, which is one whole span, by its tokens."""
        cdef size_t record, count, start, i
        cdef Value *value
        cdef Span whole
        self._begin(batch, column)
        for record in range(batch.count):
            value, start = values_of(batch, record) + column, item_count(batch)
            elements(batch, value, &count)
            for i in range(count):
                self._source.size = 0
                self._copy(elements(batch, value, &count)[i])  # The items move as they grow.
                room(self._source, PADDING)
                whole.start, whole.end = 0, self._source.size
                first.take(self._source.data, &whole, 1)
            value[0] = Value(LIST, start, item_count(batch))

    def replace_values(self, Batch batch not None, size_t column, replacer):
        """Apply a `Replacer` to each value of a column. Those that it empties are dropped.

        One call serves all the values that can be lines of a text.
        """
        cdef size_t record, count, start, i
        cdef const uint8_t *at
        cdef Value *value
        cdef Value item
        self._begin(batch, column)
        cdef View replaced = View(replacer.replace_lines(self._as_lines(column)))
        cdef const uint8_t *line = replaced.data
        for record in range(batch.count):
            value, start = values_of(batch, record) + column, item_count(batch)
            elements(batch, value, &count)
            for i in range(count):
                item = elements(batch, value, &count)[i]  # The items move as they grow.
                if self._is_line(item):
                    at = <const uint8_t *>memchr(line, b"\n", replaced.data + replaced.size - line)
                    if at == NULL:
                        raise ValueError("the replaced text has too few lines")
                    if at > line:
                        self._add_token(line, at - line)
                    line = at + 1
                else:
                    token = replacer.replace_whole(batch.text.data[item.start : item.end])
                    if token or item.start == item.end:
                        self._add_token(token, len(token))
            value[0] = Value(LIST, start, item_count(batch))

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef size_t i
        for i in range(count):
            self._add_token(text + spans[i].start, spans[i].end - spans[i].start)
        return 0

    cdef inline int _add_token(self, const uint8_t *text, size_t size) except -1 nogil:
        cdef Value token
        if self._batch.text.size + size > UINT32_MAX:
            raise MemoryError("the tokens of one batch of records take more than 4 GiB")
        token.kind, token.start = TEXT, self._batch.text.size
        token.end = token.start + size
        append(self._batch.text, text, size)
        return append(self._batch.items, &token, sizeof(Value))

    cdef bytes _as_lines(self, size_t column):
        cdef size_t record, count, i
        cdef const Value *values
        self._source.size = 0
        for record in range(self._batch.count):
            values = elements(self._batch, values_of(self._batch, record) + column, &count)
            for i in range(count):
                if self._is_line(values[i]):
                    self._copy(values[i])
                    append(self._source, <const char *>b"\n", 1)
        return bytes(self._source)

    cdef inline bint _is_line(self, Value value) noexcept:
        cdef const uint8_t *text = self._batch.text.data + value.start
        cdef size_t size = value.end - value.start
        return size and not memchr(text, b"\n", size) and not memchr(text, b"\r", size)

    cdef int _begin(self, Batch batch, size_t last_column) except -1:
        if last_column >= batch.width:
            raise IndexError(last_column)
        self._batch = batch
        return 0

    cdef inline int _copy(self, Value value) except -1:
        return append(self._source, self._batch.text.data + value.start, value.end - value.start)
