"""`--since`, `--until` and a record's time, against `datetime` and `zoneinfo`."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet
import pytest
from routes import both_paths, on_routes

import fastwc
from _fastwc.records.batch import Batch
from fastwc.errors import InputError, UsageError
from fastwc.inputs.records.time.first_time import FirstTime
from fastwc.inputs.records.values.types import Number

PARIS = ZoneInfo("Europe/Paris")
START = datetime(2025, 10, 25, 22, tzinfo=UTC)  # The clocks of Paris go back three hours later.
EVENTS = [(START + timedelta(minutes=17 * n), f"t{n % 3}") for n in range(30)]
SINCE, UNTIL = START + timedelta(hours=1), START + timedelta(hours=6)
PERIOD = {"since": SINCE, "until": UNTIL}
EXPECTED = Counter(tree for time, tree in EVENTS if SINCE <= time < UNTIL)


def lines(form):
    return "".join(form(time.astimezone(PARIS), tree) + "\n" for time, tree in EVENTS)


FILES = {
    "a.csv": ("id,tree,seen\n" + lines(lambda t, tree: f"1735689600,{tree},{t}"), "tree"),
    "a.jsonl": (lines(lambda t, tree: json.dumps({"tree": tree, "ts": t.timestamp()})), "tree"),
    "logfmt.log": (lines(lambda t, tree: f"at={t.isoformat()} tree={tree}"), "tree"),
    "access.log": (lines(lambda t, tree: f'a - - [{t:%d/%b/%Y:%T %z}] "GET {tree}" 200 1'), "path"),
    "plain.log": (lines(lambda t, tree: f"v1.2.3 [{t:%F %T,%f%z}] {tree}"), -1),
    "epoch.log": (lines(lambda t, tree: f"{t.timestamp() * 1000:.0f} {tree}"), 2),
}


@both_paths
@on_routes("direct", "inline")
@pytest.mark.parametrize("name", FILES)
def test_the_time_is_found_with_no_option(write, kernel, route, name):
    text, field = FILES[name]
    assert (
        fastwc.count(write(text, name), field=field, kernel=kernel, **PERIOD, **route) == EXPECTED
    )


def test_so_it_is_in_a_table_a_pipe_a_flow_and_texts(write, run, tmp_path):
    times, trees = zip(*EVENTS, strict=True)
    pyarrow.parquet.write_table(pa.table({"text": trees, "at": times}), tmp_path / "a.parquet")
    assert fastwc.count(tmp_path / "a.parquet", **PERIOD) == EXPECTED
    text = FILES["plain.log"][0]
    assert fastwc.count_texts(text.splitlines(), field=-1, **PERIOD) == EXPECTED
    assert fastwc.flow.text(write(text), **PERIOD).count() == EXPECTED.total()
    assert run("count", "--field=-1", "--until", EVENTS[1][0], stdin=text).output() == b"1\tt0\n"


def test_a_bound_with_no_offset_is_in_the_zone_of_the_first_time(write):
    path = write(FILES["a.csv"][0], "a.csv")
    assert fastwc.count(path, field="tree", until="2025-10-26 00:30") == {"t0": 1, "t1": 1}
    assert fastwc.count(path, field="tree", until="2025-10-25 22:10", time_zone="UTC") == {"t0": 1}


def test_another_column_can_be_named(write):
    path = write(
        "born,felled,tree\n2001-01-01,2020-01-01,elm\n2019-01-01,2019-06-01,oak\n", "a.csv"
    )
    assert fastwc.count(path, field="tree", since="2010-01-01") == {"oak": 1}
    assert fastwc.count(path, field="tree", since="2020-01-01", time="felled") == {"elm": 1}


@both_paths
def test_records_with_no_time_are_left_out_with_one_line(write, kernel):
    path = write("2025-03-01 10:00 elm\n  at line 5\n  at line 6\n")
    with pytest.warns(fastwc.FastwcWarning, match="left out 2 of 3 records, with no time"):
        assert fastwc.count(path, field=-1, since="2025-01-01", kernel=kernel) == {"elm": 1}


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        ("elm,n\noak,1735689600\n", {}, InputError, "has no time .* time="),
        ("elm,d\noak,3/1/2025\n", {}, InputError, "day or month may come first"),
        ("elm,d\noak,2025-01-01\noak,soon\n", {}, InputError, "line 3: time='d': 'soon'"),
        ("elm,d\noak,2025-01-01\n", {"until": "2024-01-01"}, UsageError, "is after until="),
        ("elm,d\noak,2025-01-01\n", {"until": "14:30"}, UsageError, "takes a date"),
    ],
)
def test_what_cannot_be_settled_is_one_line(write, text, options, error, message):
    text += "oak,2025-01-02\n" * ("soon" in text)
    with pytest.raises(error, match=message):
        fastwc.count(write(text, "a.csv"), field=1, header=True, since="2025-01-01", **options)


def test_both_paths_find_the_same_first_time():
    random, batch, finder = Random(1), Batch(Number), FirstTime().native()
    pieces = ["2025-03-01", "1/Mar/2025", "3.1.2025", "Sat Mar 1", "Mar  1", "Mar 1, 2025", "1 Mar"]
    pieces += [" 14:30", "T4:30:05", ":14:30:05,25", " 2025", " PM", "Z", " +01:00", "-0500", "UTC"]
    pieces += ["1735689600", "123", ".5", " ", " ", "[", "x", "_", "é", ":", "7"]
    texts = [
        "".join(random.choices(pieces, k=random.randint(0, 7))).encode() for _ in range(20_000)
    ]
    batch.clear(1)
    for text in texts:
        batch.add(0, [text])
    finder.apply(batch, 0)
    expected = [[FirstTime().apply(text)] for text in texts]
    assert batch.rows() == expected and 1000 < sum(map(any, expected)) < 18_000
