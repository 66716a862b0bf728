r"""The finder for one repeated class, such as `\d+`: the kernel's masks give the runs' edges."""

from libc.stdint cimport uint32_t

from _fastwc.buffers cimport Buffer, append
from _fastwc.regex.finder cimport Finder
from _fastwc.cut.scan cimport EDGE_ROOM, ByteRange, Scan, Text
from _fastwc.cut.sink cimport Span


cdef class RunFinder(Finder):
    """Finds whole runs, in batches only."""

    cdef Buffer _ranges
    cdef size_t _min_length

    def __cinit__(self, kernel, ranges, size_t min_length):
        """Each range is a lowest and a highest byte, on the same side of 0x80."""
        cdef ByteRange entry
        self._ranges, self._min_length = Buffer(), min_length
        for low, high in ranges:
            entry.low, entry.high = low, high
            append(self._ranges, &entry, sizeof(entry))

    cdef Py_ssize_t find_batch(self, Text text, size_t *position, Span *matches) except -1 nogil:
        cdef uint32_t edges[EDGE_ROOM]
        cdef const Span *runs = <const Span *>edges
        cdef size_t min_length = self._min_length, kept = 0, count, i
        cdef Scan scan
        cdef Span run
        scan.position, scan.after_separator, scan.spill = position[0], 1, 0
        count = self.kernel.class_edges(
            text,
            <const ByteRange *>self._ranges.data,
            self._ranges.size // sizeof(ByteRange),
            &scan,
            edges,
        )
        # The next batch starts over with a run that has not ended yet.
        position[0] = edges[count - 1] if count % 2 else min(scan.position, text.size)
        for i in range(count // 2):
            matches[kept] = run = runs[i]
            kept += run.end - run.start >= min_length
        return kept
