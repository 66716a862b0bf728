"""Makes tokens of a finder's matches, for `--pattern`, or replaces them, for `--replace`.

Both write a *template* for each match: a list of bytes, and of numbers of the match's spans.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.regex.finder cimport Finder
from _fastwc.cut.scan cimport Text
from _fastwc.cut.sink cimport BATCH, Sink, Span, SpanWriter
from _fastwc.regex.subject cimport Subject, original_offset

cdef enum:
    LITERAL = -1
    SHORT_COPY = 64


cdef struct Piece:
    int group  # or LITERAL
    Span literal


@cython.final
cdef class Template:
    cdef Buffer _pieces, _literals
    cdef size_t _count
    cdef size_t _width  # how many spans a match must have

    def __cinit__(self, pieces):
        cdef Piece piece
        self._pieces, self._literals, self._count = Buffer(), Buffer(), len(pieces)
        for item in pieces:
            piece.group, piece.literal.start = LITERAL, self._literals.size
            if isinstance(item, bytes):
                append(self._literals, <const char *>item, len(item))
            else:
                piece.group = item
                self._width = max(self._width, <size_t>item + 1)
            piece.literal.end = self._literals.size
            append(self._pieces, &piece, sizeof(piece))
        room(self._literals, SHORT_COPY)

    cdef int check(self, Finder finder) except -1:
        if self._width > finder.width:
            raise ValueError("the template names a group that the finder lacks")
        return 0

    cdef inline size_t most_bytes(self, size_t matches, size_t matched_bytes) noexcept nogil:
        """The room that `write` needs for some matches."""
        return matches * self._literals.size + self._count * matched_bytes + SHORT_COPY

    cdef inline uint8_t *write(self, uint8_t *out, Text text, const Span *match) noexcept nogil:
        """Return the end of what was written."""
        cdef const Piece *pieces = <const Piece *>self._pieces.data
        cdef Text literals = Text(self._literals.data, self._literals.size, self._literals.capacity)
        cdef size_t i
        for i in range(self._count):
            if pieces[i].group == LITERAL:
                out = _copy(out, literals, pieces[i].literal.start, pieces[i].literal.end)
            else:
                out = _copy(out, text, match[pieces[i].group].start, match[pieces[i].group].end)
        return out


@cython.final
cdef class MatchCutter:
    """The token of a match is one of its spans, unless that is empty, or several joined."""

    cdef size_t _group
    cdef Template _template
    cdef bint _joins
    cdef SpanWriter _joined
    cdef readonly size_t given  # tokens so far, also after an error

    def __cinit__(self, groups):
        self._group, self._joins, self._joined = groups[0], len(groups) > 1, SpanWriter()
        self._template = Template([piece for group in groups for piece in (b" ", group)][1:])

    def cut(self, Subject subject not None, Finder finder not None, Sink sink not None):
        """Give the sink each token, and the line ends before each."""
        cdef Span matches[BATCH]
        cdef Text text = subject.original
        cdef size_t position = 0, width = finder.width, count, first, i
        cdef size_t line_end = finder.kernel.find_either(text, 0, b"\n", b"\r")
        self._template.check(finder)
        with nogil:
            while position < subject.searched.size:
                count, first = _find_batch(subject, finder, &position, matches), 0
                for i in range(count if sink.minds_lines else 0):
                    if matches[i * width].start > line_end:
                        self._give(text, matches + first * width, width, i - first, sink)
                        sink.end_line()
                        first = i
                        line_end = finder.kernel.find_either(
                            text, matches[i * width].end, b"\n", b"\r"
                        )
                self._give(text, matches + first * width, width, count - first, sink)

    cdef int _give(
        self, Text text, Span *matches, size_t width, size_t count, Sink sink
    ) except -1 nogil:
        """This overwrites the matches."""
        cdef size_t i
        if self._joins:
            for i in range(count):
                self._join(text, matches + i * width)
                if self._joined.is_full() or i == count - 1:
                    self._joined.flush(sink)
        else:
            if width > 1:
                count = _keep_group(matches, width, count, self._group)
            sink.take_unpadded(text.data, text.readable, matches, count)
        self.given += count
        return 0

    cdef int _join(self, Text text, const Span *match) except -1 nogil:
        cdef size_t start = self._joined.text.size
        cdef uint8_t *out = room(
            self._joined.text, self._template.most_bytes(1, match.end - match.start)
        )
        self._joined.text.size += self._template.write(out, text, match) - out
        return self._joined.close(start)


@cython.final
cdef class Substituter:
    cdef Template _template
    cdef Buffer _out  # kept from block to block, since fresh pages cost more than a copy

    def __cinit__(self, pieces):
        self._template, self._out = Template(pieces), Buffer()

    def substitute(self, Subject subject not None, Finder finder not None):
        """Return the block with each match replaced by the template."""
        cdef Span matches[BATCH]
        cdef Text text = subject.original
        cdef size_t position = 0, done = 0, count
        self._template.check(finder)
        self._out.size = 0
        with nogil:
            while position < subject.searched.size:
                count = _find_batch(subject, finder, &position, matches)
                if count:
                    done = self._write(text, done, matches, finder.width, count)
            append(self._out, text.data + done, text.size - done)
        return self._out.data[: self._out.size]

    cdef Py_ssize_t _write(
        self, Text text, size_t done, const Span *matches, size_t width, size_t count
    ) except -1 nogil:
        """Write the text from `done` to the end of the last match, and return that end."""
        cdef size_t covered = matches[(count - 1) * width].end - done, i
        cdef uint8_t *out = room(self._out, covered + self._template.most_bytes(count, covered))
        cdef bint is_literal = not self._template._width and self._template._literals.size <= 16
        cdef size_t size = self._template._literals.size
        cdef uint8_t literal[16]
        memcpy(literal, self._template._literals.data, 16)
        for i in range(count):
            out = _copy(out, text, done, matches[i * width].start)
            if is_literal:
                memcpy(out, literal, 16)
                out += size
            else:
                out = self._template.write(out, text, matches + i * width)
            done = matches[i * width].end
        self._out.size = out - self._out.data
        return done


cdef Py_ssize_t _find_batch(
    Subject subject, Finder finder, size_t *position, Span *matches
) except -1 nogil:
    """The finder's next batch, as spans of the original text."""
    cdef size_t count = finder.find_batch(subject.searched, position, matches), i
    if subject.extra_bytes != NULL:
        for i in range(count * finder.width):
            matches[i].start = original_offset(subject, matches[i].start)
            matches[i].end = original_offset(subject, matches[i].end)
    return count


cdef size_t _keep_group(Span *matches, size_t width, size_t count, size_t group) noexcept nogil:
    """Move one group's spans to the front, without the empty ones. Return how many they are."""
    cdef size_t kept = 0, i
    for i in range(count):
        matches[kept] = matches[i * width + group]
        kept += matches[kept].start < matches[kept].end
    return kept


cdef inline uint8_t *_copy(uint8_t *out, Text text, size_t start, size_t end) noexcept nogil:
    """Most pieces are short, and a copy of a fixed size needs no call."""
    if end - start <= SHORT_COPY and start + SHORT_COPY <= text.readable:
        memcpy(out, text.data + start, SHORT_COPY)
    else:
        memcpy(out, text.data + start, end - start)
    return out + (end - start)
