"""Gives each time the start of its span. `fastwc.inputs.records.time.buckets` is the plain twin."""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from _fastwc.buffers cimport room
from _fastwc.records.batch cimport (
    AMOUNT, MISFIT, TEXT, Batch, Value, amount_of, text_from, values_of,
)
from _fastwc.records.decimals cimport PLACES, TOO_LARGE, Decimal
from _fastwc.values.form cimport TENS
from _fastwc.values.zones cimport Offsets, offset_at

cdef enum:
    HOUR = 3600
    DAY = 86400
    LONGEST_LABEL = 28


cdef struct Date:
    int year, month, day


@cython.final
cdef class Bucketer:
    """`by_instant` and `by_local` give a zone's offset at a time in UTC, and at a local time."""

    cdef int64_t _seconds, _origin, _months, _earliest, _latest
    cdef Offsets _by_instant, _by_local

    def __cinit__(
        self, int64_t seconds, int64_t origin, int64_t months, int64_t earliest, int64_t latest,
        Offsets by_instant not None, Offsets by_local not None,
    ):
        if (seconds > 0) == (months > 0):
            raise ValueError("a span is either seconds or months")
        self._seconds, self._origin, self._months = seconds, origin, months
        self._earliest, self._latest = earliest, latest
        self._by_instant, self._by_local = by_instant, by_local

    def apply(self, Batch batch not None, size_t column):
        """Records that follow each other mostly share a second, or else a span and its text."""
        cdef Decimal one = <Decimal>TENS[PLACES], second = 0, time
        cdef int64_t start, last_start = 0
        cdef Value label
        cdef Value *value
        cdef bint has_label = False
        cdef size_t record
        if column >= batch.width:
            raise IndexError(column)
        with nogil:
            for record in range(batch.count):
                value = values_of(batch, record) + column
                if value.kind != AMOUNT:
                    continue
                time = amount_of(batch, value[0]).number
                if not has_label or not second <= time < second + one:
                    if not self._find_start(time, amount_of(batch, value[0]).precision, &start):
                        value[0] = amount_of(batch, value[0]).source
                        value.kind, batch.has_faults = MISFIT, True
                        continue
                    if not has_label or start != last_start:
                        _write(batch, start, offset_at(self._by_instant, start), &label)
                    second, last_start, has_label = <Decimal>_floor(time) * one, start, True
                value[0] = label

    cdef inline int _find_start(self, Decimal time, int precision, int64_t *start) except -1 nogil:
        """Return whether the time has a span."""
        cdef Decimal one = <Decimal>TENS[PLACES]
        if precision == TOO_LARGE or not self._earliest * one <= time < self._latest * one:
            return False
        cdef int64_t instant = _floor(time), offset = offset_at(self._by_instant, instant), month
        cdef int64_t local = instant + offset
        cdef Date date
        if self._months:
            date = _date_of((local - _modulo(local, DAY)) // DAY)
            month = (date.year - 1970) * 12 + date.month - 1
            month += 1970 * 12 - _modulo(month, self._months)
            local = _first_day(max(month // 12, 1), _modulo(month, 12) + 1) * DAY
        else:
            local -= _modulo(local - self._origin, self._seconds)
        if local < self._earliest:
            return False
        if self._months or self._seconds > HOUR:
            offset = offset_at(self._by_local, local)
        start[0] = local - offset
        return True


cdef inline int64_t _modulo(int64_t number, int64_t divisor) noexcept nogil:
    cdef int64_t rest = number % divisor
    return rest + divisor if rest < 0 else rest


cdef inline int64_t _floor(Decimal time) noexcept nogil:
    cdef Decimal one = <Decimal>TENS[PLACES]
    cdef int64_t seconds = <int64_t>(time // one)
    return seconds - (<Decimal>seconds * one > time)


cdef inline int64_t _first_day(int64_t year, int64_t month) noexcept nogil:
    """Count the days from 1970 to a month. A year that starts in March has its leap day last."""
    year, month = year - (month <= 2), (month + 9) % 12
    return year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 - 719468


cdef inline Date _date_of(int64_t days) noexcept nogil:
    """Estimate the month from the mean length of months, and then step to the right one."""
    cdef int64_t month = (days + 719528) * 4800 // 146097 + 1
    while _first_day(month // 12, month % 12 + 1) > days:
        month -= 1
    return Date(month // 12, month % 12 + 1, days - _first_day(month // 12, month % 12 + 1) + 1)


cdef int _write(Batch batch, int64_t instant, int64_t offset, Value *label) except -1 nogil:
    """Write a time as `datetime.isoformat` does."""
    cdef size_t start = batch.text.size
    cdef uint8_t *first = <uint8_t *>room(batch.text, LONGEST_LABEL + 1)
    cdef int64_t clock = _modulo(instant + offset, DAY), size = -offset if offset < 0 else offset
    cdef Date date = _date_of((instant + offset - clock) // DAY)
    cdef uint8_t *at = _part(_part(first, date.year // 100, 0) - 1, date.year % 100, b"-")
    at = _part(_part(at, date.month, b"-"), date.day, b"T")
    at = _part(_part(at, clock // HOUR, b":"), clock // 60 % 60, b":")
    at = _part(at, clock % 60, c"-" if offset < 0 else c"+")
    at = _part(_part(at, size // HOUR, b":"), size // 60 % 60, b":")
    if size % 60:
        at = _part(at, size % 60, 0)
    batch.text.size += at - 1 - first
    label[0] = text_from(batch, start, TEXT)
    return 0


cdef inline uint8_t *_part(uint8_t *at, int number, uint8_t after) noexcept nogil:
    at[0], at[1], at[2] = 48 + number // 10, 48 + number % 10, after
    return at + 3
