"""`--mask`, for any text. `fastwc.tokens.masking` is the specification.

White space ends both a query and a piece, so many tokens can be masked at once as lines.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memset

from _fastwc.buffers cimport Buffer, View, room
from _fastwc.cut.marks cimport append_part
from _fastwc.cut.scan cimport EDGE_ROOM, ByteRange, Kernel, KernelFunctions, Scan, Text, text_of
from _fastwc.cut.spaces cimport space_at

cdef enum:
    OTHER, LETTER, SEPARATOR, NOT_ASCII

cdef uint8_t CLASSES[256]


def _class_of(byte):
    if byte >= 0x80:
        return NOT_ASCII
    if chr(byte).isspace() or chr(byte) in "/=,;()[]\"'":
        return SEPARATOR
    return LETTER if chr(byte).isalpha() else OTHER


CLASSES = [_class_of(byte) for byte in range(256)]


@cython.final
cdef class Masker:
    cdef const KernelFunctions *_kernel
    cdef Buffer _without_queries, _masked

    def __cinit__(self, Kernel kernel not None):
        self._kernel, self._without_queries, self._masked = kernel.functions, Buffer(), Buffer()

    def mask(self, block):
        cdef View view = View(block)
        cdef Text text = text_of(view)
        with nogil:
            if text.size and memchr(text.data, b"?", text.size):
                _drop_queries(text, self._without_queries)
                text.data = self._without_queries.data
                text.size = text.readable = self._without_queries.size
            self._mask_pieces(text)
        return self._masked.data[: self._masked.size]

    cdef int _mask_pieces(self, Text text) except -1 nogil:
        """The kernel finds the runs of digits, and only the pieces around those are looked at."""
        cdef uint32_t edges[EDGE_ROOM]
        cdef ByteRange digits = ByteRange(b"0", b"9")
        cdef size_t copied = 0, end = 0, seen = 0, count, start, digit, i
        cdef Scan scan
        memset(&scan, 0, sizeof(scan))
        scan.after_separator, self._masked.size = 1, 0
        while scan.position <= text.size:
            count = self._kernel.class_edges(text, &digits, 1, &scan, edges)
            i, seen = seen % 2, seen + count  # The edges at even places are the starts of runs.
            while i < count:
                digit = edges[i]
                if digit < end:
                    i += 2
                    continue
                start, end = _start_of_piece(text, digit), digit
                while not _ends_piece(text, end):
                    if i + 1 < count and end == edges[i]:
                        end, i = edges[i + 1], i + 2
                    else:
                        end += 1
                if end != digit + 1 or not _are_letters(text.data + start, digit - start):
                    append_part(self._masked, text, copied, start)
                    room(self._masked, 1)[0] = b"*"
                    self._masked.size, copied = self._masked.size + 1, end
        return append_part(self._masked, text, copied, text.size)


cdef inline bint _ends_piece(Text text, size_t at) noexcept nogil:
    if at == text.size or CLASSES[text.data[at]] == SEPARATOR:
        return True
    return text.data[at] >= 0x80 and space_at(text.data + at, text.size - at)


cdef inline size_t _start_of_piece(Text text, size_t at) noexcept nogil:
    while at and not _ends_piece(text, at - 1):
        at -= 1
    if at and text.data[at - 1] >= 0x80:  # This is the first byte of a space that has several.
        return at - 1 + space_at(text.data + at - 1, text.size - at + 1)
    return at


cdef inline int _are_letters(const uint8_t *text, size_t size) except -1 nogil:
    cdef size_t i
    for i in range(size):
        if CLASSES[text[i]] == NOT_ASCII:
            with gil:
                return text[:size].decode("utf-8", "surrogateescape").isalpha()
        if CLASSES[text[i]] != LETTER:
            return False
    return size > 0


cdef inline bint _ends_word(Text text, size_t at) noexcept nogil:
    return at == text.size or text.data[at] == b'"' or space_at(text.data + at, text.size - at)


cdef inline bint _is_parameter(Text text, size_t start) noexcept nogil:
    cdef size_t at = start
    while at < text.size and (
        CLASSES[text.data[at]] == LETTER or b"0" <= text.data[at] <= b"9" or text.data[at] in b"_.%-"
    ):
        at += 1
    return start < at < text.size and text.data[at] == b"="


cdef int _drop_queries(Text text, Buffer out) except -1 nogil:
    """Only the words that have a question mark are read."""
    cdef size_t copied = 0, at = 0, word
    cdef const uint8_t *mark
    cdef bint follows_slash, is_quoted
    cdef uint8_t byte
    out.size = 0
    while True:
        mark = <const uint8_t *>memchr(text.data + at, b"?", text.size - at)
        if mark == NULL:
            break
        word = mark - text.data
        while word > at and not _ends_word(text, word - 1):
            word -= 1
        at, follows_slash, is_quoted = word, False, False
        while not _ends_word(text, at):
            byte, at = text.data[at], at + 1
            if byte == b"?" and not _ends_word(text, at) and (follows_slash or _is_parameter(text, at)):
                append_part(out, text, copied, at - 1)
                copied = at = _end_of_query(text, at, is_quoted)
                follows_slash = False
            follows_slash |= byte == b"/"
            is_quoted ^= byte == b"'"
    return append_part(out, text, copied, text.size)


cdef inline size_t _end_of_query(Text text, size_t at, bint is_quoted) noexcept nogil:
    cdef Py_ssize_t depth = 0
    while not _ends_word(text, at):
        depth += (text.data[at] in b"([") - (text.data[at] in b")]")
        if depth < 0 or is_quoted and text.data[at] == b"'":
            break
        at += 1
    return at
