"""Makes JSON Lines of a block whose records follow a prefix, and may be on several lines.

`fastwc.inputs.records.json.prefixed` is the specification. Spaces take the place of what is left
out, so each record starts and ends where it did.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcmp, memcpy, memset

from _fastwc.buffers cimport Buffer, View, room
from _fastwc.cut.scan cimport Kernel, KernelFunctions, Text, text_of

cdef enum:
    LONGEST_TIME = 64
    STREAM_AND_TAG = 9  # the bytes of " stdout F"


@cython.final
cdef class PrefixEraser:
    cdef const KernelFunctions *_kernel
    cdef Buffer _out

    def __cinit__(self, Kernel kernel not None):
        self._kernel, self._out = kernel.functions, Buffer()

    def erased(self, block):
        """Return a view, which must be released before the next call."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        cdef size_t at = 0
        cdef uint8_t *out
        self._out.size = 0
        out, self._out.size = room(self._out, text.size), text.size
        with nogil:
            while at < text.size:
                if text.data[at] in b"\r\n":
                    out[at], at = text.data[at], at + 1
                else:
                    at = self._copy_record(text, at, out)
        return memoryview(self._out)

    cdef size_t _copy_record(self, Text text, size_t start, uint8_t *out) noexcept nogil:
        """Return the record's end."""
        cdef size_t line = start, written = start, end, first
        cdef bint is_partial
        while True:
            end = self._kernel.find_either(text, line, b"\r", b"\n")
            first = line + _size_of_prefix(text.data + line, end - line, &is_partial)
            memcpy(out + written, text.data + first, end - first)
            written, line = written + end - first, end
            while is_partial and line < text.size and text.data[line] in b"\r\n":
                line += 1
            if not is_partial or line == text.size:
                break
        memset(out + written, b" ", end - written)
        cdef uint8_t *brace = <uint8_t *>memchr(out + start, b"{", written - start)
        if brace:
            memset(out + start, b" ", brace - out - start)
        else:
            out[start] = b"?"  # No JSON starts so, and the parser declines the line.
        return end


cdef inline size_t _size_of_prefix(const uint8_t *line, size_t size, bint *is_partial) noexcept nogil:
    """Measure what a container runtime has put before a line, if anything."""
    cdef const uint8_t *at = <const uint8_t *>memchr(line, b" ", min(size, <size_t>LONGEST_TIME + 1))
    is_partial[0] = False
    if at == NULL or at == line or at + STREAM_AND_TAG > line + size or at[8] not in b"PF":
        return 0
    if memcmp(at, <const char *>b" stdout ", 8) and memcmp(at, <const char *>b" stderr ", 8):
        return 0
    if at + STREAM_AND_TAG == line + size:
        return size
    if at[STREAM_AND_TAG] != b" ":
        return 0
    is_partial[0] = at[8] == b"P"
    return at - line + STREAM_AND_TAG + 1
