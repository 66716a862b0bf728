"""How one column of one file writes its values. The values in the file's head settle that.

The form that reads most of them wins. Two forms that would read the same text differently, as a
decimal point and a decimal comma do, are *rivals*. If the head does not tell them apart, only what
both would take alike is read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice
from typing import Literal, TypeAlias

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.records.values.numbers import (
    COMMA,
    POINT,
    Durations,
    Numbers,
    is_absent,
    unit_of,
)
from fastwc.inputs.records.values.times import Epoch, Times
from fastwc.inputs.records.values.zones import DAY, Zone

Kind: TypeAlias = Literal["number", "duration", "time", "time of day"]
Form: TypeAlias = Numbers | Durations | Times | Epoch
CountMisfits: TypeAlias = Callable[[tuple[Form, ...], bytes], int]

# ISO 8601, the access log's and RFC 2822 need no head to be read rightly.
_EVIDENT = ("%Y-%m-%d%~", "%d/%b/%Y%~", "%a, %d %b %Y%^", "%d %b %Y%^")
_SYSLOG = "%b %d%~"
_OTHERS = (
    *(_SYSLOG, "%Y/%m/%d%~", "%Y.%m.%d%~", "%d-%b-%Y%~", "%b %d, %Y%~", "%b %d %Y%~"),
    *("%a %b %d %H:%M:%S%. %Y", "%Y%m%dT%H%M%S%.%?", "%Y-%m", "%b %Y", "%b/%Y"),
)
_DIGITS_ALONE = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_EPOCHS = tuple(map(Epoch, (0, 3, 6, 9)))
_TIMES_OF_DAY = ("%H:%M:%S%.", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I:%M%p", "%I %p", "%I%p")
_LEAP_YEAR = 2000
_VALUES_ASKED_FOR_UNITS = 20


class Clues(NamedTuple):
    """What the options and the file say, apart from the values."""

    mark: str = ""
    time_format: str = ""
    zone: Zone | None = None
    modified: int = 0  # when the file was last written, in seconds
    unit: tuple[str, ...] = ()  # what is before and after the number that a condition has


class Sample(NamedTuple):
    """The values of a column in a file's head, each on a line."""

    texts: bytes = b""
    numbers: bytes = b""  # those that JSON or the column's type says are numbers

    def plus(self, texts: bytes, numbers: bytes) -> Sample:
        return Sample(self.texts + texts, self.numbers + numbers)


class Spelling(NamedTuple):
    kind: Kind
    forms: tuple[Form, ...]  # The first that reads a value is taken.
    rivals: tuple[Form, ...] = ()  # A value that only these read is ambiguous, and so invalid.
    zone: Zone = 0

    def read(self, text: bytes) -> Decimal | None:
        return read_by_any(self.forms, text)


class Verdict(NamedTuple):
    spelling: Spelling
    fitting: int = 0  # how many values it reads
    misfits: int = 0  # how many others are not absent
    ambiguous: bytes = b""  # a value that rivals read differently, if the head leaves them open
    is_firm: bool = False  # whether it has values, and no rivals that more values could tell apart


def read_by_any(forms: Sequence[Form], text: bytes) -> Decimal | None:
    return next((number for form in forms if (number := form.read(text)) is not None), None)


def count_misfits(forms: tuple[Form, ...], lines: bytes) -> int:
    """Count the lines that are neither absent nor in any of the forms."""
    return sum(read_by_any(forms, text) is None for text in _present(lines))


def settle(
    kinds: Sequence[Kind],
    sample: Sample,
    clues: Clues,
    count: CountMisfits = count_misfits,
    is_mixed: bool = False,
    likely: Spelling | None = None,
) -> Verdict:
    """Find the spelling of the first of some kinds that a column has any value of.

    A field of plain lines `is_mixed`: a unit that only some of its values have is not its own.
    If a smaller sample has shown the `likely` spelling, only its rivals are left to choose from.

    >>> settle(["number"], Sample(b"1.200\\n1,5\\n"), Clues()).spelling.read(b"1.200")
    Decimal('1200')
    >>> settle(["number"], Sample(b"1.200\\n300\\n"), Clues()).ambiguous
    b'1.200'
    """
    for kind in [likely.kind] if likely else kinds:
        if (verdict := _settle(kind, sample, clues, count, is_mixed, likely)).fitting:
            return verdict
    present = count((), sample.texts + sample.numbers)
    return Verdict(without_values(kinds[0], clues), misfits=present)


