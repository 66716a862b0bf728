# The 29 characters of `str.isspace`, one at a time. The kernels find them by masks.

from libc.stdint cimport uint8_t


cdef inline bint is_ascii_space(uint8_t byte) noexcept nogil:
    return byte <= 32 and 0x1F0003E00ULL >> byte & 1


cdef inline size_t space_at(const uint8_t *text, size_t size) noexcept nogil:
    """Return the size of the space that a text starts with, or 0. The text is not empty."""
    if text[0] < 0x80:
        return is_ascii_space(text[0])
    if size >= 2 and text[0] == 0xC2:
        return 2 if text[1] == 0x85 or text[1] == 0xA0 else 0
    if size < 3:
        return 0
    cdef unsigned int code = text[0] << 16 | text[1] << 8 | text[2]
    if 0xE28080 <= code <= 0xE2808A:
        return 3
    return 3 if code in (0xE19A80, 0xE280A8, 0xE280A9, 0xE280AF, 0xE2819F, 0xE38080) else 0


cdef inline size_t leading_space(const uint8_t *text, size_t size) noexcept nogil:
    cdef size_t at = 0, step = 1
    while at < size and step:
        step = space_at(text + at, size - at)
        at += step
    return at


cdef inline size_t without_trailing_space(const uint8_t *text, size_t size) noexcept nogil:
    cdef size_t width = 1
    while width <= min(size, <size_t>3):
        if space_at(text + size - width, width) == width:
            size, width = size - width, 1
        else:
            width += 1
    return size
