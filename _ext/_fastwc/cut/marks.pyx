"""A bit for each byte of a block that a parser must look at, so that it can jump over the rest."""

from _fastwc.cut.scan cimport Kernel


cdef class Marks:
    """Marks from two to eight different bytes, and with `controls` all those below 0x20."""

    def __cinit__(self, Kernel kernel not None, bytes marked not None, bint controls=False):
        if not 2 <= len(marked) <= sizeof(self._set.bytes):
            raise ValueError("from two to eight bytes can be marked")
        memcpy(self._set.bytes, <const char *>marked, len(marked))
        self._set.count, self._set.has_controls = len(marked), controls
        self._kernel, self._bits = kernel.functions, Buffer()

    cdef const uint8_t *mark(self, Text text) except NULL nogil:
        """Return the marks of a text. They last until the next call."""
        cdef uint8_t *bits = room(self._bits, (text.size // 64 + 2) * 8)
        self._kernel.mark_bytes(text, self._set, <uint64_t *>bits)
        return bits
