import csv
import io
import json
from collections import Counter
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from routes import both_paths, every_kernel, on_routes

import fastwc

TREES = "tree,height,planted\nelm,9.5,2019-04-01\noak,21,NA\nelm,100,2003-11-30\n"


def records_of(seed, count=400):
    random = Random(seed)
    return [
        {
            "name": "".join(random.choices("abé1", k=random.choice([1, 2, 3, 17, 60]))) + "x",
            "size": random.randint(-50, 1200),
            "day": f"2025-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
            "note": random.choice([None, "7", "elm", "NA"]),
        }
        for _ in range(count)
    ]


def described(records, name, kind):
    counts = Counter(str(record[name]) for record in records if record[name] is not None)
    key = Decimal if kind == "number" else str.encode
    top = sorted(counts, key=lambda text: (-counts[text], text.encode()))[:3]
    ends = min(counts, key=key), max(counts, key=key)
    return (name, kind, counts.total(), len(counts), *ends, ", ".join(top))


def expected_of(records):
    kinds = {"name": "text", "size": "number", "day": "time", "note": "text"}
    return [described(records, name, kind) for name, kind in kinds.items()]


def written(records, format):
    if format == "parquet":
        pq.write_table(pa.Table.from_pylist(records), file := io.BytesIO(), row_group_size=70)
        return file.getvalue()
    if format == "csv":
        writer = csv.DictWriter(text := io.StringIO(), records[0])
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()
    if format == "logfmt":
        pairs = ([f"{k}={v}" for k, v in record.items() if v is not None] for record in records)
        return "".join(" ".join(line) + "\n" for line in pairs)
    if format == "json":
        return json.dumps(records, indent=1)
    prefix = "2026-03-01T10:00:00Z stdout F " * (format == "prefixed")
    return "".join(prefix + json.dumps(record) + "\n" for record in records)


@both_paths
@pytest.mark.parametrize("format", ["csv", "jsonl", "json", "logfmt", "prefixed", "parquet"])
def test_every_format_is_described_alike(write, kernel, format):
    records = records_of(1)
    summary = fastwc.columns(write(written(records, format)), kernel=kernel)
    assert summary.columns == ("column", "kind", "filled", "distinct", "min", "max", "top")
    assert list(summary) == expected_of(records)


@every_kernel
@on_routes("inline-reducers", "pool-reducers")
def test_tasks_do_not_change_the_figures(write, kernel, route):
    records = records_of(2, 40)
    summary = fastwc.columns(write(written(records, "csv")), kernel=kernel, **route)
    assert list(summary) == expected_of(records)


def test_a_table_in_memory_and_a_checkpoint(write, tmp_path):
    records = records_of(3)
    assert list(fastwc.columns(pa.Table.from_pylist(records))) == expected_of(records)
    path = write(written(records, "jsonl"))
    assert list(fastwc.columns(path, checkpoint=tmp_path / "kept")) == expected_of(records)


@both_paths
def test_values_go_by_their_kind(write, kernel):
    text = 'n;day;at;ok;none;code;note\n1.200,5;30.11.2024;9:30;true;;NA;"a, ""b"""\n'
    text += "NA;1.12.2024;10:00;False;;-;1\n-3;-;10:00;true;;NA;1\n"
    assert list(fastwc.columns(write(text, "a.csv"), kernel=kernel)) == [
        ("n", "number", 2, 2, "-3", "1.200,5", '-3, "1.200,5"'),
        ("day", "time", 2, 2, "30.11.2024", "1.12.2024", "1.12.2024, 30.11.2024"),
        ("at", "time of day", 3, 2, "9:30", "10:00", "10:00, 9:30"),
        ("ok", "boolean", 3, 2, "False", "true", "true, False"),
        ("none", "empty", 0, 0, None, None, None),
        ("code", "text", 3, 2, "-", "NA", "NA, -"),
        ("note", "text", 3, 2, "1", 'a, "b"', '1, "a, ""b"""'),
    ]


@both_paths
def test_objects_give_their_members_and_lists_their_elements(write, kernel):
    text = '{"u":null,"2":[1,2],"s":[{"a":1,"b":2},{"a":3}],"e":{},"z":null,"m":"x"}\n'
    summary = fastwc.columns(write(text + '{"u":{"id":5},"m":{"k":1}}\n'), kernel=kernel)
    filled = {"2": 2, "s.a": 2, "s.b": 1, "z": 0, "m": 1, "u.id": 1, "m.k": 1}
    assert [(row[0], row[2]) for row in summary] == [*filled.items()]


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("a,a,,b\n1,2,3,4\n", {}, ["1", "2", "3", "b"]),
        ("elm,1\noak,2\n", {}, ["1", "2"]),
        ("tree,leaf\noak,lobed\n", {}, ["tree", "leaf"]),
        ("tree,leaf\noak,lobed\n", {"header": False}, ["1", "2"]),
        ("tree,2024\noak,2\n", {"header": True}, ["tree", "2024"]),
        (TREES, {"field": "planted,tree"}, ["planted", "tree"]),
        ("a=1\n", {"parse": "(?P<key>.)=(?P<value>.)"}, ["key", "value"]),
    ],
)
def test_which_columns_are_described(write, text, options, names):
    assert [row[0] for row in fastwc.columns(write(text, "a.csv"), **options)] == names


