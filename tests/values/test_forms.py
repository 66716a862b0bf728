"""Each form reads what `Decimal` and `datetime` do, and its native twin reads the same."""

from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random
from zoneinfo import ZoneInfo

import pytest

from _fastwc.records.batch import Batch
from fastwc.errors import UsageError
from fastwc.inputs.records.values import times
from fastwc.inputs.records.values.numbers import Durations, Numbers, scaled
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.spellings import Clues, Sample, Spelling, candidates, settle
from fastwc.inputs.records.values.times import Epoch, Times
from fastwc.inputs.records.values.types import Misfit, Number

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ZONES = ["Europe/Paris", "America/St_Johns", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Cairo"]


def reader(form):
    """Return a function that reads a text with both twins, and checks that they agree."""
    native = form.native()

    def read(text):
        text = text.encode() if isinstance(text, str) else text
        number, twin = form.read(text), native.scaled(text)
        assert (number is None) == (twin is None), (form, text)
        if twin and twin[1]:
            assert Fraction(twin[0], 10**18) == number, (form, text)
        return number

    return read


def seconds(time):
    return Fraction((time - EPOCH) // timedelta(microseconds=1), 10**6)


def any_time(random, first=1900, last=2100):
    start, end = datetime(first, 1, 2), datetime(last, 12, 30)
    return start + random.random() * (end - start)


@pytest.mark.parametrize(
    ("mark", "separator"), [*product(".", ["", ",", "'", "’", " "]), *product(",", [".", "\u202f"])]
)
@pytest.mark.parametrize(("before", "after"), [("", ""), ("$", ""), ("", "€"), ("", "kg")])
def test_numbers_are_read_as_they_were_written(mark, separator, before, after):
    random, read = Random(1), reader(Numbers(mark, before, after))
    wide = str.maketrans("0123456789", "０１２３４５６７８９")
    for _ in range(200):
        number = Decimal(random.randrange(10 ** random.randint(1, 19))).scaleb(
            -random.randint(0, 6)
        )
        digits = f"{number:,f}"
        digits = digits.translate({ord(","): separator, ord("."): mark})
        digits = random.choice([digits, digits.translate(wide)])
        sign, space = random.choice(["", "+", "-", "−"]), random.choice(["", " ", "\xa0"])
        text = random.choice([sign + before, before + sign]) + digits + space + after
        assert read(text) == (-number if sign in ("-", "−") else number), text


@pytest.mark.parametrize(
    ("mark", "text", "number"),
    [
        (".", "12,34,567.5", "1234567.5"),
        (".", "1e3", "1000"),
        (",", "1,5E-3", "0.0015"),
        ("", "0.200", "0.2"),
        ("", "1234.200", "1234.2"),
        ("", "1,200,000", "1200000"),
        *(("", text, None) for text in ("1.200", "-1,200", "1,5")),
        *((".", text, None) for text in ("1,5", "0,200", "1,2000", "1,200 000", "1,200e3", "$5")),
        *((",", text, None) for text in ("1.5", "1.20.000", "--1", "", "1,2,3")),
    ],
)
def test_separators_stand_only_between_thousands(mark, text, number):
    assert reader(Numbers(mark))(text) == (number and Decimal(number))


@pytest.mark.parametrize("form", [Numbers(""), Numbers("."), Numbers(","), Numbers(".", "$")])
def test_the_twins_take_the_same_short_texts_for_numbers(form):
    read, pieces = reader(form), ["0", "12", "345", ".", ",", " ", "-", "e", "$"]
    found = [read("".join(text)) for text in product(pieces, repeat=5)]
    assert None in found and any(found)


@pytest.mark.parametrize("mark", ["", ".", ","])
def test_a_column_of_short_numbers_is_read_as_each_alone_is(mark):
    pieces = ["", "0", "9", "123", "4567", "12345678", ".", ",", "-", ":", "/", "é"]
    texts = ["".join(text).encode() for text in product(pieces, repeat=4)]
    reading, batch = (
        Reading(("number",), spelling=Spelling("number", (Numbers(mark),))),
        Batch(Number),
    )
    native = reading.native()
    for text in (kind(text) for text in texts for kind in (bytes, Number)):
        batch.clear(1)
        batch.add(0, [text])
        native.apply(batch, 0)
        plain = reading.apply(text)
        assert bool(batch.misfits()) == isinstance(plain, Misfit), text
        assert batch.total(0) == scaled(getattr(plain, "number", Decimal(0))) or len(text) > 20


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[("500µs", "0.0005"), ("500us", "0.0005"), ("250 ms", "0.25"), ("1.5s", "1.5")],
        *[("2m30s", "150"), ("1h", "3600"), ("-1d 2h", "-93600"), ("0", "0"), ("7ns", "7e-9")],
        *[("PT1H0.25S", "3600.25"), ("12.345678901234567ms", "0.012345678901234567")],
        *((text, None) for text in ("5", "5 m", "5MS", "1.s", "ms", "1h5", "9" * 19 + "d", "")),
    ],
)
def test_a_duration_is_a_number_of_seconds(text, number):
    assert reader(Durations())(text) == (number and Decimal(number))


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%dT%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S,%f", "%Y-%m-%d", "%Y-%m-%dT%H", "%Y%m%d"),
        *("[%d/%b/%Y:%H:%M:%S %z]", "%a, %d %b %Y %H:%M:%S %z", "%d %B %Y %H:%M", "%Y/%m/%d %H:%M"),
        *("%d/%m/%Y", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y, %H:%M", "%a %b %d %H:%M:%S %Y"),
        *("%Y%m%d%H%M", "%Y%m%dT%H%M%SZ", "%B %d, %Y", "%Y-%m"),
    ],
)
def test_the_usual_spellings_are_settled_and_read_as_strptime_does(format):
    random, zone = Random(2), "UTC" if "Z" in format else "America/St_Johns"
    offsets = [timezone(timedelta(minutes=15 * quarters)) for quarters in range(-48, 56)]
    texts = [
        f"{any_time(random).replace(tzinfo=random.choice(offsets)):{format}}" for _ in range(200)
    ]
    verdict = settle(["time"], Sample("\n".join([*texts, ""]).encode()), Clues(zone=zone))
    assert (verdict.fitting, verdict.ambiguous) == (200, b"")
    read = reader(*verdict.spelling.forms)
    for text in texts:
        time = datetime.strptime(text, format)
        assert read(text) == seconds(time.replace(tzinfo=time.tzinfo or ZoneInfo(zone))), text


