"""Lower case and the word cut, for ASCII. A span with any other byte is set aside as it stands.

So what the counter is given here is a final token, and the sieve's proof holds. What is set aside
is refined elsewhere, once for each distinct span.
"""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from _fastwc.buffers cimport Buffer, View, append, room
from _fastwc.rows cimport OVERRUN
from _fastwc.cut.scan cimport EdgeFinder, Kernel, KernelFunctions, Text, cut_text, part_of, text_of
from _fastwc.cut.sink cimport BATCH, Sink, Span
from _fastwc.cut.spaces cimport is_ascii_space


cdef extern from "key.h" nogil:
    const uint64_t HIGH_BITS
    uint64_t load_word(const uint8_t *p)


cdef enum:
    PIECE = 1 << 12


@cython.final
cdef class AsciiCutter:
    """Cuts blocks at white space or into words, by way of a folded copy."""

    cdef const KernelFunctions *_kernel
    cdef EdgeFinder _find_edges
    cdef bint _lower
    cdef Buffer _copy, _others
    cdef Sink _aside

    def __cinit__(self, Kernel kernel not None, bint words, bint lower, Sink aside not None):
        self._kernel, self._lower, self._aside = kernel.functions, lower, aside
        self._find_edges = kernel.functions.word_edges if words else kernel.functions.space_edges
        self._copy, self._others = Buffer(), Buffer()

    def cut(self, block, Sink sink not None):
        """If the sink minds lines or places, it and `aside` are given their shares in the text's order."""
        cdef View view = View(block)
        cdef Text text = text_of(view), piece
        cdef size_t start = 0, end
        cdef bint in_order = sink.minds_lines or sink.minds_places
        cdef size_t step = PIECE if in_order else 8 * PIECE  # The copy stays in the cache.
        with nogil:
            while start < text.size:
                end = _next_blank(text, min(start + step, text.size))
                sink.move_to(start)
                piece, start = part_of(text, start, end), end
                if self._kernel.copy_folded(piece, room(self._copy, piece.size + OVERRUN), self._lower):
                    self._cut_copy(piece.size, sink)
                elif in_order:
                    cut_text(self._kernel, self._kernel.space_edges, piece, self._aside)
                else:
                    self._set_aside(piece)
                    self._cut_copy(piece.size, sink)

    cdef inline int _cut_copy(self, size_t size, Sink sink) except -1 nogil:
        return cut_text(self._kernel, self._find_edges, _padded(self._copy, size), sink)

    cdef int _set_aside(self, Text piece) except -1 nogil:
        """Give `aside` every span that is not ASCII, and blank out what it gets in the copy."""
        cdef size_t start = self._kernel.find_non_ascii(piece, 0), end
        self._others.size = 0
        while start < piece.size:
            end = start
            while end + 32 <= piece.size and load_word(piece.data + end + 24) & HIGH_BITS:
                end += 24  # In another script, whole runs of spans are quicker to take than each.
            end = _next_blank(piece, end)
            while start and not is_ascii_space(piece.data[start - 1]):
                start -= 1
            append(self._others, piece.data + start, min(end + 1, piece.size) - start)
            memset(self._copy.data + start, b" ", end - start)
            start = self._kernel.find_non_ascii(piece, end)
        room(self._others, OVERRUN)
        piece = _padded(self._others, self._others.size)
        return cut_text(self._kernel, self._kernel.space_edges, piece, self._aside)


@cython.final
cdef class Lowercaser(Sink):
    """Puts the spans of any other cutter in lower case. Those set aside lose their order."""

    cdef const KernelFunctions *_kernel
    cdef Sink _sink, _aside
    cdef Buffer _copy

    def __cinit__(self, Kernel kernel not None, Sink sink not None, Sink aside not None):
        self._kernel, self._sink, self._aside, self._copy = kernel.functions, sink, aside, Buffer()

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef Span folded[BATCH]
        cdef Span others[BATCH]
        cdef size_t kept = 0, set_aside = 0, first = ~0U, last = 0, i
        cdef Text stretch, token
        if not count:
            return 0
        for i in range(count):
            first, last = min(first, spans[i].start), max(last, spans[i].end)
        stretch.data, stretch.size, stretch.readable = text + first, last - first, last - first
        cdef uint8_t *copy = room(self._copy, stretch.size + OVERRUN)
        cdef bint all_ascii = self._kernel.copy_folded(stretch, copy, True)
        stretch = _padded(self._copy, stretch.size)
        for i in range(count):
            folded[kept].start, folded[kept].end = spans[i].start - first, spans[i].end - first
            token = part_of(stretch, folded[kept].start, folded[kept].end)
            if all_ascii or self._kernel.find_non_ascii(token, 0) == token.size:
                kept += 1
            else:
                others[set_aside] = spans[i]
                set_aside += 1
        if set_aside:
            self._aside.take(text, others, set_aside)
        return self._sink.take(copy, folded, kept)


cdef inline Text _padded(Buffer buffer, size_t size) noexcept nogil:
    cdef Text text
    text.data, text.size, text.readable = buffer.data, size, size + OVERRUN
    return text


cdef inline size_t _next_blank(Text text, size_t at) noexcept nogil:
    while at < text.size and not is_ascii_space(text.data[at]):
        at += 1
    return at
