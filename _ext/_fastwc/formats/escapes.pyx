"""The backslash escapes of JSON, and of logs. A quote, a space or a line end follows every text.

`fastwc.inputs.records.logs.escapes` is the specification of those of logs.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memchr

from _fastwc.buffers cimport append
from _fastwc.rows cimport is_utf8


cdef size_t escape_size(const uint8_t *escape) noexcept nogil:
    """Return the size of the escape that starts with this backslash, or 0 if it is not valid."""
    if escape[1] in b'"\\/bfnrt':
        return 2
    return 6 if _code_unit(escape) >= 0 else 0


cdef int append_unescaped(
    Buffer out, const uint8_t *text, size_t size, bint of_log=False
) except -1 nogil:
    """Return False at an escape that is not valid, or is half of a surrogate pair.

    A log has more escapes than JSON. If some stand for bytes, the text must be UTF-8.
    """
    cdef const uint8_t *end = text + size
    cdef const uint8_t *escape
    cdef size_t start = out.size
    cdef bint has_bytes = False
    cdef uint8_t byte
    cdef int code, low
    while True:
        escape = <const uint8_t *>memchr(text, b"\\", end - text)
        if escape == NULL:
            append(out, text, end - text)
            return not has_bytes or is_utf8(out.data + start, out.size - start)
        append(out, text, escape - text)
        text = escape + escape_size(escape)
        if text != escape:
            code = _code_unit(escape) if escape[1] == b"u" else _unescaped(escape[1])
        elif not of_log:
            return False
        elif escape[1] in b"av":
            code, text = _unescaped(escape[1]), escape + 2
        elif escape[1] == b"x" and _hexadecimal(escape + 2, 2) >= 0:
            byte, text, has_bytes = _hexadecimal(escape + 2, 2), escape + 4, True
            append(out, &byte, 1)
            continue
        elif escape[1] == b"U" and _hexadecimal(escape + 2, 2) == 0:
            code, text = _hexadecimal(escape + 4, 6), escape + 10
            if not 0xFFFF < code <= 0x10FFFF:
                return False
        else:
            return False
        if 0xD800 <= code <= 0xDFFF:
            low = _code_unit(text)
            if code >= 0xDC00 or not 0xDC00 <= low <= 0xDFFF:
                return False
            code, text = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00), text + 6
        _append_utf8(out, code)


cdef int _code_unit(const uint8_t *escape) noexcept nogil:
    """Return the value of a four-digit escape, or -1 if this is none."""
    return _hexadecimal(escape + 2, 4) if escape[0] == b"\\" and escape[1] == b"u" else -1


cdef int _hexadecimal(const uint8_t *digits, size_t count) noexcept nogil:
    """Return the value of some digits, or -1 if one is none."""
    cdef int unit = 0
    cdef uint8_t digit
    cdef size_t i
    for i in range(count):
        digit = digits[i]
        if b"0" <= digit <= b"9":
            unit = unit * 16 + (digit & 0xF)
        elif b"a" <= digit | 0x20 <= b"f":
            unit = unit * 16 + (digit & 0xF) + 9
        else:
            return -1
    return unit


cdef inline uint8_t _unescaped(uint8_t letter) noexcept nogil:
    cdef const char *pairs = b"n\nt\tr\rb\bf\fa\av\v"
    cdef size_t i
    for i in range(0, 14, 2):
        if pairs[i] == letter:
            return pairs[i + 1]
    return letter


cdef inline int _append_utf8(Buffer out, uint32_t code) except -1 nogil:
    cdef uint8_t encoded[4]
    cdef size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    for i in reversed(range(1, size)):
        encoded[i] = 0x80 | code & 0x3F
        code >>= 6
    encoded[0] = code if size == 1 else 0xFF00 >> size | code
    return append(out, encoded, 1) if size == 1 else append(out, encoded, size)
