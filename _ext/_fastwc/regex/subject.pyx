"""A block as finders see it: with one byte for each character.

ASCII is that already. Other text is copied, with a stand-in byte for each character beyond ASCII.
`fastwc.regex.alphabet` chooses the stand-ins.
"""

from libc.string cimport memcpy, memset

from _fastwc.buffers cimport Buffer, room
from _fastwc.cut.scan cimport Kernel, KernelFunctions, text_of

cdef enum:
    CODE_POINTS = 0x110000
    STRAY = 0xDC00  # plus a byte that is not UTF-8 gives its surrogate escape


cdef class Subject:
    """Made directly, it is searched byte by byte. `Narrower.narrow` makes the other kind."""

    def __cinit__(self, block):
        self._view = View(block)
        self.original = self.searched = text_of(self._view)

    @property
    def is_narrowed(self):
        return self.extra_bytes != NULL


cdef class Scratch:
    """The buffers of a narrowed block. Narrowers that take turns may share them."""

    cdef Buffer copy, stretch_starts, extra_bytes

    def __cinit__(self):
        self.copy, self.stretch_starts, self.extra_bytes = Buffer(), Buffer(), Buffer()


cdef class Narrower:
    cdef const KernelFunctions *_kernel
    cdef object _choose
    cdef Buffer _stand_ins  # by code point; zero until the character is met
    cdef Scratch _scratch

    def __cinit__(self, Kernel kernel not None, choose, Scratch scratch not None):
        """`choose` takes a character and gives its stand-in, which is not zero."""
        self._kernel, self._choose = kernel.functions, choose
        self._stand_ins, self._scratch = Buffer(), scratch
        self._stand_ins.reset_to_zeros(CODE_POINTS)

    def narrow(self, block):
        """Return a subject that is valid until the scratch is used again."""
        cdef Subject subject = Subject(block)
        cdef Scratch scratch = self._scratch
        cdef size_t length
        with nogil:
            if not self._kernel.is_ascii(subject.original):
                length = self._fill(subject.original, scratch)
                subject.searched = Text(scratch.copy.data, length, scratch.copy.capacity)
                subject.stretch_starts = <const uint32_t *>scratch.stretch_starts.data
                subject.extra_bytes = scratch.extra_bytes.data
        subject._scratch = scratch
        return subject

    cdef Py_ssize_t _fill(self, Text text, Scratch scratch) except -1 nogil:
        """Write the copy and its offsets, and return its length."""
        cdef uint8_t *copy = room(scratch.copy, text.size)
        cdef uint8_t *extra_bytes = room(scratch.extra_bytes, text.size + 1)
        cdef size_t stretches = text.size // STRETCH + 1
        cdef uint32_t *starts = <uint32_t *>room(scratch.stretch_starts, 4 * stretches)
        cdef const uint8_t *stand_ins = self._stand_ins.data
        cdef size_t at = 0, length = 0, start, i
        cdef uint32_t code
        while True:
            starts[length // STRETCH] = start = at
            if at + STRETCH <= text.size and _is_ascii_stretch(text.data + at):
                memcpy(copy + length, text.data + at, STRETCH)
                memset(extra_bytes + length, 0, STRETCH)
                at += STRETCH
                length += STRETCH
                continue
            for i in range(STRETCH):
                extra_bytes[length] = at - start - i
                if at == text.size:
                    return length
                if text.data[at] < 0x80:
                    copy[length] = text.data[at]
                    at += 1
                else:
                    at += _decode(text.data + at, text.size - at, &code)
                    if not stand_ins[code]:
                        self._learn(code)
                    copy[length] = stand_ins[code]
                length += 1

    cdef int _learn(self, uint32_t code) except -1 with gil:
        self._stand_ins.data[code] = self._choose(chr(code))
        return 0


cdef inline bint _is_ascii_stretch(const uint8_t *data) noexcept nogil:
    cdef uint8_t all_bits = 0
    cdef size_t i
    for i in range(STRETCH):
        all_bits |= data[i]
    return all_bits < 0x80


cdef inline size_t _decode(const uint8_t *data, size_t size, uint32_t *code) noexcept nogil:
    """Read one character beyond ASCII as Python's `surrogateescape` does. Return its size."""
    cdef uint32_t lead = data[0], value
    if size >= 2 and _continues(data[1]):
        value = lead << 6 | data[1] & 0x3F
        if 0xC2 <= lead <= 0xDF:
            code[0] = value & 0x7FF
            return 2
        if size >= 3 and _continues(data[2]):
            value = value << 6 | data[2] & 0x3F
            code[0] = value & 0xFFFF
            if 0xE0 <= lead <= 0xEF and code[0] >= 0x800 and not 0xD800 <= code[0] <= 0xDFFF:
                return 3
            if size >= 4 and _continues(data[3]):
                code[0] = (value << 6 | data[3] & 0x3F) & 0x1FFFFF
                if 0xF0 <= lead <= 0xF4 and 0x10000 <= code[0] < CODE_POINTS:
                    return 4
    code[0] = STRAY + lead
    return 1


cdef inline bint _continues(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80
