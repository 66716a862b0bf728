# Most records of a file differ only in their values. A shape is the text between the values of one
# record that a parser has taken. Comparing the next records with it spares finding their keys.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from _fastwc.cut.scan cimport Text
from _fastwc.formats.parser cimport Parser
from _fastwc.records.batch cimport Value, add_record

cdef enum:
    NO_COLUMN = -1
    MOST_GAPS = 128
    MOST_GAP_BYTES = 4096
    SHORT_GAP = 16  # bytes that two words compare
    MOST_CREDIT = 64
    PAUSE = 256  # the records that are read without a shape, after one has failed


# The text before a value, or after the last.
cdef struct Gap:
    uint64_t words[2]
    uint64_t masks[2]
    size_t start, size  # in the shape's `text`
    Py_ssize_t column  # that takes the value
    int depth  # of the value


cdef struct Shape:
    bint is_learning
    int credit, pause
    size_t count, size  # of the gaps, and of their text
    size_t gap_start  # in the block, while it is learning
    Gap gaps[MOST_GAPS]
    uint8_t text[MOST_GAP_BYTES]


cdef inline void offer_record(Shape *shape, size_t start) noexcept nogil:
    """Start to learn from a record, if it is time to."""
    shape.is_learning = not shape.pause
    shape.pause = (shape.pause or PAUSE) - 1
    shape.count, shape.size, shape.gap_start, shape.credit = 0, 0, start, 4


cdef inline void add_gap(
    Shape *shape, const uint8_t *text, size_t end, Py_ssize_t column, int depth
) noexcept nogil:
    cdef size_t size = end - shape.gap_start
    if shape.count == MOST_GAPS or shape.size + size > MOST_GAP_BYTES:
        shape.is_learning = False
        return
    cdef Gap *gap = <Gap *>memset(shape.gaps + shape.count, 0, sizeof(Gap))
    gap.start, gap.size, gap.column, gap.depth = shape.size, size, column, depth
    memcpy(shape.text + gap.start, text + shape.gap_start, size)
    memcpy(gap.words, text + shape.gap_start, min(size, <size_t>SHORT_GAP))
    memset(gap.masks, 0xFF, min(size, <size_t>SHORT_GAP))
    shape.count, shape.size = shape.count + 1, shape.size + size


cdef inline bint end_learning(Shape *shape, const uint8_t *text, size_t end) noexcept nogil:
    """Return whether there is a shape now. `end` is 0 if the record gives none."""
    if end and shape.is_learning:
        add_gap(shape, text, end, NO_COLUMN, 0)
    cdef bint is_learnt = end and shape.is_learning
    shape.is_learning = False
    return is_learnt


cdef inline bint has_gap(const Shape *shape, const Gap *gap, Text text, size_t at) noexcept nogil:
    """Whether a gap is at an offset, with more text after it."""
    cdef uint64_t words[2]
    if gap.size <= SHORT_GAP and at + SHORT_GAP < text.size:
        memcpy(words, text.data + at, SHORT_GAP)
        return not (words[0] & gap.masks[0] ^ gap.words[0] | words[1] & gap.masks[1] ^ gap.words[1])
    return at + gap.size < text.size and not memcmp(text.data + at, shape.text + gap.start, gap.size)


# Reads the value after a gap, and returns its end. It gives 0 to leave the record to `Parser.read`.
ctypedef Py_ssize_t (*ReadValue)(Parser, size_t, const Gap *, Value *) except -1 nogil


cdef inline Py_ssize_t read_shaped(
    Parser parser, Shape *shape, size_t start, ReadValue read_value
) except -1 nogil:
    """Do `Parser.read_usual` for the records of a shape. Drop the shape if too few have it."""
    cdef Text text = parser.text
    cdef const Gap *last = shape.gaps + shape.count - 1
    cdef const Gap *gap
    cdef size_t at, written
    cdef Value *values
    while start < text.size:
        written, values = parser.batch.text.size, add_record(parser.batch, start)
        gap, at = shape.gaps, start
        while gap != last and has_gap(shape, gap, text, at):
            at = read_value(parser, at + gap.size, gap, values)
            if not at:
                break
            gap += 1
        if gap != last or not has_gap(shape, gap, text, at) or not _ends(parser, at + gap.size):
            parser.batch.truncate(parser.batch.count - 1)
            parser.batch.text.size = written
            shape.credit -= 2
            parser.has_usual_loop = shape.credit > 0
            break
        shape.credit += shape.credit < MOST_CREDIT
        start = at + gap.size + 1
        while start < text.size and _ends(parser, start):
            start += 1
    return start


cdef inline bint _ends(Parser parser, size_t at) noexcept nogil:
    return parser.text.data[at] in (parser.terminators[0], parser.terminators[1])
