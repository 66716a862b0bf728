"""Picks lines by a finder's matches, for `--grep` and `--exclude-lines`."""

cimport cython
from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.regex.finder cimport Finder
from _fastwc.cut.scan cimport Text
from _fastwc.cut.sink cimport BATCH, Span
from _fastwc.regex.subject cimport Subject, original_offset

cdef enum:
    STEP = 16
    LARGE = 1 << 20  # A result this large is handed over, since a copy would double its memory.


@cython.final
cdef class LinePicker:
    cdef Buffer _lines  # kept from block to block, since fresh pages cost more than a copy

    def __cinit__(self):
        self._lines = Buffer()

    def pick(self, Subject subject not None, Finder finder not None, bint keep):
        """Return the lines with a match, even an empty one, or unless `keep` the others."""
        cdef Text text = subject.searched
        cdef size_t done = 0, start, end
        cdef Span match[BATCH]
        self._lines.size = 0
        room(self._lines, 0)
        with nogil:
            while done < text.size and finder.find(text, done, match):
                start = _line_start(text, done, match[0].start)
                end = _next_line(text, finder.kernel.find_either(text, match[0].end, b"\n", b"\r"))
                if _is_inside_crlf(text, start):  # An empty match can lie there, but no line does.
                    start = end
                if keep:
                    self._add(subject, start, end)
                else:
                    self._add(subject, done, start)
                done = end
            if not keep:
                self._add(subject, done, text.size)
        if self._lines.size < LARGE:
            return self._lines.data[: self._lines.size]
        lines, self._lines = self._lines, Buffer()
        return memoryview(lines)

    cdef int _add(self, Subject subject, size_t start, size_t end) except -1 nogil:
        cdef const uint8_t *data = subject.original.data
        cdef size_t size = self._lines.size
        cdef bint after_return = size and self._lines.data[size - 1] == b"\r"
        start, end = original_offset(subject, start), original_offset(subject, end)
        if after_return and start < end and data[start] == b"\n":
            append(self._lines, data + start, 1)  # An empty line must not merge into a CRLF.
        return append(self._lines, data + start, end - start)


cdef inline size_t _line_start(Text text, size_t earliest, size_t at) noexcept nogil:
    while at >= earliest + STEP and not _has_line_end(text.data + at - STEP):
        at -= STEP
    while at > earliest and text.data[at - 1] not in b"\n\r":
        at -= 1
    return at


cdef inline bint _has_line_end(const uint8_t *data) noexcept nogil:
    """Look at STEP bytes, with no branch, so that the compiler can use one vector."""
    cdef uint8_t found = 0
    cdef size_t i
    for i in range(STEP):
        found |= (data[i] == b"\n") | (data[i] == b"\r")
    return found


cdef inline size_t _next_line(Text text, size_t line_end) noexcept nogil:
    return min(line_end + 1 + _is_inside_crlf(text, line_end + 1), text.size)


cdef inline bint _is_inside_crlf(Text text, size_t at) noexcept nogil:
    return 0 < at < text.size and text.data[at - 1] == b"\r" and text.data[at] == b"\n"
