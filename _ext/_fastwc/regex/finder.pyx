"""What the three ways to search have in common: `pcre2`, `phrases` and `classruns`."""

from _fastwc.cut.scan cimport Kernel
from _fastwc.cut.sink cimport BATCH


class SearchError(Exception):
    """Native code cannot tell whether this text matches. Python's `re` has to."""


class BacktrackingError(SearchError):
    """One attempt to match took too many steps."""


cdef class Finder:
    """Finds matches in a block of lines, none of which holds a line end, or in one value."""

    def __cinit__(self, Kernel kernel not None, *args, **kwargs):
        self.kernel, self.width = kernel.functions, 1

    cdef bint find(self, Text text, size_t start, Span *match) except -1 nogil:
        """Write the first match from `start` on, and return whether there is one."""
        raise NotImplementedError

    cdef bint has_group(self, size_t place) noexcept nogil:
        """Whether one of the last match's spans took part in it. If not, that span is empty."""
        return True

    cdef Py_ssize_t find_batch(self, Text text, size_t *position, Span *matches) except -1 nogil:
        """Write the next matches, in up to BATCH spans, and return how many matches they are.

        `position` is moved on, to the text's size at last. The finder must give no empty match.
        """
        cdef size_t count = 0
        while (count + 1) * self.width <= BATCH:
            if not self.find(text, position[0], matches + count * self.width):
                position[0] = text.size
                break
            position[0] = matches[count * self.width].end
            count += 1
        return count
