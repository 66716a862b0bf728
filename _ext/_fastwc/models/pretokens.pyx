"""Cuts documents into the pre-tokens of a published pattern, or into words for a tokenizer."""

cimport cython
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, View, append_number
from _fastwc.cut.scan cimport O200K, PRETOKEN_BATCH, Kernel, KernelFunctions, Text, text_of
from _fastwc.cut.sink cimport BATCH, Sink, Span


cdef extern from "string.h" nogil:
    const uint8_t *memmem(const void *text, size_t size, const void *part, size_t part_size)


cdef enum:
    PAGE = 128  # the code points that are looked up together

cdef uint8_t CLASSES[0x110000]
cdef object classify = None, failure = None

PATTERNS = {
    "gpt2": GPT2,
    "cl100k": CL100K,
    "o200k": O200K,
    "gpt2 words": GPT2_WORDS,
    "cl100k words": CL100K_WORDS,
}


cdef uint8_t look_up(uint32_t code) noexcept nogil:
    """An error is kept for the end of the block, so that the matchers need not check for it."""
    global failure
    with gil:
        try:
            if failure is None:
                _fill(code - code % PAGE)
        except BaseException as error:
            failure = error
    return CLASSES[code] or OTHER


cdef int _fill(uint32_t first) except -1:
    cdef bytes page = classify(first, first + PAGE)
    memcpy(CLASSES + first, <const char *>page, min(len(page), PAGE))
    return 0


@cython.final
cdef class PretokenCutter:
    cdef const KernelFunctions *_kernel
    cdef Pattern _pattern
    cdef bint _is_whole, _by_lines
    cdef list _specials  # These own the bytes that `_sought` points to.
    cdef Buffer _sought  # for each special: its address, its size, and where it next occurs
    cdef size_t _special_at, _special_size  # of the first of those
    cdef Text _text
    cdef Sink _sink
    cdef Span _spans[BATCH]
    cdef size_t _count

    def __cinit__(self, Kernel kernel not None, str pattern, specials, bint by_lines, classes_of):
        """Without a pattern, each document is one span. With `by_lines`, each line is a document.

        `classes_of(start, end)` gives the class of each code point in a range.
        """
        global classify
        self._kernel, self._by_lines = kernel.functions, by_lines
        self._is_whole, self._pattern = not pattern, PATTERNS[pattern or "gpt2"]
        self._specials, self._sought = sorted(filter(None, specials), key=len, reverse=True), Buffer()
        for special in self._specials:
            for number in (<size_t><const char *>special, len(special), 0):
                append_number(self._sought, number)
        classify = classes_of
        _fill(0)

    def cut(self, block, record_ends, Sink sink not None):
        """Records end at some ascending offsets, of 32 bits, each after a line end of its own."""
        global failure
        cdef View view = View(block), ends_view = View(record_ends)
        cdef const uint32_t *ends = <const uint32_t *>ends_view.data
        cdef size_t start = 0, i
        self._text, self._sink, self._count = text_of(view), sink, 0
        with nogil:
            self._find_special(0)
            for i in range(ends_view.size // 4):
                if start < ends[i] <= self._text.size:
                    self._cut_text(start, ends[i] - 1)
                    start = ends[i]
            self._cut_text(start, self._text.size)
            self._flush()
        if failure is not None:
            error, failure = failure, None
            raise error

    cdef int _cut_text(self, size_t start, size_t end) except -1 nogil:
        cdef size_t stop
        while start < end:
            stop = end
            if self._by_lines:
                stop = min(self._kernel.find_either(self._text, start, b"\n", b"\r"), end)
            while self._special_at + self._special_size <= stop:
                self._cut_between_specials(start, self._special_at)
                start = self._special_at + self._special_size
                self._add(self._special_at, start)
                self._find_special(start)
            self._cut_between_specials(start, stop)
            start = stop + 1
        return 0

    cdef void _find_special(self, size_t start) noexcept nogil:
        """Find the first from `start` on, and of those that begin there the longest."""
        cdef size_t *special = <size_t *>self._sought.data
        cdef const uint8_t *found
        cdef size_t size = self._text.size
        self._special_at, self._special_size = size, 1
        for _ in range(self._sought.size // (3 * sizeof(size_t))):
            if not start or special[2] < start:
                found = memmem(self._text.data + start, size - start, <void *>special[0], special[1])
                special[2] = found - self._text.data if found else size
            if special[2] < self._special_at:
                self._special_at, self._special_size = special[2], special[1]
            special += 3

    cdef int _cut_between_specials(self, size_t at, size_t end) except -1 nogil:
        cdef Document document = Document(self._text.data, end, &CLASSES[0])
        cdef Text text = Text(self._text.data, end, self._text.readable)
        cdef uint32_t edges[1 + PRETOKEN_BATCH + 64]
        cdef size_t found, i, start
        if self._is_whole:
            return self._add(at, end) if at < end else 0
        while at < end:
            edges[0] = at
            found = self._kernel.pretoken_ends(text, self._pattern, at, edges + 1)
            if self._count + found > BATCH:
                self._flush()
            _pair_up(edges, found, self._spans + self._count)
            self._count += found
            at = edges[found]
            while found < PRETOKEN_BATCH and at < end:
                start, at = at, after_pretoken(&document, at, self._pattern)
                self._add(start, at)
                if at + 8 <= end and _starts_with_ascii(text.data + at):
                    break
        return 0

    cdef inline int _add(self, size_t start, size_t end) except -1 nogil:
        if self._count == BATCH:
            self._flush()
        self._spans[self._count] = Span(start, end)
        self._count += 1
        return 0

    cdef int _flush(self) except -1 nogil:
        if self._count:
            self._sink.take_unpadded(self._text.data, self._text.readable, self._spans, self._count)
        self._count = 0
        return 0


cdef inline void _pair_up(const uint32_t *edges, size_t count, Span *spans) noexcept nogil:
    cdef size_t i
    for i in range(count):
        memcpy(spans + i, edges + i, sizeof(Span))


cdef inline bint _starts_with_ascii(const uint8_t *text) noexcept nogil:
    cdef uint32_t halves[2]
    memcpy(halves, text, 8)
    return not (halves[0] | halves[1]) & 0x80808080U
