"""The text of Arrow's dates and times, with no Python object for any.

Each function takes buffers of 64-bit numbers, and returns the offsets and the data of the texts.
They are written as `isoformat` writes them, for any year and unit.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from _fastwc.buffers cimport Buffer, View, append, append_number, room
from _fastwc.values.form cimport TENS

cdef enum:
    DAY = 86_400
    CYCLE_DAYS = 146_097  # The calendar repeats after 400 years.
    DAYS_TO_1970 = 719_468  # from 1 March of the year 0


@cython.final
cdef class Texts:
    cdef View _view
    cdef const int64_t *numbers
    cdef size_t count
    cdef Buffer _offsets, _data

    def __cinit__(self, numbers, size_t width=1):
        self._view, self._offsets, self._data = View(numbers), Buffer(), Buffer()
        self.numbers, self.count = <const int64_t *>self._view.data, self._view.size // 8 // width
        self.end_text()

    cdef inline int end_text(self) except -1 nogil:
        return append_number(self._offsets, self._data.size)

    cdef tuple buffers(self):
        return memoryview(self._offsets), memoryview(self._data)

    cdef inline int mark(self, uint8_t byte) except -1 nogil:
        return append(self._data, &byte, 1)

    cdef inline int digits(self, uint64_t number, size_t least=1) except -1 nogil:
        cdef size_t size = least, i
        while size < 19 and number >= TENS[size]:
            size += 1
        cdef uint8_t *out = room(self._data, size)
        for i in reversed(range(size)):
            out[i], number = 48 + number % 10, number // 10
        self._data.size += size
        return 0

    cdef inline int integer(self, int64_t number, size_t least=1) except -1 nogil:
        if number < 0:
            self.mark(b"-")
        return self.digits(_size_of(number), least)

    cdef inline int date(self, int64_t days) except -1 nogil:
        """The years here start in March, so that a leap day is a year's last."""
        cdef int64_t cycles = _floor(days + DAYS_TO_1970, CYCLE_DAYS)
        cdef int64_t day = days + DAYS_TO_1970 - cycles * CYCLE_DAYS
        cdef int64_t year = (day - day // 1460 + day // 36524 - day // 146096) // 365
        day -= 365 * year + year // 4 - year // 100
        cdef int64_t month = (5 * day + 2) // 153
        self.integer(400 * cycles + year + (month >= 10), 4)
        self.mark(b"-")
        self.digits((month + 2) % 12 + 1, 2)
        self.mark(b"-")
        return self.digits(day - (153 * month + 2) // 5 + 1, 2)

    cdef inline int clock(self, int64_t seconds, bint has_seconds=True) except -1 nogil:
        cdef int64_t hours = _floor(seconds, 3600), rest = seconds - 3600 * hours
        self.integer(hours, 2 - (hours < 0))
        self.mark(b":")
        self.digits(rest // 60, 2)
        if has_seconds:
            self.mark(b":")
            self.digits(rest % 60, 2)
        return 0

    cdef inline int fraction(self, uint64_t count, size_t places) except -1 nogil:
        """Write the part of a second in six places or nine, unless it is nothing."""
        cdef uint64_t nanoseconds = count * TENS[9 - places]
        if not nanoseconds:
            return 0
        self.mark(b".")
        if nanoseconds % 1000:
            return self.digits(nanoseconds, 9)
        return self.digits(nanoseconds // 1000, 6)


def dates(days):
    cdef Texts out = Texts(days)
    cdef size_t i
    for i in range(out.count):
        out.date(out.numbers[i])
        out.end_text()
    return out.buffers()


def times(counts, size_t places):
    cdef Texts out = Texts(counts)
    cdef int64_t unit = _unit(places), seconds
    cdef size_t i
    for i in range(out.count):
        seconds = _floor(out.numbers[i], unit)
        out.clock(seconds)
        out.fraction(<uint64_t>out.numbers[i] - <uint64_t>seconds * unit, places)
        out.end_text()
    return out.buffers()


def timestamps(counts, size_t places, offsets):
    """`offsets`, unless it is None, has the seconds that each one's zone is ahead of UTC."""
    cdef Texts out = Texts(counts), zone = None if offsets is None else Texts(offsets)
    cdef int64_t unit = _unit(places), seconds, days, local, offset = 0
    cdef size_t i
    if zone is not None and zone.count != out.count:
        raise ValueError("the offsets are not those of the times")
    for i in range(out.count):
        seconds, offset = _floor(out.numbers[i], unit), 0 if zone is None else zone.numbers[i]
        days, local = seconds // DAY, seconds % DAY + offset
        out.date(days + _floor(local, DAY))
        out.mark(b"T")
        out.clock(local - _floor(local, DAY) * DAY)
        out.fraction(<uint64_t>out.numbers[i] - <uint64_t>seconds * unit, places)
        if zone is not None:
            out.mark(c"-" if offset < 0 else c"+")
            out.clock(_size_of(offset), offset % 60 != 0)
        out.end_text()
    return out.buffers()


def durations(counts, size_t places):
    cdef Texts out = Texts(counts)
    cdef uint64_t unit = _unit(places), size
    cdef size_t i
    for i in range(out.count):
        size = _size_of(out.numbers[i])
        if out.numbers[i] < 0:
            out.mark(b"-")
        append(out._data, <const char *>b"PT", 2)
        out.digits(size // unit)
        out.fraction(size % unit, places)
        out.mark(b"S")
        out.end_text()
    return out.buffers()


def intervals(triples):
    """Each has its months, days and nanoseconds."""
    cdef Texts out = Texts(triples, 3)
    cdef const int64_t *parts = out.numbers
    cdef uint64_t size, unit = TENS[9]
    cdef size_t part, _
    for _ in range(out.count):
        out.mark(b"P")
        for part in range(2):
            if parts[part]:
                out.integer(parts[part])
                out.mark(c"D" if part else c"M")
        append(out._data, <const char *>b"T-", 1 + (parts[2] < 0))
        size, parts = _size_of(parts[2]), parts + 3
        out.digits(size // unit)
        out.fraction(size % unit, 9)
        while size % unit and out._data.data[out._data.size - 1] == b"0":
            out._data.size -= 1
        out.mark(b"S")
        out.end_text()
    return out.buffers()


cdef int64_t _unit(size_t places) except -1:
    if places > 9:
        raise ValueError("no unit is less than a nanosecond")
    return TENS[places]


cdef inline uint64_t _size_of(int64_t number) noexcept nogil:
    return -<uint64_t>number if number < 0 else <uint64_t>number


cdef inline int64_t _floor(int64_t number, int64_t divisor) noexcept nogil:
    return number // divisor - (number % divisor < 0)
