"""Conditions and sums are those of `Decimal`, `zoneinfo` and DuckDB, at any chunk size."""

import csv
import gzip
import io
import json
import operator
import os
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths, ignoring_warnings

import fastwc
from fastwc import flow
from fastwc.errors import FastwcWarning, InputError

pytestmark = ignoring_warnings

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS |= {"=": operator.eq, "!=": operator.ne}
# Each zone's clocks change within two hours of this local time.
CHANGES = [
    ("Europe/Paris", datetime(2025, 3, 30, 2)),
    ("Europe/Paris", datetime(2025, 10, 26, 2)),
    ("America/St_Johns", datetime(2024, 11, 3, 1)),
    ("Australia/Lord_Howe", datetime(2025, 4, 6, 2)),
]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def in_some_format(write, random, records):
    names, kind = [*records[0]], random.choice(["csv", "csv.gz", "jsonl", "json", "log"])
    text = {
        "csv": as_csv([names, *(record.values() for record in records)], "\t"),
        "jsonl": "".join(f"{json.dumps(record)}\n" for record in records),
        "json": json.dumps(records, indent=1),
        "log": "".join(" ".join(f'{k}="{v}"' for k, v in r.items()) + "\n" for r in records),
    }[kind.removesuffix(".gz")]
    return write(gzip.compress(text.encode()) if kind.endswith("gz") else text, f"a.{kind}")


def ways(random):
    """Yield the run options of both twins, and of chunks of every order of size."""
    yield {"kernel": "python", "chunk_size": random.choice([None, 700])}
    yield from ({"chunk_size": size} for size in (None, 13, random.randint(40, 400), 2000))


@pytest.mark.parametrize("seed", range(16))
def test_numbers_compare_and_add_as_decimals(count_small, write, seed):
    random = Random(seed)
    marks = {ord("."): ",", ord(","): random.choice([".", " ", ""])} if seed % 2 else {}
    unit = random.choice(["{}", "{}", "${}", "{} €"])
    numbers = [Decimal("0.5"), None]
    numbers += [
        Decimal(random.randint(-(10**8), 10**8)).scaleb(-random.randint(0, 7)) for _ in range(25)
    ]
    texts = ["N/A" if n is None else unit.format(f"{n:,f}".translate(marks)) for n in numbers]
    records = [{"k": random.choice("ab"), "v": text} for text in texts]
    path = in_some_format(write, random, records)
    symbol, bound = random.choice([*OPERATORS]), random.choice(numbers[2:])
    counts, sums = Counter(), Counter()
    for record, number in zip(records, numbers, strict=True):
        if symbol == "!=" if number is None else OPERATORS[symbol](number, bound):
            counts[record["k"]] += 1
            sums[record["k"]] += number or 0
    question = {"field": "k", "sum": "v", "sort": "token", "where": f"v {symbol} {bound:.8f}"}
    for way in ways(random):
        assert count_small(path, **question, **way) == [
            (k, counts[k], sums[k]) for k in sorted(counts)
        ]


@pytest.mark.parametrize("seed", range(24))
def test_times_compare_as_instants(count_small, write, seed):
    random = Random(seed)
    name, change = CHANGES[seed % len(CHANGES)]
    locals_ = [change + timedelta(minutes=15 * random.randint(-10, 10)) for _ in range(25)]
    instants = [time.replace(tzinfo=ZoneInfo(name)).astimezone(UTC) for time in locals_]
    offsets = [timezone(timedelta(minutes=30 * halves)) for halves in range(-20, 25)]
    if seed % 3:
        format = random.choice(
            ["%Y-%m-%dT%H:%M:%S%z", "%d/%b/%Y:%H:%M:%S %z", "%a, %d %b %Y %R %z"]
        )
        texts = [f"{time.astimezone(random.choice(offsets)):{format}}" for time in instants]
    else:
        format = random.choice(["%Y-%m-%d %H:%M", "%d %b %Y %I:%M %p"])
        texts = [f"{time:{format}}" for time in locals_]
    if seed % 7 == 1:
        texts = [str(int(time.timestamp()) * 1000 ** (seed % 4)) for time in instants]
    path = in_some_format(
        write, random, [{"k": f"r{n}", "t": text} for n, text in enumerate(texts)]
    )
    symbol, place = random.choice([*OPERATORS]), random.randrange(len(texts))
    bound = random.choice([locals_[place], instants[place].astimezone(random.choice(offsets))])
    passing = {
        f"r{n}" for n, time in enumerate(instants) if OPERATORS[symbol](time, instants[place])
    }
    question = {"where": f"t {symbol} {bound}", "time_zone": name}
    for way in ways(random):
        assert set(count_small(path, field="k", **question, **way)) == passing
    assert {record["k"] for record in flow.records(path, **question).collect()} == passing


@pytest.mark.parametrize("seed", range(4))
def test_syslog_turns_its_year_in_any_chunk(count_small, write, seed):
    random = Random(seed)
    times = sorted(
        datetime(2025, 1, 1) + timedelta(hours=random.randint(-900, 900)) for _ in range(30)
    )
    path = write("".join(f"{time:%b %e %H:%M:%S} r{n}\n" for n, time in enumerate(times)))
    os.utime(path, (0, times[-1].replace(tzinfo=UTC).timestamp()))
    bound = random.choice(times)
    later = {f"r{n}" for n, time in enumerate(times) if time >= bound}
    for way in ways(random):
        assert set(count_small(path, field=4, where=f"1-3 >= {bound}", **way)) == later


