"""Removes escape sequences and padding. `fastwc.inputs.read.cleaning` is the plain twin."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcmp

from _fastwc.buffers cimport Buffer, View, append, room
from _fastwc.records.batch cimport TEXT, Batch, Value, text_from

cdef enum:
    BEL = 0x07
    ESC = 0x1B
    MOST_PARAMETERS = 1024
    MOST_INTERMEDIATES = 4
    MOST_FREE_TEXT = 4096


def strip_lines(block):
    cdef View view = View(block)
    cdef Buffer out = Buffer()
    if not _has_escape(view.data, view.size):
        return block
    with nogil:
        room(out, view.size)
        _strip(view.data, view.data + view.size, out, True)
    return bytes(out)


def drop_padding(block, bint starts_line):
    cdef View view = View(block)
    cdef Buffer out = Buffer()
    cdef const uint8_t *at = view.data
    cdef const uint8_t *end = at + view.size
    cdef const uint8_t *kept = at
    cdef const uint8_t *text
    with nogil:
        while at < end:
            if starts_line and (text := _after_padding(at, end)) > at:
                append(out, kept, at - kept)
                if at > view.data and at[-1] == b"\r" and text < end and text[0] == b"\n":
                    append(out, text, 1)
                kept = at = text
            while at < end and at[0] not in b"\r\n":
                at += 1
            at, starts_line = at + (at < end), True
        append(out, kept, end - kept)
    return bytes(out)


cdef inline const uint8_t *_after_padding(const uint8_t *at, const uint8_t *end) noexcept nogil:
    while at < end:
        if at[0] == 0:
            at += 1
        elif end - at >= 3 and memcmp(at, b"\xef\xbb\xbf", 3) == 0:
            at += 3
        else:
            break
    return at


def strip_values(Batch batch not None):
    if _has_escape(batch.text.data, batch.text.size):
        with nogil:
            _strip_each(batch, batch.values)
            _strip_each(batch, batch.items)


cdef int _strip_each(Batch batch, Buffer values) except -1 nogil:
    """Values may share their text, so each that changes gets a copy."""
    cdef Value *value = <Value *>values.data
    cdef size_t start, size, _
    for _ in range(values.size // sizeof(Value)):
        size = value.end - value.start if value.kind == TEXT else 0
        if size and _has_escape(batch.text.data + value.start, size):
            start = batch.text.size
            room(batch.text, size)  # Now the text cannot move while it is read.
            _strip(batch.text.data + value.start, batch.text.data + value.end, batch.text, False)
            value[0] = text_from(batch, start, TEXT)
        value += 1
    return 0


cdef inline bint _has_escape(const uint8_t *text, size_t size) noexcept nogil:
    return size and memchr(text, ESC, size) != NULL


cdef int _strip(const uint8_t *at, const uint8_t *end, Buffer out, bint keeps_lines) except -1 nogil:
    cdef const uint8_t *escape
    cdef bint follows_return
    while escape := <const uint8_t *>memchr(at, ESC, end - at):
        append(out, at, escape - at)
        follows_return, at = escape > at and escape[-1] == b"\r", escape
        while at < end and at[0] == ESC:
            at = _sequence_end(at + 1, end)
        if keeps_lines and follows_return and at < end and at[0] == b"\n":
            append(out, at, 1)
    return append(out, at, end - at)


cdef inline const uint8_t *_sequence_end(const uint8_t *start, const uint8_t *end) noexcept nogil:
    """`start` is just after an ESC."""
    cdef const uint8_t *at = start + 1
    if start == end:
        return start
    if start[0] == b"[":
        at = _skip(at, _within(at, end, MOST_PARAMETERS), b"0", b"?")
        at = _skip(at, _within(at, end, MOST_INTERMEDIATES), b" ", b"/")
        if at < end and b"@" <= at[0] <= b"~":
            return at + 1
    elif start[0] in b"]PX^_":
        while at < _within(start + 1, end, MOST_FREE_TEXT) and at[0] not in b"\x07\x1b\r\n":
            at += 1
        at = _skip(at, end, b"!", b"~")
        if at < end and at[0] == BEL:
            return at + 1
        if at + 1 < end and at[0] == ESC and at[1] == b"\\":
            return at + 2
    at = _skip(start, _within(start, end, MOST_INTERMEDIATES), b" ", b"/")
    return at + 1 if at < end and b"0" <= at[0] <= b"~" else start


cdef inline const uint8_t *_within(const uint8_t *at, const uint8_t *end, int most) noexcept nogil:
    return end if end - at < most else at + most


cdef inline const uint8_t *_skip(
    const uint8_t *at, const uint8_t *end, uint8_t least, uint8_t most
) noexcept nogil:
    while at < end and least <= at[0] <= most:
        at += 1
    return at
