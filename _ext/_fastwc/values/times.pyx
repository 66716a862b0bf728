"""Times. `fastwc.inputs.records.values.times` is the specification."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from _fastwc.buffers cimport View
from _fastwc.records.decimals cimport EXACT, NOT_A_NUMBER, PLACES, Decimal
from _fastwc.values.clock cimport (
    Clock, take_any_fraction, take_half_of_day, take_letters, take_offset, take_one_or_two,
    take_rest, take_two, take_utc, take_word, two_digits,
)
from _fastwc.values.form cimport (
    TENS, Cursor, Form, is_digit, lower, skip, skip_spaces, take_digits, take_fraction,
)
from _fastwc.values.zones cimport Offsets, offset_at

cdef enum:
    NONE = -1
    FIRST_DAY = -719162  # of the year 1, from 1970
    LAST_DAY = 2932896  # of 9999
    NO_DAY = FIRST_DAY - 1
    NAME_SLOTS = 31  # No two months start with letters that are equal modulo this.

cdef uint8_t MONTH_DAYS[13]
MONTH_DAYS[:] = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


cdef struct Date:
    int year, month, day
    int day_of_year, week, weekday  # Monday is 0.
    uint8_t week_code  # V, U or W; 0 if there is no week


cdef struct Name:
    uint32_t start  # its first three letters
    const char *rest


@cython.final
cdef class Times(Form):
    """`months` and `weekdays` are names in lower case, between spaces."""

    cdef View _format
    cdef Offsets _zone
    cdef object _owners
    cdef Name _months[12]
    cdef Name _weekdays[7]
    cdef uint8_t _month_by_hash[NAME_SLOTS]
    cdef int _year, _turn
    cdef size_t _size
    cdef bint _is_unsettled, _is_iso, _is_access

    def __cinit__(
        self, bytes format not None, Offsets zone not None, bytes months not None,
        bytes weekdays not None, int year, int turn_month, int turn_day, bint is_unsettled,
        size_t size,
    ):
        self._format, self._zone, self._is_unsettled = View(format), zone, is_unsettled
        self._is_iso, self._is_access = format == b"%Y-%m-%d%~", format == b"%d/%b/%Y%~"
        self._year, self._turn, self._size = year, turn_month * 32 + turn_day, size
        self._owners = months.split(), weekdays.split()
        for number in range(12):
            self._months[number] = _name(self._owners[0][number])
            self._month_by_hash[self._months[number].start % NAME_SLOTS] = number + 1
        for number in range(7):
            self._weekdays[number] = _name(self._owners[1][number])

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil:
        cdef Cursor cursor = _trimmed(text, size)
        cdef Clock clock
        cdef Date date
        cdef bint has_zone_name = False
        memset(&clock, 0, sizeof(clock))
        date.day_of_year, date.week_code = NONE, 0
        if self._take_usual_date(&cursor, &date):
            if not take_rest(cursor, False, &clock):
                return NOT_A_NUMBER
        elif not self._follow_format(cursor, &date, &clock, &has_zone_name):
            return NOT_A_NUMBER
        if clock.is_twelve_hour:
            if not 1 <= clock.hour <= 12:
                return NOT_A_NUMBER
            clock.hour = clock.hour % 12 + 12 * clock.is_pm
        cdef int day = _day_of(&date)
        if day == NO_DAY or clock.hour > 23 or self._is_unsettled and date.day != date.month:
            return NOT_A_NUMBER
        cdef int64_t seconds = day * 86400LL + clock.hour * 3600 + clock.minute * 60 + clock.second
        if clock.has_offset:
            seconds -= clock.offset
        elif has_zone_name and self._zone.is_fixed:
            return NOT_A_NUMBER
        else:
            seconds -= offset_at(self._zone, seconds)
        number[0] = <Decimal>seconds * <int64_t>TENS[PLACES] + clock.fraction
        return EXACT

    cdef inline bint _take_usual_date(self, Cursor *cursor, Date *date) noexcept nogil:
        """The two commonest formats have their parts in fixed places, and need no interpreter."""
        cdef const uint8_t *at = cursor.at
        cdef int century, year
        if self._is_iso and cursor.end - at >= 10 and at[4] == b"-" and at[7] == b"-":
            century, year = two_digits(at), two_digits(at + 2)
            date.month, date.day, at = two_digits(at + 5), two_digits(at + 8), at + 10
        elif self._is_access and cursor.end - at >= 11 and at[2] == b"/" and at[6] == b"/":
            date.day, date.month = two_digits(at), self._month_at(at + 3)
            century, year, at = two_digits(at + 7), two_digits(at + 9), at + 11
        else:
            return False
        if century > 99 or year > 99 or date.month > 12 or date.day > 31:
            return False
        date.year, cursor.at = century * 100 + year, at
        return True

    cdef inline int _month_at(self, const uint8_t *letters) noexcept nogil:
        """Return the month that three letters start, or 0."""
        cdef uint32_t start = _start_of(letters)
        cdef int month = self._month_by_hash[start % NAME_SLOTS]
        return month if month and self._months[month - 1].start == start else 0

    cdef bint _follow_format(
        self, Cursor cursor, Date *date, Clock *clock, bint *has_zone_name
    ) noexcept nogil:
        cdef const uint8_t *at = self._format.data
        cdef const uint8_t *end = at + self._format.size
        cdef bint is_there
        if self._size and <size_t>(cursor.end - cursor.at) != self._size:
            return False
        date.year, date.month, date.day, date.weekday = NONE, 1, 1, 0
        while at < end:
            if at[0] == b" ":
                is_there = skip_spaces(&cursor)
            elif at[0] != b"%" or at + 1 == end or at[1] == b"%":
                is_there = cursor.at < cursor.end and lower(cursor.at[0]) == lower(at[0])
                cursor.at += is_there
                at += at[0] == b"%"
            else:
                at += 1
                has_zone_name[0] |= at[0] == b"Z"
                is_there = self._take_part(at[0], &cursor, date, clock)
            if not is_there:
                return False
            at += 1
        if date.year == NONE:
            date.year = self._year + (date.month * 32 + date.day < self._turn)
        return cursor.at == cursor.end

    cdef inline bint _take_part(
        self, uint8_t code, Cursor *cursor, Date *date, Clock *clock
    ) noexcept nogil:
        cdef int high = 0, low = 0
        cdef Cursor name = cursor[0]
        if code in b"YG":
            if not (take_two(cursor, 0, 99, &high) and take_two(cursor, 0, 99, &low)):
                return False
            date.year = high * 100 + low
        elif code == b"y":
            if not take_two(cursor, 0, 99, &low):
                return False
            date.year = low + (1900 if low >= 69 else 2000)
        elif code == b"m":
            return take_one_or_two(cursor, 12, &date.month)
        elif code == b"b":
            date.month = _take_name(cursor, self._months, 12) + 1
            return date.month > 0
        elif code == b"d":
            return take_one_or_two(cursor, 31, &date.day)
        elif code in b"~^":
            cursor.at = cursor.end
            return take_rest(name, code == b"^", clock)
        elif code == b"H":
            return take_one_or_two(cursor, 23, &clock.hour)
        elif code == b"I":
            clock.is_twelve_hour = True
            return take_one_or_two(cursor, 12, &clock.hour)
        elif code == b"M":
            return take_one_or_two(cursor, 59, &clock.minute)
        elif code == b"S":
            return take_one_or_two(cursor, 60, &clock.second)
        elif code == b"f":
            return take_fraction(cursor, PLACES, &clock.fraction)
        elif code == b".":
            take_any_fraction(cursor, clock)
        elif code == b"p":
            return take_half_of_day(cursor, clock)
        elif code in b"z?":
            return take_offset(cursor, clock) or code == b"?"
        elif code == b"Z":
            if not take_letters(cursor):
                return False
            if (take_word(&name, b"z") or take_utc(&name)) and name.at == cursor.at:
                clock.has_offset = True
        elif code == b"a":
            date.weekday = _take_name(cursor, self._weekdays, 7)
            return date.weekday != NONE
        elif code in b"uw":
            if cursor.at == cursor.end or not 0 <= cursor.at[0] - 48 - (code == b"u") <= 6:
                return False
            date.weekday, cursor.at = (cursor.at[0] - 48 + 6) % 7, cursor.at + 1
        elif code in b"UWV":
            date.week_code = code
            return take_one_or_two(cursor, 53, &date.week)
        elif code == b"j":
            while cursor.at < min(cursor.end, name.at + 3) and is_digit(cursor.at[0]):
                low, cursor.at = low * 10 + (cursor.at[0] & 0xF), cursor.at + 1
            date.day_of_year = low
            return cursor.at > name.at
        else:
            return False
        return True


@cython.final
cdef class Epoch(Form):
    cdef size_t _places  # how many of a count's places are kept
    cdef bint _is_declared

    def __cinit__(self, size_t places, bint is_declared):
        if places > PLACES:
            raise ValueError("the unit is too small")
        self._places, self._is_declared = PLACES - places, is_declared

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil:
        cdef Cursor cursor = _trimmed(text, size)
        cdef uint64_t whole = 0, fraction = 0
        cdef bint negative = skip(&cursor, b"-")
        if not 1 <= take_digits(&cursor, &whole) <= 19:
            return NOT_A_NUMBER
        if skip(&cursor, b".") and not take_fraction(&cursor, self._places, &fraction):
            return NOT_A_NUMBER
        cdef Decimal value = <Decimal>whole * TENS[self._places] + fraction, one = TENS[PLACES]
        number[0] = value = -value if negative else value
        cdef bint is_likely = not value or 3 * one * TENS[8] <= value < one * TENS[10]
        if cursor.at == cursor.end and (is_likely or self._is_declared):
            return EXACT
        return NOT_A_NUMBER


cdef inline Cursor _trimmed(const uint8_t *text, size_t size) noexcept nogil:
    cdef Cursor cursor
    cursor.at, cursor.end = text, text + size
    while cursor.at < cursor.end and cursor.at[0] in b' []"':
        cursor.at += 1
    while cursor.at < cursor.end and cursor.end[-1] in b' []"':
        cursor.end -= 1
    return cursor


cdef Name _name(bytes whole) except *:
    cdef const char *letters = whole
    if len(whole) < 3:
        raise ValueError("a name is too short")
    return Name(letters[0] << 16 | letters[1] << 8 | letters[2], letters + 3)


cdef inline uint32_t _start_of(const uint8_t *letters) noexcept nogil:
    return letters[0] << 16 | letters[1] << 8 | letters[2] | 0x202020


cdef inline int _take_name(Cursor *cursor, const Name *names, int count) noexcept nogil:
    """Take a name or its first three letters, and return its place or NONE."""
    cdef const uint8_t *at = cursor.at
    cdef int place
    if cursor.end - at < 3:
        return NONE
    cdef uint32_t start = _start_of(at)
    for place in range(count):
        if names[place].start == start:
            cursor.at += 3
            take_word(cursor, names[place].rest)
            return place
    return NONE


cdef inline int _days(unsigned year, unsigned month, unsigned day) noexcept nogil:
    """Count from 1970. A year that starts in March has its leap day last."""
    cdef unsigned is_early = month <= 2
    year, month = year - is_early, month + 12 * is_early - 3
    cdef unsigned leap_days = year // 4 - year // 100 + year // 400
    return <int>(year * 365 + leap_days + (153 * month + 2) // 5 + day) - 719469


cdef inline int _weekday(int day) noexcept nogil:
    return (day - FIRST_DAY) % 7


cdef inline int _day_of(const Date *date) noexcept nogil:
    """Return the days from 1970, or NO_DAY if the calendar has no such date."""
    cdef int year = date.year, day
    if not (1 <= year <= 9999 and date.month and date.day):
        return NO_DAY
    if date.day > MONTH_DAYS[date.month]:
        if date.month != 2 or date.day != 29 or _days(year, 2, 29) == _days(year, 3, 1):
            return NO_DAY
    if date.day_of_year == NONE and not date.week_code:
        return _days(year, date.month, date.day)
    day = _day_in_year(date)
    return day if FIRST_DAY <= day <= LAST_DAY else NO_DAY


cdef int _day_in_year(const Date *date) noexcept nogil:
    cdef int new_year = _days(date.year, 1, 1), next_year = _days(date.year + 1, 1, 1), day, first
    if date.day_of_year != NONE:
        day = new_year + date.day_of_year - 1
        return day if new_year <= day < next_year else NO_DAY
    if date.week_code == b"V":  # A week belongs to the year of its Thursday.
        day = new_year + (10 - _weekday(new_year)) % 7 + 7 * (date.week - 1)
        return day - 3 + date.weekday if new_year <= day < next_year else NO_DAY
    first = 6 if date.week_code == b"U" else 0
    day = new_year + (7 + first - _weekday(new_year)) % 7 + (7 + date.weekday - first) % 7
    return day + 7 * (date.week - 1)