def is_evident(spelling: Spelling, sample: Sample, clues: Clues, count: CountMisfits) -> bool:
    """Whether any part of a sample would be read just as the whole of it is."""
    form, lines = spelling.forms[0], sample.texts + sample.numbers
    if spelling.kind == "number":
        bare = Numbers(clues.mark)
        return not count((form if isinstance(form, Durations) else bare,), sample.texts)
    if spelling.kind == "time" and isinstance(form, Times):
        needs_no_head = form.format in (*_EVIDENT, clues.time_format) and form.has_year
        if not needs_no_head or clues.zone is None:
            return not count((), lines)
    return not count((form,), lines)


def candidates(kind: Kind, texts: bytes, clues: Clues) -> Iterator[Spelling]:
    """Yield the spellings that some lines may have, the likeliest first."""
    if kind == "number":
        yield _numbers(clues.mark)
    if kind in ("number", "duration"):
        yield Spelling(kind, (Durations(),))
    if kind == "number":
        first = islice(_present(texts, with_digits=True), _VALUES_ASKED_FOR_UNITS)
        for unit in dict.fromkeys(filter(None, map(unit_of, first))):
            yield _numbers(clues.mark, *unit)
    elif kind == "time of day":
        yield Spelling(kind, (*_declared(kind, clues), *map(Times, _TIMES_OF_DAY)))
    elif kind == "time":
        forms = _declared(kind, clues)
        forms += [Times(format, year=_LEAP_YEAR) for format in (*_EVIDENT, *_OTHERS)]
        # Ten digits that start with 20 would be after 2033 as seconds since 1970, so they are a
        # date.
        forms.append(Times("20%y%m%d%H", size=10))
        forms += [*_EPOCHS, *(Times(format, size=size) for size, format in _DIGITS_ALONE.items())]
        yield from (Spelling(kind, (form,)) for form in forms)
        for mark in "" if clues.time_format else "/.-":
            rivals = Times(f"%d{mark}%m{mark}%Y%~"), Times(f"%m{mark}%d{mark}%Y%~")
            yield Spelling(kind, (rivals[0]._replace(is_unsettled=True),), rivals)


def _settle(
    kind: Kind,
    sample: Sample,
    clues: Clues,
    count: CountMisfits,
    is_mixed: bool,
    likely: Spelling | None,
) -> Verdict:
    lines = sample.texts if kind == "number" else sample.texts + sample.numbers
    present, best = count((), lines), Verdict(without_values(kind, clues))
    typed = count((), sample.numbers) if kind == "number" else 0
    if typed and not present:  # A number that is not text has no spelling.
        return best._replace(fitting=typed, is_firm=True)
    tried = [likely] if likely else candidates(kind, lines, clues)
    for number, candidate in enumerate(tried if present else ()):
        verdict = _judged(candidate, lines, present, count)
        if number == 0:
            verdict = verdict._replace(fitting=verdict.fitting + typed)
        is_partial = is_mixed and kind == "number" and best.fitting and verdict.misfits
        if verdict.fitting > best.fitting and not is_partial:
            best = verdict
        is_declared = number == 0 and kind == "time" and clues.time_format
        if best.fitting and (is_declared or not best.misfits):
            break
    best = best._replace(is_firm=not best.spelling.rivals)
    if kind == "time" and best.fitting:
        return best._replace(spelling=_placed(best.spelling, lines, clues))
    return best


