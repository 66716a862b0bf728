"""The finder for any pattern: PCRE2's JIT. A build that lacks PCRE2 has no such module.

Compiled code cannot be interrupted. So each call tries only a window of starting places, each with
a limit on its steps, and signals are handled between calls.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint32_t
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from _fastwc.regex.finder cimport Finder
from _fastwc.cut.scan cimport Text, part_of
from _fastwc.cut.sink cimport BATCH, Span

from _fastwc.regex.finder import BacktrackingError, SearchError


cdef extern from "<pcre2.h>" nogil:
    enum:
        PCRE2_MAJOR
        PCRE2_MINOR
        PCRE2_MULTILINE
        PCRE2_USE_OFFSET_LIMIT
        PCRE2_JIT_COMPLETE
        PCRE2_NOTEMPTY
        PCRE2_INFO_CAPTURECOUNT
        PCRE2_ERROR_NOMATCH
        PCRE2_ERROR_MATCHLIMIT
    const size_t PCRE2_UNSET

    ctypedef struct pcre2_code
    ctypedef struct pcre2_match_data
    ctypedef struct pcre2_match_context
    ctypedef struct pcre2_jit_stack

    pcre2_code *pcre2_compile(const uint8_t *, size_t, uint32_t, int *, size_t *, void *)
    int pcre2_jit_compile(pcre2_code *, uint32_t)
    int pcre2_pattern_info(const pcre2_code *, uint32_t, void *)
    int pcre2_get_error_message(int, uint8_t *, size_t)
    void pcre2_code_free(pcre2_code *)

    pcre2_match_data *pcre2_match_data_create_from_pattern(const pcre2_code *, void *)
    size_t *pcre2_get_ovector_pointer(pcre2_match_data *)
    void pcre2_match_data_free(pcre2_match_data *)

    pcre2_match_context *pcre2_match_context_create(void *)
    int pcre2_set_match_limit(pcre2_match_context *, uint32_t)
    int pcre2_set_offset_limit(pcre2_match_context *, size_t)
    void pcre2_match_context_free(pcre2_match_context *)

    pcre2_jit_stack *pcre2_jit_stack_create(size_t, size_t, void *)
    void pcre2_jit_stack_assign(pcre2_match_context *, void *, void *)
    void pcre2_jit_stack_free(pcre2_jit_stack *)

    int pcre2_jit_match(
        const pcre2_code *, const uint8_t *, size_t, size_t, uint32_t,
        pcre2_match_data *, pcre2_match_context *,
    )


VERSION = f"{PCRE2_MAJOR}.{PCRE2_MINOR}"

cdef enum:
    MOST_STEPS = 1_000_000  # from one starting place; a few milliseconds
    LEAST_STACK = 32 << 10
    MOST_STACK = 8 << 20
    LONG_TEXT = 1 << 20


@cython.final
cdef class Pcre2Finder(Finder):
    cdef pcre2_code *_code
    cdef pcre2_match_data *_match_data
    cdef const size_t *_offsets  # in `_match_data`: a start and an end for each group
    cdef pcre2_match_context *_context
    cdef pcre2_jit_stack *_stack
    cdef uint32_t _options
    cdef size_t _window
    cdef size_t _set_spans  # of the last match; the later ones are unset
    cdef bint _crosses_lines
    cdef size_t _unchecked  # places tried since the clock was read
    cdef int64_t _checked_at  # when signals were last handled, in tenths of a second

    def __cinit__(
        self,
        kernel,
        bytes pattern not None,
        bint matches_empty,
        bint crosses_lines=False,
        size_t window=4096,
    ):
        """Raises `SearchError` if PCRE2 refuses the pattern.

        Unless it `crosses_lines`, it must match no CR or LF.
        """
        cdef uint32_t options = PCRE2_MULTILINE | PCRE2_USE_OFFSET_LIMIT, groups
        cdef size_t error_offset
        cdef int error
        pattern = (b"(*LF)" if crosses_lines else b"(*ANYCRLF)") + pattern
        self._code = pcre2_compile(pattern, len(pattern), options, &error, &error_offset, NULL)
        if self._code == NULL:
            raise SearchError(_message(error))
        error = pcre2_jit_compile(self._code, PCRE2_JIT_COMPLETE)
        if error:
            raise SearchError(_message(error))
        pcre2_pattern_info(self._code, PCRE2_INFO_CAPTURECOUNT, &groups)
        if groups >= BATCH:
            raise SearchError("too many groups")

        self._match_data = pcre2_match_data_create_from_pattern(self._code, NULL)
        self._context = pcre2_match_context_create(NULL)
        self._stack = pcre2_jit_stack_create(LEAST_STACK, MOST_STACK, NULL)
        if self._match_data == NULL or self._context == NULL or self._stack == NULL:
            raise MemoryError
        pcre2_jit_stack_assign(self._context, NULL, self._stack)
        pcre2_set_match_limit(self._context, MOST_STEPS)
        self._offsets = pcre2_get_ovector_pointer(self._match_data)
        self._options = 0 if matches_empty else PCRE2_NOTEMPTY
        self.width, self._window, self._crosses_lines = 1 + groups, window, crosses_lines

    def __dealloc__(self):
        pcre2_jit_stack_free(self._stack)
        pcre2_match_context_free(self._context)
        pcre2_match_data_free(self._match_data)
        pcre2_code_free(self._code)

    cdef bint find(self, Text text, size_t start, Span *match) except -1 nogil:
        cdef size_t window = self._window, end = text.size, last
        if text.size > LONG_TEXT:  # One step can run along a whole line.
            window = window * LONG_TEXT // text.size
        while True:
            last = min(start + window, text.size)
            if self._try(text.data, end, start, last, match):
                self._heed_signals(match.end + 1 - start, window)
                return True
            self._heed_signals(last + 1 - start, window)
            if last == text.size:
                return False
            start = last + 1
            if not self._crosses_lines:
                end = self._end_after(text, min(start + window, text.size))

    cdef bint has_group(self, size_t place) noexcept nogil:
        return place < self._set_spans and self._offsets[2 * place] != PCRE2_UNSET

    cdef inline size_t _end_after(self, Text text, size_t last) noexcept nogil:
        """Where the text can be cut off for matches that start by `last`.

        PCRE2 looks through all the text for a byte that a match needs, in each call.
        """
        cdef Text near = part_of(text, 0, min(last + self._window, text.size))
        cdef size_t line_end = self.kernel.find_either(near, last, b"\n", b"\r")
        return line_end + 1 if line_end < near.size else text.size

    cdef inline bint _try(
        self, const uint8_t *data, size_t size, size_t first, size_t last, Span *match
    ) except -1 nogil:
        """Look for a match that starts from `first` to `last`. An unset group is empty."""
        cdef size_t i
        pcre2_set_offset_limit(self._context, last)
        cdef int result = pcre2_jit_match(
            self._code, data, size, first, self._options, self._match_data, self._context
        )
        if result == PCRE2_ERROR_NOMATCH:
            return False
        if result <= 0:
            _raise(result)
        if self._offsets[0] > last:  # The JIT can overstep its limit, up to where the text is cut.
            return False
        self._set_spans = result
        for i in range(self.width):
            if self.has_group(i):
                match[i].start, match[i].end = self._offsets[2 * i], self._offsets[2 * i + 1]
            else:
                match[i].start = match[i].end = 0
        return True

    cdef inline int _heed_signals(self, size_t places, size_t window) except -1 nogil:
        """Run signal handlers ten times a second at most, since that has to wait for the GIL."""
        cdef timespec now
        cdef int64_t tenths
        self._unchecked += places
        if self._unchecked < window:
            return 0
        self._unchecked = 0
        clock_gettime(CLOCK_MONOTONIC, &now)
        tenths = 10 * now.tv_sec + now.tv_nsec // 100_000_000
        if tenths != self._checked_at:
            self._checked_at = tenths
            _run_signal_handlers()
        return 0


cdef int _run_signal_handlers() except -1 with gil:
    return PyErr_CheckSignals()


cdef int _raise(int error) except -1 with gil:
    if error == PCRE2_ERROR_MATCHLIMIT:
        raise BacktrackingError(_message(error))
    raise SearchError(_message(error))


cdef str _message(int error):
    cdef uint8_t text[256]
    text[0] = 0
    pcre2_get_error_message(error, text, sizeof(text))
    return (<const char *>text).decode()