def test_logs_and_wrapped_records(write):
    syslog = fastwc.columns(write("Mar  4 10:00:00 gate sshd[811]: Bye\n"))
    assert [row[1] for row in syslog] == ["time", "text", "text", "number", "text"]
    access = fastwc.columns(write('::1 - - [01/May/2024:10:00:00 +0000] "GET / HTTP/1.1" 404 7\n'))
    assert access[6] == ("status", "number", 1, 1, "404", "404", "404")
    wrapped = fastwc.columns(write('{"id": 1, "data": [{"id": 5}, {"id": 6}]}'))
    assert list(wrapped) == [("data.id", "number", 2, 2, "5", "6", "5, 6")]


@both_paths
def test_hundreds_of_columns(write, kernel):
    record = json.dumps({f"c{n}": n for n in range(300)}) + "\n"
    summary = fastwc.columns(write(record * 2 + '{"c7":1,"c7":7}\n'), kernel=kernel)
    assert [row[2:5] for row in summary] == [(2 + (n == 7), 1, str(n)) for n in range(300)]


def test_a_folder_has_the_columns_of_all_its_files(tmp_path):
    for year, record in {"2024": '{"a":1}', "2025": '{"a":2,"b":3}'}.items():
        (tmp_path / f"year={year}").mkdir()
        (tmp_path / f"year={year}" / "part.jsonl").write_text(record)
    (tmp_path / "_SUCCESS").write_text("")
    with pytest.warns(fastwc.FastwcWarning, match="no record has the column 'b'"):
        summary = fastwc.columns(tmp_path)
    assert [(row[0], row[2]) for row in summary] == [("a", 2), ("year", 2), ("b", 1)]


def test_a_map_is_left_out_with_a_warning():
    table = pa.table({"a": [1], "m": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))})
    with pytest.warns(fastwc.FastwcWarning, match="have no text: m"):
        assert [row[0] for row in fastwc.columns(table)] == ["a"]


@both_paths
@pytest.mark.parametrize("options", [{"where": "tree=elm"}, {"grep": "elm"}])
def test_only_the_records_that_pass_are_described(write, kernel, options):
    summary = fastwc.columns(write(TREES), kernel=kernel, **options)
    assert summary[1] == ("height", "number", 2, 2, "9.5", "100", "100, 9.5")


@pytest.mark.parametrize(
    ("text", "message"), [("elm and oak\nash\n", "has no columns"), ("", "has no records")]
)
def test_text_without_columns_is_refused(write, text, message):
    with pytest.raises(fastwc.FastwcError, match=message):
        fastwc.columns(write(text))


def test_the_command_reads_a_pipe_and_replaces_its_own_output(run, tmp_path):
    output = tmp_path / "columns.tsv"
    for _ in range(2):
        assert run("columns", "-o", output, stdin=TREES.encode()).status == 0
    assert output.read_text().splitlines()[0] == "tree\ttext\t3\t2\telm\toak\telm, oak"


LATE = {
    "jsonl": (
        json.dumps({"a": "x" * 2000, "o": {"k": 1}}) + "\n",
        r'{"o":{"n":[1,2],"k":2},"z":{"\u00e9":[{"b":1},{"c":null}]},"y":null}' + "\n"
        r'{"a":"{\"in\":1}"}' + "\n",
        [("a", 601), ("o.k", 601), ("a.in", 1), ("o.n", 2), ("z.é.b", 1)],
    ),
    "logfmt": (
        f"a={'x' * 2000} b=1\n",
        'b=2 z=1 "c d"=2\nz=2\n',
        [("a", 600), ("b", 601), ("c d", 1), ("z", 2)],
    ),
}


@both_paths
@pytest.mark.parametrize(("usual", "late", "filled"), LATE.values(), ids=LATE)
def test_keys_that_first_appear_late_are_described_too(write, kernel, usual, late, filled):
    summary = fastwc.columns(write(usual * 600 + late), kernel=kernel, chunk_size=500_000)
    assert [(row[0], row[2]) for row in summary] == filled


def test_the_late_keys_of_a_pipe_are_named(run):
    usual, late, _ = LATE["logfmt"]
    ending = run("columns", stdin=(usual * 600 + late).encode())
    assert ending.status == 0
    assert "left out c d" in ending.err


@pytest.mark.filterwarnings("ignore::fastwc.FastwcWarning")
@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_the_columns_of_later_files_are_described_too(write, monkeypatch, format):
    monkeypatch.setattr("fastwc.counting.profile.columns._MOST_READ", 1)
    records = [{"a": 1, "b": 2}, {"a": 3, "c": 4}]
    paths = [write(written([each], format), f"{n}.{format}") for n, each in enumerate(records)]
    assert [(row[0], row[2]) for row in fastwc.columns(paths)] == [("a", 2), ("b", 1), ("c", 1)]


def test_people_see_long_values_shortened(write):
    found = fastwc.columns(write(f"tree,note\nelm,a{'b' * 500}c\noak,d\n", "notes.csv"))
    assert len(found[1][4]) == 502 and f"a{'b' * 25}…{'b' * 12}c " in repr(found)
