from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from _fastwc.records.batch cimport TEXT, Batch, Value, text_from
from _fastwc.buffers cimport Buffer
from _fastwc.cut.marks cimport Marks, append_part
from _fastwc.cut.scan cimport KernelFunctions, Text


cdef enum Verdict:
    TAKEN
    SKIPPED  # The text is no record, such as an empty row.
    DECLINED  # Python has to read it.


cdef struct Name:
    const uint8_t *data
    size_t size


cdef class Names:
    cdef list _owners
    cdef Buffer _buffer
    cdef const Name *items
    cdef size_t count


cdef class Parser:
    cdef const KernelFunctions *kernel
    cdef Marks stops
    cdef uint8_t terminators[2]
    cdef bint has_usual_loop  # whether `read_usual` is worth a call
    cdef Batch batch
    cdef Text text
    cdef const uint8_t *marks  # the `stops` in `text`
    cdef size_t end  # of the record that was read last

    cdef int read(self, size_t start, Value *values) except -1 nogil
    cdef Py_ssize_t read_usual(self, size_t start) except -1 nogil
    cdef size_t terminator_after(self, size_t start) noexcept nogil


cdef inline bint is_named(Name name, const uint8_t *text, size_t size) noexcept nogil:
    """Most names are short, and two words that overlap compare those without a call."""
    cdef const uint8_t *own = name.data
    if name.size != size:
        return False
    if 4 <= size <= 8:
        return not memcmp(own, text, 4) and not memcmp(own + size - 4, text + size - 4, 4)
    if 0 < size < 4:
        size -= 1
        return own[0] == text[0] and own[size // 2] == text[size // 2] and own[size] == text[size]
    return not size or own[0] == text[0] and memcmp(own, text, size) == 0


cdef inline size_t after_bom(const uint8_t *text, size_t at) noexcept nogil:
    """Files that were joined by `cat` may have a byte order mark at the start of any line."""
    return at + 3 if text[at] == 0xEF and text[at + 1] == 0xBB and text[at + 2] == 0xBF else at


cdef inline int take_text(Parser parser, size_t start, size_t end, Value *value) except -1 nogil:
    cdef size_t first = parser.batch.text.size
    append_part(parser.batch.text, parser.text, start, end)
    value[0] = text_from(parser.batch, first, TEXT)
    return 0
