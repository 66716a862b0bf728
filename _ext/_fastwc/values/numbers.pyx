"""Numbers and durations. `fastwc.inputs.records.values.numbers` is the specification."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from _fastwc.buffers cimport Buffer, View, room
from _fastwc.records.decimals cimport EXACT, NOT_A_NUMBER, PLACES, Decimal, parse_decimal
from _fastwc.values.form cimport (
    TENS, Cursor, Form, is_digit, lower, skip, skip_spaces, take_digits, take_fraction,
    without_spaces,
)

cdef enum:
    MOST_UNITS = 16
    SECOND = 1000000000

cdef Decimal LONGEST = 10 ** <object>37


@cython.final
cdef class Numbers(Form):
    """An empty `mark` is unsettled."""

    cdef uint8_t _mark, _other_mark
    cdef bint _is_unsettled, _is_bare
    cdef View _before, _after
    cdef Buffer _ascii

    def __cinit__(self, bytes mark not None, bytes before not None, bytes after not None):
        self._mark, self._other_mark = b",." if mark == b"," else b".,"
        self._is_unsettled, self._is_bare = not mark, not before and not after
        self._before, self._after, self._ascii = View(before), View(after), Buffer()

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil:
        """Most numbers are a few digits, perhaps with a minus and a mark, and are read at once."""
        cdef Cursor cursor
        cdef uint64_t word = 0
        cdef size_t places = 0
        cdef bint negative
        cursor.at, cursor.end = text, text + size
        negative = skip(&cursor, b"-")
        if self._is_bare and size <= PLACES and take_digits(&cursor, &word):
            if skip(&cursor, self._mark):
                places = take_digits(&cursor, &word)
            if cursor.at == cursor.end and not (self._is_unsettled and places == 3):
                number[0] = <Decimal>(-<int64_t>word if negative else <int64_t>word)
                number[0] *= <int64_t>TENS[PLACES - places]
                return EXACT
        if not self._rewrite(text, size):
            return NOT_A_NUMBER
        return parse_decimal(self.plain.data, self.plain.size, number)

    cdef int _rewrite(self, const uint8_t *text, size_t size) except -1 nogil:
        """Put a text in `plain`, with a point and no unit or separators. Return if it could."""
        _to_ascii(text, size, self._ascii)
        cdef Cursor cursor = without_spaces(self._ascii.data, self._ascii.size)
        cdef uint8_t *out
        cdef const uint8_t *whole_end
        self.plain.size = 0
        out = room(self.plain, size)
        if cursor.at < cursor.end and cursor.at[0] in b"+-":
            out[0], out, cursor.at = cursor.at[0], out + 1, cursor.at + 1
        if not self._take_unit(&cursor):
            return False
        if out == self.plain.data and cursor.at < cursor.end and cursor.at[0] in b"+-":
            out[0], out, cursor.at = cursor.at[0], out + 1, cursor.at + 1
        if cursor.at == cursor.end or not (is_digit(cursor.at[0]) or cursor.at[0] == self._mark):
            return False
        if self._is_unsettled and _has_two_readings(cursor):
            return False
        whole_end = self._after_groups(cursor)
        cdef bint is_grouped = whole_end > cursor.at
        while cursor.at < cursor.end:
            if is_digit(cursor.at[0]) or not is_grouped and cursor.at[0] in b"eE+-":
                out[0], out = cursor.at[0], out + 1
            elif cursor.at[0] == self._mark:
                out[0], out = b".", out + 1
            elif cursor.at >= whole_end:
                return False
            cursor.at += 1
        self.plain.size = out - self.plain.data
        return True

    cdef inline bint _take_unit(self, Cursor *cursor) noexcept nogil:
        cdef size_t before = self._before.size, after = self._after.size
        if <size_t>(cursor.end - cursor.at) < before + after:
            return False
        if before:
            if memcmp(cursor.at, self._before.data, before):
                return False
            cursor.at += before
            skip_spaces(cursor)
        if after:
            if <size_t>(cursor.end - cursor.at) < after:
                return False
            cursor.end -= after
            if memcmp(cursor.end, self._after.data, after):
                return False
            while cursor.at < cursor.end and cursor.end[-1] == b" ":
                cursor.end -= 1
        return True

    cdef inline const uint8_t *_after_groups(self, Cursor cursor) noexcept nogil:
        """Return the end of digits that are grouped by thousands or lakhs, or else their start."""
        cdef const uint8_t *start = cursor.at
        cdef uint64_t unused = 0
        cdef size_t first = take_digits(&cursor, &unused), twos = 0, threes = 0, count
        if not 1 <= first <= 3 or start[0] == b"0" or cursor.at == cursor.end:
            return start
        cdef uint8_t separator = cursor.at[0]
        if separator != self._other_mark and separator not in b" '":
            return start
        while skip(&cursor, separator):
            count = take_digits(&cursor, &unused)
            if count == 3:
                threes += 1
            elif count == 2 and not threes:
                twos += 1
            else:
                return start
        if twos and (threes != 1 or first == 3 or separator != b","):
            return start
        return cursor.at


cdef inline bint _has_two_readings(Cursor cursor) noexcept nogil:
    cdef const uint8_t *start = cursor.at
    cdef uint64_t unused = 0
    return (
        start[0] != b"0" and 1 <= take_digits(&cursor, &unused) <= 3
        and (skip(&cursor, b".") or skip(&cursor, b","))
        and take_digits(&cursor, &unused) == 3 and cursor.at == cursor.end
    )


cdef int _to_ascii(const uint8_t *text, size_t size, Buffer ascii) except -1 nogil:
    cdef size_t at = 0, taken
    cdef unsigned three
    cdef uint8_t byte
    ascii.size = 0
    cdef uint8_t *out = room(ascii, size)
    while at < size:
        byte, taken = text[at], 1
        if byte == 0xC2 and at + 1 < size and text[at + 1] == 0xA0:
            byte, taken = b" ", 2
        elif byte >= 0xE2 and at + 2 < size:
            three = byte << 16 | text[at + 1] << 8 | text[at + 2]
            if 0xEFBC8B <= three <= 0xEFBC99 and three != 0xEFBC8F:  # full-width
                byte, taken = text[at + 2] - 0x60, 3
            elif three == 0xE28892:
                byte, taken = b"-", 3
            elif three == 0xE28089 or three == 0xE280AF:
                byte, taken = b" ", 3
            elif three == 0xE28099:
                byte, taken = b"'", 3
        out[ascii.size] = byte
        ascii.size += 1
        at += taken
    return 0


cdef struct Unit:
    uint8_t name[4]
    size_t size
    uint64_t nanoseconds
    Decimal most  # A duration of more units than this is longer than LONGEST.


@cython.final
cdef class Durations(Form):
    """`units` has each name with its nanoseconds. The first name that a text has is taken."""

    cdef Unit _units[MOST_UNITS]
    cdef size_t _count

    def __cinit__(self, units):
        cdef Unit *unit
        for name, nanoseconds in units:
            if self._count == MOST_UNITS or len(name) > 4:
                raise ValueError("the units do not fit")
            unit, self._count = &self._units[self._count], self._count + 1
            memcpy(unit.name, <const char *>name, len(name))
            unit.size, unit.nanoseconds = len(name), nanoseconds
            unit.most = LONGEST // (<Decimal>unit.nanoseconds * SECOND)

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil:
        cdef Cursor cursor = without_spaces(text, size)
        cdef Decimal total = 0
        cdef bint negative, is_iso
        if cursor.end - cursor.at == 1 and cursor.at[0] == b"0":
            number[0] = 0
            return EXACT
        negative = skip(&cursor, b"-")
        if not negative:
            skip(&cursor, b"+")
        is_iso = skip(&cursor, b"P")
        if is_iso and not skip(&cursor, b"T"):
            return NOT_A_NUMBER
        while self._add_part(&cursor, is_iso, &total) and total < LONGEST:
            if cursor.at == cursor.end:
                number[0] = -total if negative else total
                return EXACT
        return NOT_A_NUMBER

    cdef inline bint _add_part(self, Cursor *cursor, bint is_iso, Decimal *total) noexcept nogil:
        cdef uint64_t whole = 0, fraction = 0
        if not 1 <= take_digits(cursor, &whole) <= 19:
            return False
        if skip(cursor, b".") and not take_fraction(cursor, PLACES, &fraction):
            return False
        cdef bint is_apart = skip(cursor, b" ")
        cdef const Unit *unit = self._take_unit(cursor, is_iso)
        if not unit or whole > unit.most or is_apart and unit.size == 1 and unit.name[0] == b"m":
            return False
        skip(cursor, b" ")
        total[0] += (<Decimal>whole * SECOND + fraction // SECOND) * unit.nanoseconds
        if fraction % SECOND:
            total[0] += <Decimal>(fraction % SECOND) * unit.nanoseconds // SECOND
        return True

    cdef inline const Unit *_take_unit(self, Cursor *cursor, bint in_any_case) noexcept nogil:
        cdef const Unit *unit
        cdef size_t number, i
        for number in range(self._count):
            unit = &self._units[number]
            if unit.size <= <size_t>(cursor.end - cursor.at):
                for i in range(unit.size):
                    if (lower(cursor.at[i]) if in_any_case else cursor.at[i]) != unit.name[i]:
                        break
                else:
                    cursor.at += unit.size
                    return unit
        return NULL
