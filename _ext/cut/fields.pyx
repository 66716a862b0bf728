"""The cutter for `--field`. `fastwc.tokens.fields` is its plain twin, and the specification."""

cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t

from fastwc._native.buffers cimport Buffer, View, append, append_number
from fastwc._native.scan cimport Kernel, KernelFunctions, Text, part_of, text_of
from fastwc._native.sink cimport BATCH, Sink, Span, SpanWriter


cdef struct Field:
    size_t start, end
    size_t closing  # where the quoted part ends, or 0 if there is none


@cython.final
cdef class FieldCutter:
    cdef const KernelFunctions *_kernel
    cdef Buffer _ranges, _fields
    cdef SpanWriter _tokens
    cdef View _joint
    cdef size_t _needed  # how many fields of a line have to be found
    cdef bint _by_blanks, _quoted
    cdef int64_t _first, _last  # the only range, if `_find_in_place` can serve it; else zeros

    def __cinit__(self, Kernel kernel not None, ranges, bytes delimiter, bint quoted):
        self._kernel = kernel.functions
        self._ranges, self._fields, self._tokens = Buffer(), Buffer(), SpanWriter()
        self._joint, self._by_blanks, self._quoted = View(delimiter or b" "), not delimiter, quoted
        numbers = [number for pair in ranges for number in pair]
        for number in numbers:
            append_number(self._ranges, number)
        self._needed = SIZE_MAX if min(numbers) < 0 else <size_t>max(numbers)
        if self._by_blanks and not quoted and len(numbers) == 2:
            first, last = numbers
            if 0 < first <= last or (first > 0 and last == -1):
                self._first, self._last = first, last

    def cut(self, block, Sink sink not None):
        """Give the sink the chosen fields of each line, joined."""
        cdef View view = View(block)
        cdef Text text = text_of(view), line
        cdef size_t start = 0, end, count = 0
        cdef Span in_place[BATCH]
        with nogil:
            while start < text.size:
                end = self._kernel.find_either(text, start, b"\n", b"\r")
                line = part_of(text, start, end)
                if self._first and self._find_in_place(line, start, in_place + count):
                    count += 1
                    if count == BATCH:
                        sink.take_unpadded(text.data, text.readable, in_place, count)
                        count = 0
                elif line.size:
                    self._split(line)
                    self._pick(line)
                    if self._tokens.is_full():
                        self._tokens.flush(sink)
                start = end + 1
            sink.take_unpadded(text.data, text.readable, in_place, count)
            self._tokens.flush(sink)

    cdef bint _find_in_place(self, Text line, size_t offset, Span *token) noexcept nogil:
        """Find the token if the line, which is at `offset`, holds it as is: with single spaces."""
        cdef size_t start = self._kernel.find_field(line, 0, self._first), last_start = start, end
        if self._last > self._first:
            last_start = self._kernel.find_field(line, start, self._last - self._first + 1)
        if last_start == line.size:
            return False
        if self._last == -1:
            end = line.size
        else:
            end = self._kernel.find_either(line, last_start, b" ", b"\t")
        token.start, token.end = offset + start, offset + end
        return self._first == self._last or (
            line.data[end - 1] != b" "
            and self._kernel.find_odd_blank(part_of(line, 0, end), start) == end
        )

    cdef int _split(self, Text line) except -1 nogil:
        cdef size_t at = 0
        cdef Field field
        self._fields.size = 0
        while at <= line.size and self._fields.size // sizeof(Field) < self._needed:
            if self._by_blanks:
                while at < line.size and (line.data[at] == b" " or line.data[at] == b"\t"):
                    at += 1
                if at == line.size:
                    break
            field.start, field.closing = at, 0
            if self._quoted and at < line.size and line.data[at] == b'"':
                at = field.closing = self._closing_quote(line, at + 1)
            if self._by_blanks:
                field.end = self._kernel.find_either(line, at, b" ", b"\t")
            else:
                field.end = self._kernel.find_substring(
                    line, at, self._joint.data, self._joint.size
                )
            append(self._fields, &field, sizeof(Field))
            at = field.end + self._joint.size
        return 0

    cdef size_t _closing_quote(self, Text line, size_t at) noexcept nogil:
        while True:
            at = self._kernel.find_either(line, at, b'"', b"\\")
            if _is_pair(line.data, at, line.size):
                at += 2
            elif at == line.size or line.data[at] == b'"':
                return at
            else:
                at += 1

    cdef int _pick(self, Text line) except -1 nogil:
        cdef const int64_t *ranges = <const int64_t *>self._ranges.data
        cdef const Field *fields = <const Field *>self._fields.data
        cdef int64_t count = self._fields.size // sizeof(Field), first, last, i
        cdef size_t start = self._tokens.text.size, r
        for r in range(0, self._ranges.size // sizeof(int64_t), 2):
            first = ranges[r] - 1 if ranges[r] > 0 else count + ranges[r]
            last = ranges[r + 1] - 1 if ranges[r + 1] > 0 else count + ranges[r + 1]
            if not 0 <= first <= last < count:
                self._tokens.text.size = start
                return 0
            for i in range(first, last + 1):
                if r or i > first:
                    append(self._tokens.text, self._joint.data, self._joint.size)
                _write(self._tokens.text, line.data, fields[i])
        return self._tokens.close(start)


cdef inline bint _is_pair(const uint8_t *line, size_t at, size_t end) noexcept nogil:
    """Two quotes, or a backslash and then a quote or another backslash."""
    if at + 1 >= end:
        return False
    if line[at] == b"\\":
        return line[at + 1] == b'"' or line[at + 1] == b"\\"
    return line[at] == b'"' and line[at + 1] == b'"'


cdef inline int _write(Buffer out, const uint8_t *line, Field field) except -1 nogil:
    cdef size_t done = field.start, at
    if field.closing:
        at = done = field.start + 1
        while at < field.closing:
            if _is_pair(line, at, field.closing):
                at += 1
                if line[at] == b'"':
                    append(out, line + done, at - 1 - done)
                    done = at
            at += 1
        append(out, line + done, field.closing - done)
        done = min(field.closing + 1, field.end)
    return append(out, line + done, field.end - done)