def _judged(candidate: Spelling, lines: bytes, present: int, count: CountMisfits) -> Verdict:
    """Choose between a candidate's rivals, if the values do."""
    misfits = [count((rival,), lines) for rival in candidate.rivals]
    if len(set(misfits)) > 1:
        winner = candidate.rivals[misfits.index(min(misfits))]
        return Verdict(Spelling(candidate.kind, (winner,)), present - min(misfits), min(misfits))
    left = count(candidate.forms, lines)
    if not misfits or left <= misfits[0]:
        return Verdict(candidate, present - left, left)
    unread = (text for text in _present(lines) if candidate.read(text) is None)
    ambiguous = next(text for text in unread if read_by_any(candidate.rivals, text) is not None)
    return Verdict(candidate, present - misfits[0], misfits[0], ambiguous)


def _numbers(mark: str, before: str = "", after: str = "") -> Spelling:
    rivals = () if mark else (Numbers(POINT, before, after), Numbers(COMMA, before, after))
    return Spelling("number", (Numbers(mark, before, after),), rivals)


def _declared(kind: Kind, clues: Clues) -> list[Form]:
    """Return the form of `--time-format`, if there is one and it is of this kind."""
    if clues.time_format == "%s":
        return [Epoch(0, is_declared=True)] if kind == "time" else []
    form = Times(clues.time_format)
    if not clues.time_format or form.has_date != (kind == "time"):
        return []
    return [form._replace(zone=clues.zone or 0, year=_LEAP_YEAR) if form.has_date else form]


def without_values(kind: Kind, clues: Clues) -> Spelling:
    """A column may be filled only after the head. It is then read wherever that needs no clue."""
    if kind == "number":
        numbers = _numbers(clues.mark, *clues.unit)
        return numbers._replace(forms=(*numbers.forms, Durations()))
    if kind != "time":
        return next(candidates(kind, b"", clues))
    zone = clues.zone or 0
    forms = [*_declared(kind, clues), *(Times(format, zone) for format in (*_EVIDENT, _SYSLOG))]
    return Spelling(kind, (*(_dated(form, None, clues) for form in forms), *_EPOCHS), zone=zone)


def _placed(spelling: Spelling, lines: bytes, clues: Clues) -> Spelling:
    """Give times the zone and the year that they lack, by the first of them."""
    form = spelling.forms[0]
    first = next((text for text in _present(lines) if form.read(text) is not None), None)
    if not isinstance(form, Times):
        return spelling._replace(zone=clues.zone or 0)
    zone = clues.zone if clues.zone is not None else form.offset_in(first or b"") or 0
    return spelling._replace(forms=(_dated(form._replace(zone=zone), first, clues),), zone=zone)


def _dated(form: Form, first: bytes | None, clues: Clues) -> Form:
    """Choose the twelve months that times with no year lie in.

    The first time is the latest that is not after the file's last writing, with a day to spare
    for zones. A copied file has a later date than its times, so those need not end there: up to
    half a year after the first is allowed for.
    """
    if not isinstance(form, Times) or form.has_year:
        return form
    written = date(1970, 1, 1) + timedelta(min(max(clues.modified // DAY, 0), 2_900_000) + 1)
    start = written - timedelta(364)
    if first is not None and (seconds := form._replace(zone=0).read(first)) is not None:
        day = date(1970, 1, 1) + timedelta(int(seconds) // DAY)
        year = written.year - ((day.month, day.day) > (written.month, written.day))
        while (day.month, day.day) == (2, 29) and year % 4:
            year -= 1
        day = date(year, day.month, 1) + timedelta(day.day - 1)
        start = min(max(start, day - timedelta(182)), day - timedelta(7))
    return form._replace(year=start.year, turn=(start.month, start.day))


def _present(lines: bytes, with_digits: bool = False) -> Iterator[bytes]:
    pattern = rb"(?m)^[^\n0-9\xef]*+[^\n]+" if with_digits else rb"[^\n]+"
    return (line[0] for line in re.finditer(pattern, lines) if not is_absent(line[0]))
