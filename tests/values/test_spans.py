"""`--per`, against DuckDB and against `zoneinfo`."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from matplotlib.figure import Figure
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import InputError, UsageError

LOG = "2025-03-01 10:01 elm 1\n2025-03-01 10:04:59 oak 2\n2025-03-01 10:15 elm 4\n"


def at(clock):
    return f"2025-03-01T{clock}:00+00:00"


def events(start, hours, count=120):
    random = Random(1)
    times = sorted(start + timedelta(hours=random.uniform(0, hours)) for _ in range(count))
    return [(time, random.choice(["elm", "oak"])) for time in times]


def start_of(time, span, zone):
    local = time.astimezone(zone)
    if span == "1h":  # `fold` tells the two hours apart that the clocks give the same name.
        return local.replace(minute=0, second=0, microsecond=0).isoformat()
    day = local.date() - timedelta(local.weekday() if span == "1w" else 0)
    day = day.replace(day=1) if span == "1mo" else day
    start = datetime(
        day.year, day.month, day.day, local.hour // 6 * 6 * (span == "6h"), tzinfo=zone
    )
    return start.astimezone(UTC).astimezone(zone).isoformat()


@both_paths
@pytest.mark.parametrize("zone", ["Europe/Paris", "America/Sao_Paulo", "Asia/Kathmandu"])
@pytest.mark.parametrize(
    ("span", "hours"), [("1h", 60), ("6h", 60), ("1d", 400), ("1w", 3000), ("1mo", 9000)]
)
@pytest.mark.sweep
def test_spans_are_of_local_time(write, kernel, zone, span, hours):
    """Paris repeats an hour on 28 October 2018, and São Paulo skips midnight a week later."""
    given = events(datetime(2018, 10, 27, tzinfo=UTC), hours)
    path = write("".join(f"{time:%FT%T.%f}Z {tree}\n" for time, tree in given))
    found = fastwc.count(path, per=span, time_zone=zone, kernel=kernel)
    expected = Counter(start_of(time, span, ZoneInfo(zone)) for time, _ in given)
    assert [row for row in found if row[1]] == [*expected.items()]
    each_hour = (given[0][0] + timedelta(minutes=15 * n) for n in range(4 * hours))
    starts = [*dict.fromkeys(start_of(time, span, ZoneInfo(zone)) for time in each_hour)]
    assert [start for start, _ in found] == starts[: len(found)]


@both_paths
@on_routes("direct", "inline-reducers", "pool")
def test_groups_in_any_offset_equal_duckdb_s(write, kernel, route):
    offsets = [timezone(timedelta(hours=hours)) for hours in (0, 2, -5.5)]
    records = [
        {"id": n, "at": time.astimezone(offsets[n % 3]).isoformat(), "tree": tree}
        for n, (time, tree) in enumerate(events(datetime(2025, 3, 1, tzinfo=UTC), 1))
    ]
    path = write("\n".join(map(json.dumps, records)), "a.jsonl")
    expected = duckdb.sql(
        'SELECT epoch(time_bucket(INTERVAL 5 MINUTE, "at"::TIMESTAMPTZ)), tree, count(*), sum(id) '
        f"FROM read_json('{path}', columns={{id: INT, \"at\": TEXT, tree: TEXT}}) "
        "GROUP BY ALL ORDER BY ALL"
    ).fetchall()
    found = fastwc.count(path, per="5m", by="tree", sum="id", kernel=kernel, **route)
    assert found.columns == ("time", "tree", "count", "sum")
    assert [(datetime.fromisoformat(t).timestamp(), *rest) for t, *rest in found] == expected


@pytest.mark.parametrize("kind", ["log", "csv", "bare csv", "json", "parquet", "pipe", "texts"])
def test_an_empty_span_has_a_row_of_0(write, run, tmp_path, kind):
    times = [line.rsplit(" ", 2)[0] for line in LOG.splitlines()]
    instants = [*map(datetime.fromisoformat, times)]
    pyarrow.parquet.write_table(pa.table({"n": [1, 2, 4], "t": instants}), tmp_path / "parquet")
    write(LOG, "log"), write("n,t\n" + "".join(f"1,{time}\n" for time in times), "csv.csv")
    write("".join(f"1,{time}\n" for time in times), "bare csv.csv")
    write(
        json.dumps([{"ts": t.replace(tzinfo=UTC).timestamp()} for t in instants], indent=1), "json"
    )
    expected = [(at("10:00"), 2), (at("10:05"), 0), (at("10:10"), 0), (at("10:15"), 1)]
    if kind == "pipe":
        rows = run("count", "--per=5m", stdin=LOG).output().decode().splitlines()
        assert rows == [f"{start}\t{count}" for start, count in expected]
    elif kind == "texts":
        assert fastwc.count_texts(LOG.splitlines(), per="5m") == expected
    else:
        assert fastwc.count(tmp_path / kind.replace("csv", "csv.csv"), per="5m") == expected


def test_with_tokens_it_ranks_within_each_span(write):
    path = write(LOG)
    assert fastwc.top(path, 1, per="10m", field=3, sum=4) == [
        (at("10:00"), "oak", 1, Decimal(2)),
        (at("10:10"), "elm", 1, Decimal(4)),
    ]
    assert fastwc.count(path, per="1h", time="1-2", since="2025-03-01 10:02") == [(at("10:00"), 2)]
    assert fastwc.stats(path, per="1h") == [(at("10:00"), 3, 12, 9)]


def test_a_plot_has_a_line_for_each_group(write):
    ax = fastwc.count(write(LOG), per="5m", by=3).plot(Figure().subplots())
    assert [[*line.get_ydata()] for line in ax.lines] == [[1, 0, 0, 1], [1, 0, 0, 0]]
    assert [text.get_text() for text in ax.get_legend().texts] == ["elm", "oak"]


@pytest.mark.parametrize(
    ("span", "message"), [("5", "takes a span such as"), ("1s", "more than 1,000,000 spans")]
)
def test_a_span_that_cannot_be_given_is_refused(write, span, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count(write(LOG + "2025-04-01 10:00 ash\n"), per=span)


def test_a_log_beside_a_table_is_counted_or_refused(write):
    table = write("time,tree\n2025-03-01T10:01Z,elm\n", "trees.csv")
    log = write('::1 - - [01/Mar/2025:10:02:00 +0000] "GET / HTTP/1.1" 200 5\n', "access.log")
    for inputs in ([table, log], [log, table]):
        assert fastwc.count(inputs, per=timedelta(minutes=5)) == [(at("10:00"), 2)]
    with pytest.raises(InputError, match=r"job.log: is plain text.*records="):
        fastwc.count([table, write(LOG, "job.log")], per="5m")
