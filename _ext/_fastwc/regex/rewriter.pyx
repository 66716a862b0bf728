"""Has tokens rewritten a batch at a time, as the lines of one text."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr

from _fastwc.buffers cimport Buffer, View, append, room
from _fastwc.rows cimport Row, RowsView, RowWriter, row_at, write_row
from _fastwc.cut.sink cimport Sink, Span


cdef class Rewriter(Sink):
    """Stands before a sink that does not mind the order. Empty tokens pass unchanged."""

    cdef object _rewrite, _rewrite_whole
    cdef Sink _sink
    cdef Buffer _lines

    def __cinit__(self, rewrite, Sink sink not None, rewrite_whole=None):
        """`rewrite(block, sink)` gets tokens as lines, and gives the sink what they become.

        If tokens can hold line ends, `rewrite_whole(token, sink)` does the same for one that does.
        """
        self._rewrite_whole = rewrite_whole
        self._rewrite, self._sink, self._lines = rewrite, sink, Buffer()

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef const uint8_t *token
        cdef size_t size, i
        self._lines.size = 0
        for i in range(count):
            token, size = text + spans[i].start, spans[i].end - spans[i].start
            if not size:
                self._sink.take(text, spans + i, 1)
            elif self._rewrite_whole is not None and _has_line_end(token, size):
                with gil:
                    self._rewrite_whole(token[:size], self._sink)
            else:
                _add_line(self._lines, token, size)
        if self._lines.size:
            self._pass_on()
        return 0

    cdef int _pass_on(self) except -1 with gil:
        self._rewrite(self._lines.data[: self._lines.size], self._sink)
        return 0


def rewrite_rows(rewrite, rows):
    """Return counted tokens as `rewrite(block)` makes them, line for line, but for empty ones."""
    cdef RowsView given = RowsView(rows)
    cdef Buffer lines = Buffer()
    cdef size_t i
    cdef Row row
    for i in range(given.columns.length):
        row = row_at(&given.columns, i)
        _add_line(lines, row.token, row.size)

    cdef View rewritten = View(rewrite(memoryview(lines)))
    cdef RowWriter writer = RowWriter()
    cdef const uint8_t *end = rewritten.data + rewritten.size
    cdef const uint8_t *line_end
    row.token = rewritten.data
    for i in range(given.columns.length):
        line_end = <const uint8_t *>memchr(row.token, b"\n", end - row.token)
        if line_end == NULL:
            raise ValueError("the rewritten text has too few lines")
        row.count, row.size = given.columns.counts[i], line_end - row.token
        if row.size:
            write_row(writer, row, end)
        row.token = line_end + 1
    return writer.finish()


cdef inline bint _has_line_end(const uint8_t *token, size_t size) noexcept nogil:
    return memchr(token, b"\n", size) != NULL or memchr(token, b"\r", size) != NULL


cdef inline int _add_line(Buffer lines, const uint8_t *token, size_t size) except -1 nogil:
    append(lines, token, size)
    room(lines, 1)[0] = b"\n"
    lines.size += 1
    return 0
