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


cdef Py_ssize_t append_escape(Buffer out, const uint8_t *escape) except -1 nogil:
    """Append what one of JSON's escapes stands for. Return its size, or 0 if it is not valid."""
    cdef size_t size = escape_size(escape)
    cdef int code, low
    if size:
        code = _code_unit(escape) if size == 6 else _unescaped(escape[1])
        low = _code_unit(escape + 6) if 0xD800 <= code < 0xDC00 else 0
        if 0xDC00 <= low <= 0xDFFF:
            code, size = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00), 12
        _append_utf8(out, code)
    return size


cdef int append_unescaped(Buffer out, const uint8_t *text, size_t size) except -1 nogil:
    """Append the value of a log, whose escapes stay as they are unless all of them make sense."""
    cdef size_t start = out.size, at
    if not _append_meaning(out, text, text + size):
        out.size = start
        for at in range(size):
            if not (text[at] == b"\\" and at + 1 < size and text[at + 1] == b'"'):
                append(out, text + at, 1)
    return 0


cdef int _append_meaning(Buffer out, const uint8_t *text, const uint8_t *end) except -1 nogil:
    """Return False at an escape that is not valid, or if escaped bytes make text not UTF-8."""
    cdef const uint8_t *escape
    cdef size_t start = out.size
    cdef bint has_bytes = False
    cdef uint8_t byte
    while escape := <const uint8_t *>memchr(text, b"\\", end - text):
        append(out, text, escape - text)
        if escape + 1 == end:
            return False
        if escape[1] in b"av":
            text = escape + 2
            _append_utf8(out, _unescaped(escape[1]))
        elif escape[1] == b"x" and _hexadecimal(escape + 2, 2) >= 0:
            byte, text, has_bytes = _hexadecimal(escape + 2, 2), escape + 4, True
            append(out, &byte, 1)
        elif escape[1] == b"U" and _hexadecimal(escape + 2, 2) == 0:
            if not 0 <= _hexadecimal(escape + 4, 6) <= 0x10FFFF:
                return False
            text = escape + 10
            _append_utf8(out, _hexadecimal(escape + 4, 6))
        else:
            text = escape + append_escape(out, escape)
            if text == escape:
                return False
    append(out, text, end - text)
    return not has_bytes or is_utf8(out.data + start, out.size - start)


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
    """A lone surrogate is encoded as `text_bytes` does it."""
    cdef uint8_t encoded[4]
    cdef size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    if 0xDC80 <= code <= 0xDCFF:
        size = 1
    for i in reversed(range(1, size)):
        encoded[i] = 0x80 | code & 0x3F
        code >>= 6
    encoded[0] = code if size == 1 else 0xFF00 >> size | code
    return append(out, encoded, 1) if size == 1 else append(out, encoded, size)
