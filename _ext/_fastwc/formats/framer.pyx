"""Separates the records of a JSON document. `fastwc.inputs.records.json.framing` is the plain twin."""

from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer, View, append
from _fastwc.cut.marks cimport Cursor, Marks, cursor_at, pop_mark
from _fastwc.cut.scan cimport Kernel, Text, text_of


cdef class Framer:
    cdef Marks _stops
    cdef uint8_t _separator
    cdef bint _in_string, _after_backslash
    cdef readonly bint in_array
    cdef readonly size_t depth

    def __cinit__(self, Kernel kernel not None, bytes separator not None):
        self._stops, self._separator = Marks(kernel, b'"\\{}[],'), separator[0]

    def frame(self, piece, bint one_array=False):
        cdef View view = View(piece)
        cdef Text text = text_of(view)
        cdef Buffer out = Buffer()
        cdef Cursor stops = cursor_at(self._stops.mark(text), self._after_backslash)
        cdef size_t at = pop_mark(&stops), done = 0
        cdef uint8_t byte
        while at < text.size:
            byte = text.data[at]
            if byte == b'"':
                self._in_string = not self._in_string
            elif self._in_string:
                if byte == b"\\":
                    stops = cursor_at(stops.marks, at + 2)
            elif not self.depth and (byte in b",]" if self.in_array else byte == b"["):
                self.in_array = byte != b"]"
                append(out, text.data + done, at - done)
                append(out, &self._separator, 1)
                done = at + 1
                if one_array and not self.in_array:
                    at = text.size = done
                    break
            elif byte in b"{[":
                self.depth += 1
            elif byte in b"}]" and self.depth:
                self.depth -= 1
                if not self.depth and not self.in_array:
                    append(out, text.data + done, at + 1 - done)
                    append(out, &self._separator, 1)
                    done = at + 1
            at = pop_mark(&stops)
        self._after_backslash = at > text.size
        append(out, text.data + done, text.size - done)
        return bytes(out)