@pytest.mark.parametrize("seed", range(8))
def test_csv_and_parquet_give_what_duckdb_does(count_small, tmp_path, seed):
    random = Random(seed)
    start = datetime(2024, 12, 30, tzinfo=UTC)
    times = [start + timedelta(seconds=random.random() * 400_000) for _ in range(60)]
    table = pa.table(
        {
            "k": random.choices(range(8, 13), k=60),
            "t": [random.choice([None, *[time] * 9]) for time in times],
            "d": [time.date() for time in times],
            "x": [random.choice([None, round(random.uniform(-9, 9), 3), 1 / 3]) for _ in times],
            "n": [Decimal(random.randint(-9999, 9999)).scaleb(-2) for _ in times],
        }
    )
    parquet.write_table(table, tmp_path / "a.parquet", row_group_size=7)
    duckdb.sql(f"COPY (FROM '{tmp_path}/a.parquet') TO '{tmp_path}/a.csv'")
    where = random.sample(
        [
            f"t >= '{random.choice(times).astimezone(timezone(timedelta(hours=-5)))}'",
            "d < '2025-01-02'",
            f"x <= {random.choice([0.3333333333333333, 2.5])}",
            "k not in (9, 11)",
        ],
        2,
    )
    query = (
        f"SELECT k::TEXT, count(*), sum(n) FROM '{tmp_path}/a.parquet' WHERE {' and '.join(where)}"
    )
    rows = duckdb.sql(f"{query} GROUP BY k ORDER BY k").fetchall()
    question = {"field": "k", "sum": "n", "sort": "token"}
    question["where"] = " and ".join(where).replace("'", "")
    for way in ways(random):
        assert count_small(tmp_path / "a.csv", **question, **way) == rows
    for way in ({"kernel": "python"}, {}, {"chunk_size": 900}):
        assert count_small(tmp_path / "a.parquet", **question, **way) == rows


@pytest.mark.parametrize(
    ("first", "late", "where"),
    [
        ("1.5", "2,5", "v > 0"),
        ("1,5", "2.5", "v > 0"),
        ("300", "1.200", "v > 0"),
        ("$5", "5 €", "v > 0"),
        ("5ms", "7", "v > 0"),
        ("13/1/2025", "1/13/2025", "v > 2020-01-01"),
        ("1/1/2025", "2/1/2025", "v > 2020-01-01"),
        ("1740830400000", "1740830400", "v > 2020-01-01"),
        ("2025-03-01", "01/Mar/2025", "v > 2020-01-01"),
    ],
)
@pytest.mark.sweep
def test_another_spelling_after_the_first_mib_is_invalid(write, first, late, where):
    text = "k;v;note\n" + f"elm;{first};{'x' * 1000}\n" * 1100 + f"oak;{late};\n" * 3000
    for path, way in [
        (write(text, "a.csv"), {}),
        (write(text, "a.csv"), {"chunk_size": 100_000, "kernel": "python"}),
        (write(text, "a.csv"), {"chunk_size": 37_000}),
        (write(gzip.compress(text.encode(), 1), "a.csv.gz"), {"chunk_size": 9000, "workers": 2}),
    ]:
        with pytest.warns(FastwcWarning, match="3,000 skipped .* line 1102"):
            counts = fastwc.count(path, field="k", where=where, skip_invalid=True, **way)
        assert counts == {"elm": 1100}


@both_paths
@pytest.mark.parametrize(("first", "late"), [("1.200", "1,5"), ("2/1/2025", "13/1/2025")])
def test_a_value_late_in_the_first_mib_settles_those_before_it(write, run, kernel, first, late):
    text = "k;v;note\n" + f"elm;{first};{'x' * 1000}\n" * 1000 + f"oak;{late};\n"
    where = "v < 2025-01-03" if "/" in first else "v > 2"
    counts = fastwc.count(
        write(text, "a.csv"), field="k", where=where, chunk_size=300_000, kernel=kernel
    )
    assert counts == {"elm": 1000}
    piped = run("count", "--field=k", "--where", where, "--chunk-size=50000", stdin=text)
    assert piped.output() == b"1000\telm\n"


SALES = [
    ("elm", date(2025, 1, 2), Decimal("1200.5")),
    ("oak", date(2025, 2, 1), Decimal("-0.25")),
    ("elm", date(2025, 3, 14), Decimal("1234567")),
    ("oak", date(2025, 12, 3), None),
]
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%-d.%-m.%Y", "%d-%b-%Y", "%b %-d, %Y", "%Y%m%d"]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(("mark", "separator"), MARKS)
def test_one_table_in_each_usual_spelling(write, delimiter, mark, separator):
    for dates in DATES:
        marks = {ord("."): mark, ord(","): separator}
        rows = [
            (tree, f"{day:{dates}}", "" if price is None else f"{price:,}".translate(marks))
            for tree, day, price in SALES
        ]
        path = write(as_csv([("tree", "day", "price"), *rows], delimiter), "a.csv")
        question = {"field": "tree", "sum": "price", "where": "day >= 2025-02-01 and price != 5"}
        if (delimiter, mark) == (",", ","):
            with pytest.raises(InputError, match=r"no number with a decimal point; decimal="):
                fastwc.count(path, **question)
            question["decimal"] = ","
        assert fastwc.count(path, **question) == [("elm", 1, 1234567), ("oak", 2, -0.25)]
