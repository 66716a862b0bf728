"""The parser of syslog. `fastwc.inputs.records.logs.syslog` is the specification.

Each method that reads a part of a line moves on past it, and returns whether it was there.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memset

from _fastwc.buffers cimport Buffer, append
from _fastwc.cut.marks cimport Marks, next_mark
from _fastwc.cut.scan cimport Kernel
from _fastwc.formats.parser cimport DECLINED, TAKEN, Parser, after_bom, take_text
from _fastwc.records.batch cimport Value
from _fastwc.values.form cimport is_digit

cdef enum:  # in the order of `COLUMNS`
    TIME, HOST, PROGRAM, PID, MESSAGE
    PARTS


cdef struct Part:
    size_t start, end  # `end` is 0 for one that is absent.


@cython.final
cdef class SyslogParser(Parser):
    """`wanted` has the place in `COLUMNS` of each column of the batch."""

    cdef Buffer _wanted
    cdef Part _parts[PARTS]
    cdef size_t _at

    def __cinit__(self, Kernel kernel not None, wanted):
        cdef uint8_t part
        self.stops, self._wanted = Marks(kernel, b" \r\n"), Buffer()
        for part in wanted:
            if part >= PARTS:
                raise IndexError(part)
            append(self._wanted, &part, 1)

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        cdef size_t column
        cdef Part part
        self._at, self.end = after_bom(self.text.data, start), self.terminator_after(start)
        if self._takes_later_lines():
            return DECLINED
        memset(self._parts, 0, sizeof(self._parts))
        if self._skip(b"<") and not (self._digits() and self._skip(b">")):
            return DECLINED
        if not (self._rfc_5424() if self._shape(b"1 ") else self._traditional()):
            return DECLINED
        for column in range(self._wanted.size):
            part = self._parts[self._wanted.data[column]]
            if part.end:
                take_text(self, part.start, part.end, values + column)
        return TAKEN

    cdef inline bint _takes_later_lines(self) noexcept nogil:
        """Move the record's end past the indented lines that follow, if there are any."""
        cdef const uint8_t *text = self.text.data
        cdef size_t first_end = self.end, at
        while self.end + 1 < self.text.size:
            at = self.end + 1 + (text[self.end] == b"\r" and text[self.end + 1] == b"\n")
            if at == self.text.size or text[at] not in b" \t":
                break
            self.end = self.terminator_after(at)
        return self.end > first_end

    cdef inline bint _traditional(self) noexcept nogil:
        cdef size_t start = self._at
        if not (self._classic_time() if self.text.data[start] >= b"A" else self._rfc_3339_time()):
            return False
        self._parts[TIME] = Part(start, self._at)
        if not self._skip(b" "):
            return False
        cdef size_t end = next_mark(self.marks, self._at)
        if end > self._at and self.text.data[end - 1] != b":":
            self._parts[HOST], self._at = Part(self._at, end), min(end + 1, self.end)
            end = next_mark(self.marks, self._at)
        if self._is_tag(end):
            self._at = min(end + 1, self.end)
        self._parts[MESSAGE] = Part(self._at, self.end)
        return True

    cdef inline bint _is_tag(self, size_t end) noexcept nogil:
        """Take the program and the pid from the word that ends there, if it has them."""
        cdef const uint8_t *text = self.text.data
        cdef size_t start = self._at, last = end - (text[end - 1] == b":"), pid = last - 1
        if last <= start:
            return False
        while text[last - 1] == b"]" and is_digit(text[pid - 1]):
            pid -= 1
        if start + 1 < pid < last - 1 and text[pid - 1] == b"[":
            self._parts[PROGRAM], self._parts[PID] = Part(start, pid - 1), Part(pid, last - 1)
        elif last < end:
            self._parts[PROGRAM] = Part(start, last)
        return self._parts[PROGRAM].end != 0

    cdef inline bint _rfc_5424(self) noexcept nogil:
        cdef size_t start = self._at
        if not self._skip(b"-"):
            if not self._rfc_3339_time():
                return False
            self._parts[TIME] = Part(start, self._at)
        if not (
            self._field(HOST) and self._field(PROGRAM) and self._field(PID)
            and self._field(MESSAGE)  # This is the id of the message, which is not kept.
            and self._skip(b" ") and (self._skip(b"-") or self._structured_data())
        ):
            return False
        if not self._skip(b" "):
            self._parts[MESSAGE] = Part(0, 0)
            return self._at == self.end
        self._parts[MESSAGE] = Part(after_bom(self.text.data, self._at), self.end)
        return True

    cdef inline bint _field(self, int part) noexcept nogil:
        if not self._skip(b" "):
            return False
        cdef size_t start = self._at
        self._at = next_mark(self.marks, start)
        if self._at != start + 1 or self.text.data[start] != b"-":
            self._parts[part] = Part(start, self._at)
        return self._at > start

    cdef inline bint _structured_data(self) noexcept nogil:
        cdef size_t start = self._at
        cdef bint is_quoted = False
        while self._skip(b"["):
            while is_quoted or not self._skip(b"]"):
                if self.text.data[self._at] == b'"':
                    is_quoted = not is_quoted
                elif is_quoted:
                    self._skip(b"\\")
                if self._at == self.end:
                    return False
                self._at += 1
        return self._at > start

    cdef inline bint _classic_time(self) noexcept nogil:
        if not self._shape(b"Aaa "):
            return False
        if not (self._shape(b"00 ") or self._shape(b" 0 ") or self._shape(b"0 ")):
            return False
        return self._shape(b"00:00:00") and (not self._skip(b".") or self._digits())

    cdef inline bint _rfc_3339_time(self) noexcept nogil:
        if not self._shape(b"0000-00-00T00:00:00"):
            return False
        self._at = next_mark(self.marks, self._at)
        return True

    cdef inline bint _shape(self, const char *shape) noexcept nogil:
        """In a shape, `0` is any digit, `A` any capital, and `a` any small letter."""
        cdef size_t at = self._at
        cdef uint8_t kinds
        while shape[0]:
            kinds = 10 if shape[0] == b"0" else 26 if shape[0] in b"Aa" else 1
            if <uint8_t>(self.text.data[at] - shape[0]) >= kinds:
                return False
            at, shape = at + 1, shape + 1
        self._at = at
        return True

    cdef inline bint _digits(self) noexcept nogil:
        cdef size_t start = self._at
        while is_digit(self.text.data[self._at]):
            self._at += 1
        return self._at > start

    cdef inline bint _skip(self, uint8_t byte) noexcept nogil:
        if self.text.data[self._at] != byte:
            return False
        self._at += 1
        return True
