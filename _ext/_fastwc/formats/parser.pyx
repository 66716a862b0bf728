"""What the parsers of text formats share.

A native parser takes only the records that it can tell are valid and plain. It declines any other,
and the format's grammar in Python then has the last word on what is valid and what it means.

A block ends with a terminator, which no scan passes. So parsers need no check of bounds.
"""

from _fastwc.records.batch cimport add_record
from _fastwc.buffers cimport View, append
from _fastwc.cut.marks cimport next_mark
from _fastwc.cut.scan cimport Kernel, text_of


cdef class Names:
    """Some `bytes`, as an array that needs no GIL."""

    def __cinit__(self, names):
        cdef bytes owner
        cdef Name name
        self._owners, self._buffer = list(names), Buffer()
        for owner in self._owners:
            name.data, name.size = owner, len(owner)
            append(self._buffer, &name, sizeof(Name))
        self.items, self.count = <const Name *>self._buffer.data, len(self._owners)


cdef class Parser:
    """By itself it makes a record with no values of each line that is not empty."""

    def __cinit__(self, Kernel kernel not None, *arguments):
        self.kernel, self.stops = kernel.functions, Marks(kernel, b"\r\n")
        self.terminators[0], self.terminators[1] = b"\r", b"\n"

    def parse(self, block, Batch batch not None, decline):
        """Add a block's records to the batch. `decline(start, end)` must add those declined."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        cdef size_t start = 0, text_size, count
        cdef int verdict
        if text.size and not _is_terminator(self, text.data[text.size - 1]):
            raise ValueError("the block ends inside a record")
        self.batch, self.text, self.marks = batch, text, self.stops.mark(text)
        with nogil:
            while start < text.size:
                if _is_terminator(self, text.data[start]):
                    start += 1
                    continue
                if self.has_usual_loop:
                    start = self.read_usual(start)
                    if start == text.size or _is_terminator(self, text.data[start]):
                        continue
                text_size, count = batch.text.size, batch.count
                verdict = self.read(start, add_record(batch, start))
                if verdict != TAKEN:
                    batch.truncate(count)
                    batch.text.size = text_size
                if verdict == DECLINED:
                    with gil:
                        decline(start, self.end)
                start = self.end + 1

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        """Read the record at `start` into `values`, set `end`, and return a Verdict."""
        self.end = next_mark(self.marks, start)
        return TAKEN

    cdef Py_ssize_t read_usual(self, size_t start) except -1 nogil:
        """Add the records from `start` on that are of the usual shape, and return their end."""
        return start

    cdef size_t terminator_after(self, size_t start) noexcept nogil:
        return self.kernel.find_either(self.text, start, self.terminators[0], self.terminators[1])


cdef inline bint _is_terminator(Parser parser, uint8_t byte) noexcept nogil:
    return byte == parser.terminators[0] or byte == parser.terminators[1]
