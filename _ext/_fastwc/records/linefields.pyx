"""Numbered fields as columns of a batch whose records are lines."""

cimport cython

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.records.batch cimport TEXT, Batch, Value, position_of, text_from, values_of
from _fastwc.buffers cimport View
from _fastwc.cut.fields cimport FieldSplitter, FieldList
from _fastwc.cut.marks cimport append_part
from _fastwc.cut.scan cimport Kernel, KernelFunctions, Text, text_of


@cython.final
cdef class LineFields:
    """Fills a batch's last columns, one for each field list. An empty list is the whole line."""

    cdef const KernelFunctions *_kernel
    cdef FieldSplitter _splitter
    cdef list _lists
    cdef size_t _needed

    def __cinit__(self, Kernel kernel not None, lists, bytes delimiter, bint quoted):
        self._kernel, self._splitter = kernel.functions, FieldSplitter(kernel, delimiter, quoted)
        self._lists = [FieldList(pairs) for pairs in lists]
        self._needed = FieldList([pair for pairs in lists for pair in pairs]).needed

    def fill(self, block, Batch batch not None):
        """Each record's position is where its line starts in the block."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        cdef size_t count = len(self._lists), record, line, start, i
        cdef Value *values
        if count > batch.width:
            raise ValueError("the batch has too few columns")
        if self._needed:
            self._splitter.begin(text)
        for record in range(batch.count):
            line, values = position_of(batch, record), values_of(batch, record + 1) - count
            if line >= text.size:
                raise ValueError("the batch was not read from this block")
            if self._needed:
                self._splitter.split(line, self._needed)
            for i in range(count):
                start = batch.text.size
                if self._write(<FieldList>self._lists[i], text, line, batch):
                    values[i] = text_from(batch, start, TEXT)

    cdef inline int _write(self, FieldList ranges, Text text, size_t line, Batch batch) except -1:
        if ranges.count:
            return self._splitter.write(ranges, batch.text)
        append_part(batch.text, text, line, self._kernel.find_either(text, line, b"\n", b"\r"))
        return True
