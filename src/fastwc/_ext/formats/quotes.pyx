"""Two questions about the quotes in a text. `fastwc.inputs.formats.quotes` has the plain twins."""

from libc.stdint cimport uint8_t

from fastwc._ext.buffers cimport View
from fastwc._ext.cut.marks cimport Marks, next_mark
from fastwc._ext.cut.scan cimport Kernel, Text, text_of


def has_odd_run(Kernel kernel not None, block):
    """Whether an odd number of quotes stand in a row anywhere."""
    cdef View view = View(block)
    cdef Text text = text_of(view)
    cdef size_t at = kernel.functions.find_either(text, 0, b'"', b'"')
    while at < text.size:
        if at + 1 == text.size or text.data[at + 1] != b'"':
            return True
        at = kernel.functions.find_either(text, at + 2, b'"', b'"')
    return False


def has_open_quote(Kernel kernel not None, block):
    """Whether a line ends inside quotes, where a backslash escapes the next character."""
    cdef View view = View(block)
    cdef Text text = text_of(view)
    cdef Marks stops = Marks(kernel, b'"\\\r\n')
    cdef const uint8_t *marks = stops.mark(text)
    cdef size_t at = next_mark(marks, 0)
    cdef bint in_quotes = False
    while at < text.size:
        if text.data[at] == b'"':
            in_quotes = not in_quotes
        elif in_quotes and text.data[at] != b"\\":
            return True
        elif in_quotes and at + 1 < text.size and text.data[at + 1] in b'"\\':
            at += 1
        at = next_mark(marks, at + 1)
    return in_quotes
