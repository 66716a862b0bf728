"""A search for quotes. `fastwc.inputs.records.csv.row_ends` has the plain twin."""

from _fastwc.buffers cimport View
from _fastwc.cut.scan cimport Kernel, Text, text_of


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
