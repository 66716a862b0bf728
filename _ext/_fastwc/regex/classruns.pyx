r"""The finders for runs of one class, such as `\d+`: the kernel's masks give the runs' edges."""

from libc.stdint cimport uint32_t
from libc.string cimport memchr

from _fastwc.buffers cimport Buffer, append
from _fastwc.regex.finder cimport Finder
from _fastwc.cut.scan cimport EDGE_ROOM, ByteRange, Scan, Text, part_of
from _fastwc.cut.sink cimport BATCH, Span

cdef enum:
    REACH = 1 << 14  # Runs are sought only so far ahead, since a full batch may leave some unused.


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


cdef class WithinRuns(Finder):
    """Asks another finder only about the runs that can hold its matches. It finds in batches only.

    The other finder must look no further than one byte beyond a match.
    """

    cdef Finder _runs, _inner
    cdef size_t _min_length
    cdef int _needed

    def __cinit__(self, kernel, ranges, size_t min_length, int needed, Finder inner not None):
        """Each match has at least `min_length` bytes, which is not 0, and all within the ranges.

        One of them is `needed`, unless that is negative.
        """
        self._runs, self._inner = RunFinder(kernel, ranges, min_length), inner
        self.width, self._min_length, self._needed = inner.width, min_length, needed

    cdef Py_ssize_t find_batch(self, Text text, size_t *position, Span *matches) except -1 nogil:
        cdef Span runs[BATCH]
        cdef size_t first = position[0], width = self.width, count = 0, at, i
        cdef Text near = part_of(text, 0, min(first + REACH, text.size)), enough
        if self._lacks_needed(text, first, near.size):  # PCRE2 passes over such text more quickly.
            return self._inner.find_batch(text, position, matches)
        cdef size_t found = self._runs.find_batch(near, position, runs)
        if position[0] == near.size < text.size:  # The last run may go on, even if it is short.
            position[0] -= min(self._min_length, near.size - first)
            if found and runs[found - 1].end == near.size:
                found -= 1
                position[0] = runs[found].start
            elif found:
                position[0] = max(position[0], <size_t>runs[found - 1].end)
            if position[0] == first:
                return self._inner.find_batch(text, position, matches)
        for i in range(found):
            at, enough = runs[i].start, part_of(text, 0, min(<size_t>runs[i].end + 1, text.size))
            while at + self._min_length <= runs[i].end and not self._lacks_needed(text, at, runs[i].end):
                if (count + 1) * width > BATCH:
                    position[0] = at
                    return count
                if not self._inner.find(enough, at, matches + count * width):
                    break
                at = matches[count * width].end
                count += 1
        return count

    cdef inline bint _lacks_needed(self, Text text, size_t start, size_t end) noexcept nogil:
        return self._needed >= 0 and memchr(text.data + start, self._needed, end - start) == NULL
