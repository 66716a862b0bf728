# The published patterns, one character at a time. The kernels do the same for ASCII, by masks.
# Each function takes the offset at which a pre-token starts, and returns where it ends.

from libc.stdint cimport uint8_t, uint32_t

from _fastwc.cut.scan cimport CL100K, CL100K_WORDS, GPT2, GPT2_WORDS, Pattern
from _fastwc.cut.spaces cimport space_at, without_trailing_space

cdef enum:  # as `fastwc.tokens.models.pretokens.classes_of` gives them
    UPPER = 1
    LOWER = 2
    CASELESS = 4
    MARK = 8
    NUMBER = 16
    WHITE = 32
    LINE_END = 64
    OTHER = 128
    LETTERS = UPPER | LOWER | CASELESS
    SIGNS = MARK | OTHER
    SPACES = WHITE | LINE_END
    HEADS = UPPER | CASELESS | MARK  # of a word of o200k
    TAILS = LOWER | CASELESS | MARK


cdef struct Document:
    const uint8_t *data
    size_t end
    const uint8_t *classes  # by code point; 0 for one that has not been looked up


cdef struct Character:
    uint32_t kind  # 0 at the document's end
    uint32_t size


cdef uint8_t look_up(uint32_t code) noexcept nogil


cdef inline Character character_at(const Document *text, size_t at) noexcept nogil:
    """A stray byte is a character of its own, as its surrogate escape is."""
    if at >= text.end:
        return Character(0, 0)
    cdef const uint8_t *p = text.data + at
    cdef uint32_t code = p[0], size, least
    cdef size_t left = text.end - at
    if code < 0x80:
        return Character(text.classes[code], 1)
    if left < 2 or p[1] & 0xC0 != 0x80 or code < 0xC2:
        return Character(OTHER, 1)
    if code < 0xE0:
        code, size, least = (code & 0x1F) << 6 | p[1] & 0x3F, 2, 0x80
    elif left < 3 or p[2] & 0xC0 != 0x80:
        return Character(OTHER, 1)
    elif code < 0xF0:
        code, size, least = (code & 0x0F) << 12 | (p[1] & 0x3F) << 6 | p[2] & 0x3F, 3, 0x800
    elif left < 4 or p[3] & 0xC0 != 0x80:
        return Character(OTHER, 1)
    else:
        code = (code & 0x0F) << 18 | (p[1] & 0x3F) << 12 | (p[2] & 0x3F) << 6 | p[3] & 0x3F
        size, least = 4, 0x10000
    if code < least or code > 0x10FFFF or 0xD800 <= code < 0xE000:
        return Character(OTHER, 1)
    return Character(text.classes[code] or look_up(code), size)


cdef inline size_t after_run(const Document *text, size_t at, uint32_t kinds) noexcept nogil:
    cdef Character character = character_at(text, at)
    while character.kind & kinds:
        at += character.size
        character = character_at(text, at)
    return at


cdef inline size_t after_contraction(const Document *text, size_t at, bint any_case) noexcept nogil:
    """Return `at` itself if none starts there."""
    if at + 1 >= text.end or text.data[at] != b"'":
        return at
    cdef uint8_t one = text.data[at + 1], two = text.data[at + 2] if at + 2 < text.end else 0
    if any_case and one == 0xC5 and two == 0xBF:  # The long s is another case of s.
        return at + 3
    if any_case:
        one, two = one | 0x20, two | 0x20
    if one in b"sdmt":
        return at + 2
    return at + 3 if (one == b"l" and two == b"l") or (one in b"vr" and two == b"e") else at


cdef inline size_t after_white(const Document *text, size_t start, Pattern pattern) noexcept nogil:
    """The last of several spaces is left for what follows."""
    cdef size_t at = start, last = start, line_end = 0
    cdef Character character = character_at(text, at)
    while character.kind & SPACES:
        last, at = at, at + character.size
        if character.kind == LINE_END:
            line_end = at
        character = character_at(text, at)
    if line_end and pattern != GPT2 and not (pattern == CL100K and at == text.end):
        return line_end
    return at if at == text.end or last == start else last


cdef inline size_t after_gpt2(const Document *text, size_t start) noexcept nogil:
    cdef size_t at = after_contraction(text, start, False)
    if at > start:
        return at
    at += text.data[start] == b" "
    cdef Character first = character_at(text, at)
    if first.kind & LETTERS:
        return after_run(text, at + first.size, LETTERS)
    if first.kind & (NUMBER | SIGNS):
        return after_run(text, at + first.size, NUMBER if first.kind == NUMBER else SIGNS)
    return after_white(text, start, GPT2)


cdef inline size_t after_cased_word(const Document *text, size_t at) noexcept nogil:
    """Match any HEADS and then some TAILS, or return 0. A head may have to serve as the tail."""
    cdef size_t end = 0
    cdef Character character = character_at(text, at)
    while character.kind & HEADS:
        at += character.size
        if character.kind & TAILS:
            end = at
        character = character_at(text, at)
    return after_run(text, at, TAILS) if character.kind == LOWER else end


cdef inline size_t after_word(const Document *text, size_t start, Pattern pattern) noexcept nogil:
    """Match a word of cl100k or o200k, with any one sign or space before it, or return 0."""
    cdef Character first = character_at(text, start)
    cdef size_t at = start + first.size if first.kind & (SIGNS | WHITE) else start, end
    if pattern == CL100K:
        end = after_contraction(text, start, True)
        if end > start:
            return end
        end = after_run(text, at, LETTERS)
    else:
        end = after_cased_word(text, at)
        if not end and first.kind == MARK:
            return after_contraction(text, after_cased_word(text, start), True)
        end = end or after_run(text, at, HEADS)
        if end > at:
            end = after_contraction(text, end, True)
    return end if end > at else 0


cdef inline size_t after_100k(const Document *text, size_t start, Pattern pattern) noexcept nogil:
    cdef size_t at = after_word(text, start, pattern), digits = 0
    if at:
        return at
    at = start
    cdef Character character = character_at(text, at)
    while character.kind == NUMBER and digits < 3:
        at, digits = at + character.size, digits + 1
        character = character_at(text, at)
    if digits:
        return at
    at += text.data[start] == b" "
    if not character_at(text, at).kind & SIGNS:
        return after_white(text, start, pattern)
    at = after_run(text, at, SIGNS)
    while at < text.end and (text.data[at] in b"\r\n" or (text.data[at] == b"/" and pattern != CL100K)):
        at += 1
    return at


cdef inline size_t next_cut(const Document *text, size_t start, Pattern pattern) noexcept nogil:
    """Find the next of the places that `fastwc.tokens.models.cuts` describes."""
    cdef const uint8_t *data = text.data
    cdef size_t at
    for at in range(start + 1, text.end):
        if data[at] == b" " or (pattern == GPT2_WORDS and data[at] in b"\t\r\n"):
            if data[at - 1] > b" " and without_trailing_space(data + start, at - start) == at - start:
                return at
        elif pattern == CL100K_WORDS and data[at - 1] in b"\r\n":
            if data[at] > b" " and data[at] != b"/" and not space_at(data + at, text.end - at):
                return at
    return text.end


cdef inline size_t after_pretoken(const Document *text, size_t start, Pattern pattern) noexcept nogil:
    if pattern == GPT2_WORDS or pattern == CL100K_WORDS:
        return next_cut(text, start, pattern)
    return after_gpt2(text, start) if pattern == GPT2 else after_100k(text, start, pattern)
