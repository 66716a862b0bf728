"""Gathers the keys that records have besides those that a parser reads."""

cimport cython
from libc.string cimport memcmp

from _fastwc.buffers cimport append

cdef bytes END = b"\0\xff\0"  # It follows each key.
cdef const char *END_BYTES = END


@cython.final
cdef class OtherKeys:
    def __cinit__(self, set names not None, size_t most):
        """It adds to `names` until they are more than `most`."""
        self._names, self._most, self._noted, self._before = names, most, Buffer(), Buffer()

    cdef int note(self, const uint8_t *key, size_t size) except -1 nogil:
        if size:
            append(self._noted, key, size)
            append(self._noted, END_BYTES, 3)
        return 0

    cdef int end_record(self, bint is_taken) except -1 nogil:
        """Most records have the keys of the one before, and need no Python."""
        cdef size_t size = self._noted.size
        if is_taken and size and (
            size != self._before.size or memcmp(self._noted.data, self._before.data, size)
        ):
            with gil:
                if <size_t>len(self._names) <= self._most:
                    self._names.update((<bytes>self._noted.data[: size - 3]).split(END))
            self._noted.swap(self._before)
        self._noted.size = 0
        return 0