@pytest.mark.parametrize(
    "format",
    ["%y%m%d %I%p", "%Y-%j", "%G-W%V-%u", "%Y %U %w", "%Y %W %A", "%c", "%x %X", "%d%%%m%%%Y %Z"],
)
def test_a_declared_format_is_read_as_strptime_does(format):
    random, read = Random(3), reader(Times(times.parse_format(format)))
    for _ in range(300):
        text = f"{any_time(random).replace(tzinfo=UTC):{format}}"
        assert read(text) == seconds(datetime.strptime(text, format).replace(tzinfo=UTC)), text


@pytest.mark.parametrize("format", ["dd/mm/yyyy", "%Q", "%d %d", "%Y %", "%Y %V", "%H %p", "%~"])
def test_a_format_that_cannot_work_is_refused(format):
    with pytest.raises(UsageError, match=r"time.format"):
        times.parse_format(format)


@pytest.mark.parametrize("name", ZONES)
def test_local_times_follow_zoneinfo_across_each_change_of_the_clocks(name):
    random, zone, read = Random(4), ZoneInfo(name), reader(Times("%Y-%m-%d%~", name))
    tried = [any_time(random, 1, 9999) for _ in range(30)]
    days = [datetime(2009, 1, 1) + timedelta(day) for day in range(4 * 365)]
    for day in (day for day in days if zone.utcoffset(day) != zone.utcoffset(day + timedelta(1))):
        tried += [day + timedelta(minutes=30 * n, seconds=-s) for n in range(97) for s in (0, 1)]
    assert len(tried) > 200
    random.shuffle(tried)
    for time in tried:
        assert read(time.isoformat()) == seconds(time.replace(tzinfo=zone)), time


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("Sat, 1 Mar 2025 07:00 EST", "2025-03-01 12:00"),
        ("Sat, 01 Mar 2025 13:00:00 +0100 (CET)", "2025-03-01 12:00"),
        ("2025-03-01 13:00:00 +0100 CET", "2025-03-01 12:00"),
        ("2016-12-31T23:59:60Z", "2017-01-01 00:00"),
        ("1740830400", "2025-03-01 12:00"),
        ("1740830400250", "2025-03-01 12:00:00.25"),
        ("1740830400.25", "2025-03-01 12:00:00.25"),
        ("1740830400000001000", "2025-03-01 12:00:00.000001"),
        *((text, None) for text in ("2025-02-29", "2025-03-01 24:00", "2025-03-01 12:00 CST", "7")),
    ],
)
def test_single_times(text, instant):
    spelling = settle(["time"], Sample(f"{text}\n".encode()), Clues()).spelling
    expected = instant and seconds(datetime.fromisoformat(f"{instant}Z"))
    assert reader(spelling.forms[0])(text) == expected


def test_the_twins_agree_on_damaged_times():
    random, clues = Random(5), Clues(zone="Europe/Paris")
    spellings = [*candidates("time", b"", clues), *candidates("time of day", b"", clues)]
    forms = [form for spelling in spellings for form in (*spelling.forms, *spelling.rivals)]
    readers = [*map(reader, [*forms, Epoch(0, is_declared=True), Durations()])]
    whole = [
        *("2024-02-29T23:59:59.5+01:00", "[29/Feb/2024:01:02:03 -0330]", "Feb  3 04:05:06"),
        *("Thu, 29 Feb 2024 1:02 pm PDT (x)", "1/1/2025 12:00 AM UTC", "1740830400.5", "1h2.5ms"),
    ]
    for _ in range(2000):
        text = list(random.choice(whole))
        for _ in range(random.randint(0, 2)):
            at = random.randrange(len(text))
            text[at : at + random.choice([0, 1, 1, 99])] = random.choice("0139 :-+./TZ,aM")
        for read in readers:
            read("".join(text))


@pytest.mark.parametrize(
    ("written", "lines", "years"),
    [
        ("2025-01-02", ["Dec 31 23:59:59", "Jan  1 00:00:01"], [2024, 2025]),
        ("2025-01-02", ["Jan  1 00:00:01", "Dec 31 23:59:59"], [2025, 2024]),
        ("2025-12-20", ["Dec 15 00:00:00", "Jan  9 00:00:00"], [2025, 2026]),  # an old log, copied
        ("2025-12-20", ["Jan  9 00:00:00", "Dec 15 00:00:00"], [2025, 2025]),
        ("2026-06-01", ["Feb 29 00:00:00", "Mar  1 00:00:00"], [2024, 2024]),
    ],
)
def test_syslog_takes_its_year_from_the_file_and_turns_it(written, lines, years):
    clues = Clues(modified=int(datetime.fromisoformat(f"{written}T12Z").timestamp()))
    spelling = settle(["time"], Sample("\n".join([*lines, ""]).encode()), clues).spelling
    read = reader(*spelling.forms)
    assert [datetime.fromtimestamp(int(read(line)), UTC).year for line in lines] == years
