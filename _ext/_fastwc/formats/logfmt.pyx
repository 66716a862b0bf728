"""The parser of logfmt lines. `fastwc.inputs.records.logs.logfmt` is the specification."""

cimport cython
from libc.stdint cimport uint8_t

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport Buffer, unlikely
from _fastwc.records.batch cimport TEXT, Value, text_from
from _fastwc.formats.escapes cimport append_unescaped
from _fastwc.cut.marks cimport Cursor, Marks, cursor_at, next_mark, pop_mark
from _fastwc.formats.other_keys cimport OtherKeys
from _fastwc.formats.parser cimport (
    DECLINED,
    TAKEN,
    Names,
    Parser,
    after_bom,
    is_named,
    take_text,
)
from _fastwc.formats.shapes cimport (
    NO_COLUMN, Gap, Shape, add_gap, end_learning, offer_record, read_shaped,
)
from _fastwc.cut.scan cimport Kernel


@cython.final
cdef class LogfmtParser(Parser):
    cdef public OtherKeys other_keys
    cdef Names _keys
    cdef Buffer _key  # a quoted one, without its escapes
    cdef Shape _shape

    def __cinit__(self, Kernel kernel not None, keys):
        self.stops = Marks(kernel, b' ="\\', controls=True)
        self._keys, self._key = Names(keys), Buffer()

    cdef Py_ssize_t read_usual(self, size_t start) except -1 nogil:
        return read_shaped(self, &self._shape, start, _shaped_value)

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        """Read a line whose keys and other words are plain, and leave any other to `_read_any`."""
        cdef const uint8_t *text = self.text.data
        cdef size_t key = after_bom(text, start), at, value
        cdef Cursor stops = cursor_at(self.marks, key)
        cdef Value *wanted
        if not self.has_usual_loop:
            offer_record(&self._shape, start)
        while self.other_keys is None:
            at = pop_mark(&stops)
            if text[at] == b"=":
                wanted, value = self._wanted(text + key, at - key, values), at + 1
                if unlikely(self._shape.is_learning):
                    add_gap(&self._shape, text, value, wanted - values if wanted else NO_COLUMN, 0)
                at = pop_mark(&stops)
                if text[at] == b'"' and at == value:
                    at = self._quoted(value + 1, wanted)
                    if not at:
                        break
                    stops = cursor_at(self.marks, at + 1)
                else:
                    while not _ends_word(text[at]):
                        at = pop_mark(&stops)
                    if wanted:
                        take_text(self, value, at, wanted)
                self._shape.gap_start = at
            if text[at] != b" ":
                if text[at] not in b"\r\n":
                    break
                self.end = at
                self.has_usual_loop |= end_learning(&self._shape, text, at)
                return TAKEN
            key = at + 1
        return self._read_any(start, values)

    cdef int _read_any(self, size_t start, Value *values) except -1 nogil:
        cdef int verdict = self._read_pairs(start, values)
        if self.other_keys is not None:
            self.other_keys.end_record(verdict == TAKEN)
        return verdict

    cdef inline int _read_pairs(self, size_t start, Value *values) except -1 nogil:
        cdef const uint8_t *text = self.text.data
        cdef size_t key = after_bom(text, start), at, value, key_end
        cdef Cursor stops = cursor_at(self.marks, key)
        cdef Value *wanted
        while True:
            key_end = self._end_of_quoted_key(key) if text[key] == b'"' else 0
            if key_end:
                key, stops = key + 1, cursor_at(self.marks, key_end + 1)
            at = pop_mark(&stops)
            while text[at] != b"=" and not _ends_word(text[at]):
                at = pop_mark(&stops)
            if text[at] == b"=":
                if key_end:
                    self._key.size = 0
                    append_unescaped(self._key, text + key, key_end - key)
                    wanted = self._wanted(self._key.data, self._key.size, values)
                    if not wanted and self.other_keys is not None:
                        self.other_keys.note(self._key.data, self._key.size)
                else:
                    wanted = self._wanted(text + key, at - key, values)
                    if not wanted and self.other_keys is not None:
                        self.other_keys.note(text + key, at - key)
                value = at + 1
                at = pop_mark(&stops)
                if text[value] == b'"':
                    at = self._quoted(value + 1, wanted)
                    if not at:
                        self.end = self.terminator_after(start)
                        return DECLINED
                    stops = cursor_at(self.marks, at + 1)
                else:
                    while not _ends_word(text[at]):
                        at = pop_mark(&stops)
                    if wanted:
                        take_text(self, value, at, wanted)
            if text[at] in b"\r\n":
                self.end = at
                return TAKEN
            key = at + 1

    cdef size_t _end_of_quoted_key(self, size_t quote) noexcept nogil:
        """Return where a key's closing quote is, or 0 if this quote opens no key."""
        cdef const uint8_t *text = self.text.data
        cdef size_t at = quote + 1
        while text[at] not in b'"\r\n':
            at += 1 + (text[at] == b"\\" and text[at + 1] not in b"\r\n")
        return at if text[at] == b'"' and text[at + 1] == b"=" else 0

    cdef inline Value *_wanted(self, const uint8_t *key, size_t size, Value *values) noexcept nogil:
        cdef size_t column
        for column in range(self._keys.count):
            if is_named(self._keys.items[column], key, size):
                return values + column
        return NULL

    cdef inline Py_ssize_t _quoted(self, size_t start, Value *wanted) except -1 nogil:
        """Return the offset after the closing quote, or 0 to decline the line."""
        cdef const uint8_t *text = self.text.data
        cdef Cursor stops = cursor_at(self.marks, start)
        cdef size_t at = pop_mark(&stops), written = self.batch.text.size
        cdef bint escaped = False
        while text[at] != b'"':
            if text[at] in b"\r\n":
                return 0
            if text[at] == b"\\":
                escaped = True
                if text[at + 1] in b'"\\':
                    pop_mark(&stops)
            at = pop_mark(&stops)
        if wanted and escaped:
            append_unescaped(self.batch.text, text + start, at - start)
            wanted[0] = text_from(self.batch, written, TEXT)
        elif wanted:
            take_text(self, start, at, wanted)
        return at + 1 if _ends_word(text[at + 1]) else 0


cdef inline Py_ssize_t _shaped_value(
    Parser parser, size_t start, const Gap *gap, Value *values
) except -1 nogil:
    cdef Value *wanted = NULL if gap.column == NO_COLUMN else values + gap.column
    if parser.text.data[start] == b'"':
        return (<LogfmtParser>parser)._quoted(start + 1, wanted)
    cdef size_t end = next_mark(parser.marks, start)
    while not _ends_word(parser.text.data[end]):
        end = next_mark(parser.marks, end + 1)
    if wanted:
        take_text(parser, start, end, wanted)
    return end


cdef inline bint _ends_word(uint8_t byte) noexcept nogil:
    return byte in b" \t\r\n"
