"""The parser of access logs. `fastwc.inputs.records.logs.access` is the specification.

Each method that reads a part of a line moves on past it, and returns whether it was there.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memset

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.records.batch cimport TEXT, Value, text_from
from _fastwc.buffers cimport Buffer, View, append
from _fastwc.cut.marks cimport Cursor, Marks, cursor_at, pop_mark
from _fastwc.formats.escapes cimport append_unescaped
from _fastwc.formats.parser cimport DECLINED, TAKEN, Parser, after_bom, take_text
from _fastwc.cut.scan cimport Kernel, Text, text_of
from _fastwc.values.short cimport are_digits

cdef enum:  # The columns come first, in the order of `COLUMNS`.
    CLIENT, USER, TIME, METHOD, PATH, PROTOCOL, STATUS, BYTES, REFERER, AGENT
    REQUEST
    PARTS


cdef struct Part:
    size_t start, end  # `end` is 0 for one that is absent.


@cython.final
cdef class AccessParser(Parser):
    """`wanted` has the place in `COLUMNS` of each column of the batch."""

    cdef Buffer _wanted
    cdef Part _parts[PARTS]
    cdef Text _line  # the block, up to the line's end
    cdef size_t _at
    cdef Marks _space_marks
    cdef const uint8_t *_spaces  # the spaces and the line ends in `text`
    cdef bint _wants_request, _may_have_escapes

    def __cinit__(self, Kernel kernel not None, wanted):
        cdef uint8_t part
        self.stops, self._space_marks = Marks(kernel, b'"[]\\\r\n'), Marks(kernel, b" \r\n")
        self._wanted = Buffer()
        self._wants_request = bool({METHOD, PATH, PROTOCOL}.intersection(wanted))
        for part in wanted:
            if part > AGENT:
                raise IndexError(part)
            append(self._wanted, &part, 1)

    def parse(self, block, batch, decline):
        cdef View view = View(block)
        self._spaces = self._space_marks.mark(text_of(view))
        Parser.parse(self, block, batch, decline)

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        cdef size_t column
        self._at = after_bom(self.text.data, start)
        if not self._usual_line():
            self._line, self._at = self.text, after_bom(self.text.data, start)
            self._line.size = self.end = self.terminator_after(start)
            memset(self._parts, 0, sizeof(self._parts))
            if not (self._common() and self._combined()):
                return DECLINED
            self._may_have_escapes = True
        if self._wants_request:
            self._split_request()
        for column in range(self._wanted.size):
            self._take(self._wanted.data[column], values + column)
        return TAKEN

    cdef inline int _take(self, int number, Value *value) except -1 nogil:
        cdef Part part = self._parts[number]
        cdef size_t written = self.batch.text.size
        if not part.end:
            return 0
        if self._may_have_escapes and number in (USER, PATH, PROTOCOL, REFERER, AGENT):
            append_unescaped(self.batch.text, self.text.data + part.start, part.end - part.start)
            value[0] = text_from(self.batch, written, TEXT)
            return 0
        return take_text(self, part.start, part.end, value)

    cdef inline bint _usual_line(self) noexcept nogil:
        """Read a whole line by its marks, if three words precede its time and it has no escapes."""
        cdef const uint8_t *text = self.text.data
        cdef Cursor stops = cursor_at(self.marks, self._at)
        cdef Cursor spaces = cursor_at(self._spaces, self._at)
        cdef size_t client = pop_mark(&spaces), identity = pop_mark(&spaces)
        cdef size_t user = pop_mark(&spaces), opening = pop_mark(&stops), closing, status, size
        if opening != user + 1 or opening >= self.text.size or text[opening] != b"[":
            return False
        if client == self._at or text[client - 1] == b"," or identity == client + 1:
            return False
        closing = pop_mark(&stops)
        if user == identity + 1 or closing == opening + 1 or text[closing] != b"]":
            return False
        self._parts[CLIENT], self._parts[USER] = Part(self._at, client), Part(identity + 1, user)
        self._parts[TIME], self._at = Part(opening + 1, closing), closing + 1
        if not self._usual_quoted(&stops, REQUEST) or text[self._at] != b" ":
            return False
        spaces = cursor_at(self._spaces, self._at + 1)
        status, size = pop_mark(&spaces), pop_mark(&spaces)
        self._parts[STATUS], self._parts[BYTES] = Part(self._at + 1, status), Part(status + 1, size)
        if not (self._is_number(STATUS) and text[status] == b" " and self._is_number(BYTES)):
            return False
        self._parts[REFERER].end = self._parts[AGENT].end = 0
        self._at = size
        if text[size] == b" ":
            if not (self._usual_quoted(&stops, REFERER) and self._usual_quoted(&stops, AGENT)):
                return False
        self.end, self._may_have_escapes = self._at, False
        if text[self._at] == b" ":
            self.end = self.terminator_after(self._at)
        return text[self.end] in b"\r\n"

    cdef inline bint _usual_quoted(self, Cursor *stops, int part) noexcept nogil:
        """Read a space, and then quotes around text with no backslash."""
        cdef const uint8_t *text = self.text.data
        cdef size_t stop
        if text[self._at] != b" " or text[self._at + 1] != b'"':
            return False
        pop_mark(stops)
        stop = pop_mark(stops)
        while text[stop] in b"[]":
            stop = pop_mark(stops)
        self._parts[part], self._at = Part(self._at + 2, stop), stop + 1
        return text[stop] == b'"'

    cdef inline bint _is_number(self, int number) noexcept nogil:
        """Whether a part is `-`, or up to 8 digits. It has no branch on how many they are."""
        cdef size_t start = self._parts[number].start, size = self._parts[number].end - start
        if size - 1 >= 8 or start + 8 > self.text.size or self._parts[number].end >= self.text.size:
            return False
        cdef const uint8_t *text = self.text.data + start
        return are_digits(text, size) or size == 1 and text[0] == b"-"

    cdef inline bint _sender(self) noexcept nogil:
        """Read any virtual host, the clients, an identity and the user, up to the time."""
        cdef const uint8_t *text = self.text.data
        cdef size_t start = self._at
        cdef size_t time = self.kernel.find_either(self._line, start, b"[", b"]")
        if time == self.end or time == start or text[time - 1] != b" ":
            return False
        if not (
            self._skip_host() and self._clients(time) and self._skip(b"-") and self._skip(b" ")
            and self._at < time - 1
        ):
            self._at = start
            if not self._clients(time):
                return False
            if text[self._at] == b"-" and text[self._at + 1] == b" ":
                self._at += 2
            elif not (
                self._until(b" ", USER) and self._skip(b" ") and self._at < time - 1
                and self.kernel.find_either(self._line, self._at, b" ", b" ") == time - 1
            ):
                return False
        self._parts[USER], self._at = Part(self._at, time - 1), time
        return self._parts[USER].start < time - 1

    cdef inline bint _skip_host(self) noexcept nogil:
        """A virtual host has a port, or else is a name and no address."""
        cdef const uint8_t *text = self.text.data
        cdef size_t start = self._at, at = start
        while b"0" <= text[at] <= b"9" or text[at] in b".-":
            at += 1
        cdef bint is_host = b"a" <= text[at] | 0x20 <= b"z" or text[at] == b"_"
        while text[at] not in b" :,":  # A space stands before the time.
            at += 1
        if text[at] == b":":
            is_host, at = at > start and b"0" <= text[at + 1] <= b"9", at + 1
            while b"0" <= text[at] <= b"9":
                at += 1
        self._at = at
        return is_host and self._skip(b" ")

    cdef inline bint _clients(self, size_t time) noexcept nogil:
        cdef size_t start = self._at
        while self._at < time and self._until(b" ", CLIENT) and self._skip(b" "):
            if self.text.data[self._at - 2] != b",":
                self._parts[CLIENT].start = start
                return self._at < time
        return False

    cdef inline bint _time(self) noexcept nogil:
        cdef size_t start = self._at
        self._at = self.kernel.find_either(self._line, start, b"[", b"]")
        self._parts[TIME] = Part(start, self._at)
        return self._at > start

    cdef inline bint _common(self) noexcept nogil:
        return (
            self._sender()
            and self._skip(b"[") and self._time() and self._skip(b"]")
            and self._skip(b" ") and self._quoted(REQUEST)
            and self._skip(b" ") and self._number(STATUS)
            and self._skip(b" ") and self._number(BYTES)
        )

    cdef inline bint _combined(self) noexcept nogil:
        if self._at == self.end:
            return True
        if not self._skip(b" "):
            return False
        if self.text.data[self._at] != b'"':
            return True
        if not (self._quoted(REFERER) and (self._at == self.end or self._skip(b" "))):
            return False
        if self.text.data[self._at] != b'"':
            self._parts[REFERER] = Part(0, 0)  # One quoted field alone may be anything.
            return True
        return self._quoted(AGENT) and (self._at == self.end or self._skip(b" "))

    cdef inline bint _skip(self, uint8_t byte) noexcept nogil:
        if self.text.data[self._at] != byte:
            return False
        self._at += 1
        return True

    cdef inline bint _until(self, uint8_t byte, int part) noexcept nogil:
        cdef size_t start = self._at
        self._at = self.kernel.find_either(self._line, start, byte, byte)
        self._parts[part].start, self._parts[part].end = start, self._at
        return self._at > start

    cdef inline bint _number(self, int part) noexcept nogil:
        cdef size_t start = self._at
        if not self._skip(b"-"):
            while b"0" <= self.text.data[self._at] <= b"9":
                self._at += 1
        self._parts[part].start, self._parts[part].end = start, self._at
        return self._at > start

    cdef inline bint _quoted(self, int part) noexcept nogil:
        if not self._skip(b'"'):
            return False
        self._parts[part].start = self._at
        self._at = self.kernel.find_either(self._line, self._at, b'"', b"\\")
        while self.text.data[self._at] == b"\\" and self._at + 1 < self.end:
            self._at = self.kernel.find_either(self._line, self._at + 2, b'"', b"\\")
        self._parts[part].end = self._at
        return self._skip(b'"')

    cdef inline void _split_request(self) noexcept nogil:
        cdef const uint8_t *text = self.text.data
        cdef size_t start = self._parts[REQUEST].start, end = self._parts[REQUEST].end
        cdef size_t path = start, last_word = end
        self._parts[METHOD].end = self._parts[PATH].end = self._parts[PROTOCOL].end = 0
        while b"A" <= text[path] <= b"Z" or text[path] in b"-_":
            path += 1
        if path == start or text[path] != b" ":
            return
        self._parts[METHOD].start, self._parts[METHOD].end = start, path
        path += 1
        while text[last_word - 1] != b" ":
            last_word -= 1
        if path < last_word <= end - 5 and memcmp(text + last_word, <const char *>b"HTTP/", 5) == 0:
            self._parts[PROTOCOL].start, self._parts[PROTOCOL].end = last_word, end
            end = last_word - 1
        self._parts[PATH].start, self._parts[PATH].end = path, end
