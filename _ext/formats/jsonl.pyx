"""The fast path for one top-level field of JSON Lines.

It takes only the lines that it can tell are valid and plain. Any other goes to Python's `json`,
which has the last word on what is valid and what it means.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from fastwc._native.buffers cimport Buffer, View, append
from fastwc._native.scan cimport Kernel, KernelFunctions, Text, text_of

cdef enum:
    DEEPEST = 64


cdef struct Parser:
    const KernelFunctions *kernel
    Text text
    size_t at
    const uint8_t *key
    size_t key_size
    size_t start, end  # of the key's value; `end` is 0 until it is found
    bint escaped  # whether the last string had an escape


def pick_field(str kernel, block, bytes key not None, pick_line):
    """Return the values of `key`, each ending a line, and whether a line taken here had it.

    That is None if no line was taken here. `pick_line(start, end)` gives the text of the others.
    """
    cdef View view = View(block)
    cdef Buffer out = Buffer()
    cdef Parser parser
    cdef size_t line = 0, written, records = 0, found = 0
    cdef bint may_descend = b"." in key, plain
    cdef bytes picked
    parser.kernel, parser.text = Kernel(kernel).functions, text_of(view)
    parser.key, parser.key_size = key, len(key)
    while line < view.size:
        parser.at, parser.end, written = line, 0, out.size
        plain = _peek(&parser) == b"{" and _skip_container(&parser, 0) and _at_line_end(&parser)
        if plain and (_write_value(&parser, out) if parser.end else not may_descend):
            records += 1
            found += parser.end != 0
        else:
            out.size = written
            parser.at = parser.kernel.find_either(parser.text, line, b"\n", b"\r")
            if parser.at > line:
                picked = pick_line(line, parser.at)
                append(out, <const char *>picked, len(picked))
        line = parser.at + 1
    return memoryview(out), (found > 0 if records else None)


cdef inline uint8_t _byte(const Parser *parser, size_t at) noexcept:
    return parser.text.data[at] if at < parser.text.size else b"\n"


cdef inline uint8_t _peek(Parser *parser) noexcept:
    """Return the next byte that is not a blank."""
    while _byte(parser, parser.at) in b" \t":
        parser.at += 1
    return _byte(parser, parser.at)


cdef inline bint _accept(Parser *parser, uint8_t byte) noexcept:
    if _peek(parser) != byte:
        return False
    parser.at += 1
    return True


cdef inline bint _at_line_end(Parser *parser) noexcept:
    return _peek(parser) in b"\n\r"


cdef bint _skip_value(Parser *parser, int depth) noexcept:
    cdef uint8_t first = _peek(parser)
    if first == b'"':
        return _skip_string(parser)
    if first in b"{[":
        return depth < DEEPEST and _skip_container(parser, depth + 1)
    return (
        _skip_word(parser, b"true", 4)
        or _skip_word(parser, b"false", 5)
        or _skip_word(parser, b"null", 4)
        or _skip_number(parser)
    )


cdef bint _skip_container(Parser *parser, int depth) noexcept:
    cdef bint is_object = _byte(parser, parser.at) == b"{", wanted = False
    cdef uint8_t closing = b"}" if is_object else b"]"
    cdef size_t start
    parser.at += 1
    if _accept(parser, closing):
        return True
    while True:
        if is_object:
            if _peek(parser) != b'"':
                return False
            start = parser.at + 1
            if not _skip_string(parser) or depth == 0 and parser.escaped:
                return False
            wanted = (
                depth == 0
                and parser.at - 1 - start == parser.key_size
                and memcmp(parser.text.data + start, parser.key, parser.key_size) == 0
            )
            if not _accept(parser, b":"):
                return False
        _peek(parser)
        start = parser.at
        if not _skip_value(parser, depth):
            return False
        if wanted:  # Of equal keys the last wins, as in Python.
            parser.start, parser.end = start, parser.at
        if not _accept(parser, b","):
            return _accept(parser, closing)


cdef bint _skip_string(Parser *parser) noexcept:
    cdef size_t at = parser.at + 1
    parser.escaped = False
    while True:
        at = parser.kernel.find_json_stop(parser.text, at)
        if _byte(parser, at) != b"\\":
            parser.at = at + 1
            return _byte(parser, at) == b'"'
        parser.escaped = True
        if _byte(parser, at + 1) in b'"\\/bfnrt':
            at += 2
        elif _code_unit(parser, at) >= 0:
            at += 6
        else:
            return False


cdef inline bint _skip_word(Parser *parser, const char *word, size_t size) noexcept:
    if parser.at + size > parser.text.size or memcmp(parser.text.data + parser.at, word, size):
        return False
    parser.at += size
    return True


cdef bint _skip_number(Parser *parser) noexcept:
    parser.at += _byte(parser, parser.at) == b"-"
    if _byte(parser, parser.at) == b"0":
        parser.at += 1
    elif not _skip_digits(parser):
        return False
    if _byte(parser, parser.at) == b".":
        parser.at += 1
        if not _skip_digits(parser):
            return False
    if _byte(parser, parser.at) in b"eE":
        parser.at += 2 if _byte(parser, parser.at + 1) in b"+-" else 1
        return _skip_digits(parser)
    return True


cdef inline bint _skip_digits(Parser *parser) noexcept:
    cdef size_t start = parser.at
    while b"0" <= _byte(parser, parser.at) <= b"9":
        parser.at += 1
    return parser.at > start


cdef int _code_unit(const Parser *parser, size_t at) noexcept:
    """Return the value of the four-digit escape at `at`, or -1 if there is none."""
    cdef int unit = 0
    cdef uint8_t digit
    cdef size_t i
    if _byte(parser, at) != b"\\" or _byte(parser, at + 1) != b"u":
        return -1
    for i in range(at + 2, at + 6):
        digit = _byte(parser, i)
        if b"0" <= digit <= b"9":
            unit = unit * 16 + (digit & 0xF)
        elif b"a" <= digit | 0x20 <= b"f":
            unit = unit * 16 + (digit & 0xF) + 9
        else:
            return -1
    return unit


cdef int _write_value(const Parser *parser, Buffer out) except -1:
    """Write the value that was found, and return whether it was plain enough for that."""
    cdef uint8_t first = parser.text.data[parser.start]
    if first in b"{[":
        return False
    if first == b"n":
        return True
    if first != b'"':
        append(out, parser.text.data + parser.start, parser.end - parser.start)
    elif not _write_string(parser, out):
        return False
    append(out, <const char *>b"\n", 1)
    return True


cdef int _write_string(const Parser *parser, Buffer out) except -1:
    cdef size_t at = parser.start + 1, stop
    cdef int code, low
    while True:
        stop = parser.kernel.find_json_stop(parser.text, at)
        append(out, parser.text.data + at, stop - at)
        if stop == parser.end - 1:
            return True
        code, at = _code_unit(parser, stop), stop + 6
        if code < 0:
            code, at = _unescaped(parser.text.data[stop + 1]), stop + 2
        elif 0xD800 <= code <= 0xDFFF:
            low = _code_unit(parser, at)
            if code >= 0xDC00 or not 0xDC00 <= low <= 0xDFFF:
                return False
            code, at = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00), at + 6
        _write_utf8(out, code)


cdef inline uint8_t _unescaped(uint8_t letter) noexcept:
    cdef const char *pairs = b"b\bf\fn\nr\rt\t"
    cdef size_t i
    for i in range(0, 10, 2):
        if pairs[i] == letter:
            return pairs[i + 1]
    return letter


cdef int _write_utf8(Buffer out, uint32_t code) except -1:
    cdef uint8_t encoded[4]
    cdef size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    for i in reversed(range(1, size)):
        encoded[i] = 0x80 | code & 0x3F
        code >>= 6
    encoded[0] = code if size == 1 else 0xFF00 >> size | code
    return append(out, encoded, size)
