# The parts of a time that follow its date. Each function that takes a part moves the cursor past
# it, and returns whether it was there. If it was not, the cursor is where it had been.

from libc.stdint cimport uint8_t, uint64_t

from _fastwc.records.decimals cimport PLACES
from _fastwc.values.form cimport Cursor, is_digit, lower, skip, skip_spaces, take_fraction


cdef struct Clock:
    int hour, minute, second, offset
    uint64_t fraction
    bint has_offset, is_twelve_hour, is_pm


cdef inline int two_digits(const uint8_t *at) noexcept nogil:
    """Return a number above 99 if they are none."""
    cdef unsigned tens = <uint8_t>(at[0] - 48), ones = <uint8_t>(at[1] - 48)
    return tens * 10 + ones if ones < 10 else 100


cdef inline bint take_two(Cursor *cursor, uint8_t before, int most, int *number) noexcept nogil:
    """Take two digits, and `before` ahead of them unless that is 0."""
    cdef const uint8_t *at = cursor.at + (before != 0)
    if cursor.end - at < 2 or before and cursor.at[0] != before or two_digits(at) > most:
        return False
    number[0], cursor.at = two_digits(at), at + 2
    return True


cdef inline bint take_one_or_two(Cursor *cursor, int most, int *number) noexcept nogil:
    if take_two(cursor, 0, most, number):
        return True
    if cursor.at == cursor.end or not is_digit(cursor.at[0]):
        return False
    number[0], cursor.at = cursor.at[0] & 0xF, cursor.at + 1
    return True


cdef inline bint take_word(Cursor *cursor, const char *word) noexcept nogil:
    """Take a word in any case. It ends at a space or a NUL."""
    cdef const uint8_t *at = cursor.at
    while word[0] > 32:
        if at == cursor.end or lower(at[0]) != word[0]:
            return False
        at, word = at + 1, word + 1
    cursor.at = at
    return True


cdef inline size_t take_letters(Cursor *cursor) noexcept nogil:
    cdef const uint8_t *start = cursor.at
    while cursor.at < cursor.end and b"a" <= lower(cursor.at[0]) <= b"z":
        cursor.at += 1
    return cursor.at - start


cdef inline void take_any_fraction(Cursor *cursor, Clock *clock) noexcept nogil:
    if cursor.end - cursor.at > 1 and cursor.at[0] in b".," and is_digit(cursor.at[1]):
        cursor.at += 1
        take_fraction(cursor, PLACES, &clock.fraction)


cdef inline bint take_half_of_day(Cursor *cursor, Clock *clock) noexcept nogil:
    clock.is_pm = take_word(cursor, b"pm")
    if not (clock.is_pm or take_word(cursor, b"am")):
        return False
    clock.is_twelve_hour = True
    return True


cdef inline bint take_utc(Cursor *cursor) noexcept nogil:
    return take_word(cursor, b"utc") or take_word(cursor, b"ut") or take_word(cursor, b"gmt")


cdef inline bint take_offset(Cursor *cursor, Clock *clock) noexcept nogil:
    cdef int hours = 0, minutes = 0, seconds = 0
    cdef bint is_named = False, is_west = False
    if cursor.at == cursor.end:
        return False
    if lower(cursor.at[0]) == b"z":
        cursor.at += 1
    else:
        is_named = cursor.at[0] > b"9" and take_utc(cursor)
        is_west = take_two(cursor, b"-", 23, &hours)
        if is_west or take_two(cursor, b"+", 23, &hours):
            if take_two(cursor, b":", 59, &minutes) or take_two(cursor, 0, 59, &minutes):
                take_two(cursor, b":", 59, &seconds)
        elif not is_named:
            return False
    seconds += hours * 3600 + minutes * 60
    clock.offset, clock.has_offset = -seconds if is_west else seconds, True
    return True


cdef inline bint take_american_zone(Cursor *cursor, Clock *clock) noexcept nogil:
    cdef const char *initials = b"ecmp"
    cdef Cursor rest = cursor[0]
    cdef int zone
    cdef bint is_summer
    for zone in range(4 if rest.at < rest.end else 0):
        if lower(cursor.at[0]) == initials[zone]:
            rest.at += 1
            is_summer = take_word(&rest, b"dt")
            if is_summer or take_word(&rest, b"st"):
                clock.offset, clock.has_offset = (is_summer - 5 - zone) * 3600, True
                cursor[0] = rest
                return True
    return False


cdef inline bint _is_usual(const uint8_t *at, size_t size, Clock *clock) noexcept nogil:
    """Whole seconds, alone or with `Z` or ` +0100`, have their parts in fixed places."""
    cdef int hours = 0, minutes = 0
    if size == 15 and at[9] == b" " and at[10] in b"+-":
        hours, minutes = two_digits(at + 11), two_digits(at + 13)
    elif not (size == 9 or size == 10 and at[9] == b"Z"):
        return False
    if at[0] not in b"T: " or at[3] != b":" or at[6] != b":" or hours > 23 or minutes > 59:
        return False
    cdef int hour = two_digits(at + 1), minute = two_digits(at + 4), second = two_digits(at + 7)
    if hour > 23 or minute > 59 or second > 59:
        return False
    clock.hour, clock.minute, clock.second, clock.has_offset = hour, minute, second, size > 9
    clock.offset = (hours * 3600 + minutes * 60) * (-1 if size == 15 and at[10] == b"-" else 1)
    return True


cdef inline bint take_rest(Cursor cursor, bint is_american, Clock *clock) noexcept nogil:
    """Return whether all of a text is what the code `%~` stands for, or else `%^`."""
    if cursor.at == cursor.end or _is_usual(cursor.at, cursor.end - cursor.at, clock):
        return True
    if cursor.at[0] in b"Tt:_":
        cursor.at += 1
    else:
        skip(&cursor, b",")
        if not skip_spaces(&cursor):
            return False
    if not take_one_or_two(&cursor, 99, &clock.hour):
        return False
    if take_two(&cursor, b":", 59, &clock.minute) and take_two(&cursor, b":", 60, &clock.second):
        take_any_fraction(&cursor, clock)
    skip_spaces(&cursor)
    if cursor.at == cursor.end:
        return True
    if cursor.at[0] > b"9" and cursor.at[0] != b"Z" and take_half_of_day(&cursor, clock):
        skip_spaces(&cursor)
    if take_offset(&cursor, clock) or is_american and take_american_zone(&cursor, clock):
        if skip(&cursor, b" "):  # The zone's name may follow its offset.
            if skip(&cursor, b"("):
                while cursor.at < cursor.end and cursor.at[0] != b")":
                    cursor.at += 1
                return cursor.end - cursor.at == 1
            return 3 <= take_letters(&cursor) <= 5 and cursor.at == cursor.end
    return cursor.at == cursor.end
