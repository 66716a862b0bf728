"""`str.translate`, without a look-up in a dict for each character."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport uint32_t

from _fastwc.buffers cimport Buffer, append

cdef enum:
    PLANE = 1 << 16


@cython.final
cdef class Translator:
    """`mapping` gives the text for any code point, and never changes its answer."""

    cdef object _mapping
    cdef uint32_t _known[PLANE]  # the one code point that each becomes; 0 where `mapping` is asked

    def __cinit__(self, mapping):
        self._mapping = mapping

    def __call__(self, str text not None):
        cdef Buffer out = Buffer()
        cdef Py_UCS4 character, part
        cdef uint32_t code
        cdef str mapped
        for character in text:
            code = character
            if code < PLANE and self._known[code]:
                append(out, &self._known[code], 4)
                continue
            mapped = self._mapping[code]
            for part in mapped:
                append(out, &part, 4)
                if code < PLANE and len(mapped) == 1:
                    self._known[code] = part
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out.data, out.size // 4)
