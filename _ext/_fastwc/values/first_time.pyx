"""Finds the first time in a line. `fastwc.inputs.records.time.first_time` explains the shapes."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from _fastwc.records.batch cimport NUMBER, TEXT, Batch, Value, values_of
from _fastwc.values.form cimport Cursor, is_digit, skip, skip_spaces

cdef enum:
    MOST_SHAPES = 16


@cython.final
cdef class TimeFinder:
    """`months` and `weekdays` are names of three letters, with nothing between them."""

    cdef object _owners
    cdef const char *_shapes[MOST_SHAPES]
    cdef const char *_months
    cdef const char *_weekdays
    cdef size_t _count

    def __cinit__(self, list shapes not None, bytes months not None, bytes weekdays not None):
        if len(shapes) > MOST_SHAPES:
            raise ValueError("there are too many shapes")
        self._owners, self._count = (tuple(shapes), months, weekdays), len(shapes)
        self._months, self._weekdays = months, weekdays
        for number in range(self._count):
            self._shapes[number] = <bytes?>shapes[number]

    def apply(self, Batch batch not None, size_t column):
        cdef size_t record
        cdef Value *value
        cdef Cursor time
        if column >= batch.width:
            raise IndexError(column)
        with nogil:
            for record in range(batch.count):
                value = values_of(batch, record) + column
                if value.kind == TEXT or value.kind == NUMBER:
                    time = self._find(batch.text.data + value.start, batch.text.data + value.end)
                    value.start, value.end = time.at - batch.text.data, time.end - batch.text.data
                    value.kind = TEXT

    cdef Cursor _find(self, const uint8_t *line, const uint8_t *end) noexcept nogil:
        cdef const uint8_t *at = line
        cdef Cursor rest
        cdef size_t i
        while at < end:
            if is_digit(at[0]) or b"A" <= at[0] <= b"W":
                for i in range(self._count):
                    rest = Cursor(at, end)
                    if self._take_shape(self._shapes[i], line, &rest):
                        return Cursor(at, rest.at)
            while at < end and _is_of_word(at[0]):
                at += 1
            while at < end and not _is_of_word(at[0]):
                at += 1
        return Cursor(end, end)

    cdef inline bint _take_shape(
        self, const char *code, const uint8_t *line, Cursor *text
    ) noexcept nogil:
        cdef bint fits = True
        while fits and code[0]:
            if code[0] == b"9":
                fits = _take_digits(text, 1)
            elif code[0] == b"8":
                _take_digits(text, 1)
            elif code[0] == b"/":
                fits = skip(text, b"-") or skip(text, b"/") or skip(text, b".")
            elif code[0] == b" ":
                fits = skip_spaces(text)
            elif code[0] == b",":
                skip(text, b",")
            elif code[0] == b"M" or code[0] == b"W":
                fits = _take_name(text, self._months if code[0] == b"M" else self._weekdays)
            elif code[0] == b"C":
                fits = _take_clock(text)
            elif code[0] == b"^":
                fits = text.at == line or (text.at == line + 1 and line[0] == b"[")
            elif code[0] == b"E":
                while _take_digits(text, 3):
                    pass
                _take_fraction(text, b".")
            else:
                fits = skip(text, code[0])
            code += 1
        return fits and not (text.at < text.end and is_digit(text.at[0]))


cdef inline bint _is_of_word(uint8_t byte) noexcept nogil:
    return is_digit(byte) or <uint8_t>((byte | 32) - 97) < 26 or byte == b"_"


cdef inline bint _ends_word(Cursor text) noexcept nogil:
    return text.at == text.end or not _is_of_word(text.at[0])


cdef inline bint _take_digits(Cursor *text, int count) noexcept nogil:
    """Like each function below, this takes all that it is asked for, or nothing."""
    cdef int i
    for i in range(count):
        if text.at + i == text.end or not is_digit(text.at[i]):
            return False
    text.at += count
    return True


cdef inline bint _take_word(Cursor *text, const char *word, size_t size) noexcept nogil:
    if <size_t>(text.end - text.at) < size or memcmp(text.at, word, size):
        return False
    text.at += size
    return True


cdef inline bint _take_name(Cursor *text, const char *names) noexcept nogil:
    if text.at == text.end or is_digit(text.at[0]):
        return False
    while names[0] and not (names[0] == text.at[0] and _take_word(text, names, 3)):
        names += 3
    return names[0] != 0


cdef inline void _take_fraction(Cursor *text, const char *marks) noexcept nogil:
    cdef Cursor rest = text[0]
    if (skip(&rest, marks[0]) or marks[1] and skip(&rest, marks[1])) and _take_digits(&rest, 1):
        while _take_digits(&rest, 1):
            pass
        text[0] = rest


cdef bint _take_clock(Cursor *text) noexcept nogil:
    cdef Cursor rest = text[0]
    if not (skip(&rest, b"T") or skip(&rest, b":") or skip(&rest, b"_")):
        skip(&rest, b",")
        if not skip_spaces(&rest):
            return False
    if not (_take_digits(&rest, 2) or _take_digits(&rest, 1)):
        return False
    if not (skip(&rest, b":") and _take_digits(&rest, 2)):
        return False
    text[0] = rest
    if skip(&rest, b":") and _take_digits(&rest, 2):
        _take_fraction(&rest, b".,")
        text[0] = rest
    rest = text[0]
    skip(&rest, b" ")
    if (_take_word(&rest, b"AM", 2) or _take_word(&rest, b"PM", 2)) and _ends_word(rest):
        text[0] = rest
    rest = text[0]
    skip(&rest, b" ")
    if _take_offset(&rest) and _ends_word(rest):
        text[0] = rest
    return True


cdef inline bint _take_offset(Cursor *text) noexcept nogil:
    """This one may take a part and still fail."""
    if skip(text, b"Z") or _take_word(text, b"UTC", 3) or _take_word(text, b"GMT", 3):
        return True
    if not ((skip(text, b"+") or skip(text, b"-")) and _take_digits(text, 2)):
        return False
    skip(text, b":")
    return _take_digits(text, 2)
