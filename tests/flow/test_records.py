"""`flow.records` and the options of `flow.text`, against `json`, `csv` and pyarrow."""

import csv
import gzip
import io
import json
import random
import re
import zipfile
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
import samples
from pyarrow import parquet

import fastwc
from fastwc import flow
from fastwc.errors import InputError, UsageError

EVENTS = [
    {"tree": "elm", "n": 1, "ok": True, "at": {"x": 0.5, "y": None}, "tags": ["a", "b"]},
    {"tree": "oak\né", "n": 20, "ok": False, "at": {"x": -2.0, "y": "up"}, "tags": []},
    {"tree": None, "n": 300, "ok": None, "at": None, "tags": None},
]
each_kernel = pytest.mark.parametrize("kernel", ["auto", "python"])


def read(*arguments, chunk_size=None, **options):
    return flow.records(*arguments, **options).collect(workers=0, chunk_size=chunk_size)


def as_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture(params=["jsonl", "gzip", "json", "parquet", "arrow", "stream"])
def events(request, tmp_path):
    path, table = tmp_path / "events", pa.Table.from_pylist(EVENTS)
    if request.param == "parquet":
        parquet.write_table(table, path, row_group_size=2)
    elif request.param in ("arrow", "stream"):
        opener = pa.ipc.new_file if request.param == "arrow" else pa.ipc.new_stream
        with opener(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=2)
    elif request.param == "json":
        path.write_text(json.dumps(EVENTS, indent=1))
    else:
        lines = as_json_lines(EVENTS)
        path.write_bytes(gzip.compress(lines) if request.param == "gzip" else lines)
    return path


@each_kernel
def test_every_typed_format_gives_its_own_types(events, kernel):
    for chunk_size in (None, 60):
        assert repr(read(events, kernel=kernel, chunk_size=chunk_size)) == repr(EVENTS)


@each_kernel
def test_columns_and_where(events, kernel):
    columns = ["at.x", "at", "tags", "tree[:2]", "N", "ok"]
    assert read(events, columns, where=["n > 1", "tags != a"], kernel=kernel) == [
        dict(zip(columns, [-2.0, {"x": -2.0, "y": "up"}, [], "oa", 20, False], strict=True)),
        dict(zip(columns, [None, None, None, None, 300, None], strict=True)),
    ]
    assert read(events, where="at.x = 0.5", kernel=kernel) == EVENTS[:1]
    assert read(events, "at", where="n < 0", kernel=kernel) == []


def test_a_column_that_no_record_has_is_an_error(events):
    for options in ({"columns": ["n", "bush"]}, {"where": "bush = 1"}):
        with pytest.raises(InputError, match="no record has the column 'bush'"):
            read(events, **options)


def test_each_source_of_a_union_is_checked_alone(write):
    trees, ages = write('{"tree": "elm"}\n', "a"), write('{"age": 3}\n', "b")
    with pytest.raises(InputError, match="no record has the column 'tree'"):
        flow.records(trees, "tree").union(flow.records(ages, "tree")).collect(workers=0)
    with pytest.warns(fastwc.FastwcWarning, match="b: no record has the column 'tree'"):
        assert read([trees, ages], "tree") == [{"tree": "elm"}, {"tree": None}]


def test_a_column_is_not_missed_in_what_was_never_read(write):
    path = write('{"a": 1}\n{"a": 2}\n', "a"), write('{"a": 3}\n{"b": 4}\n', "b")
    assert flow.records(path, "b", partitions=1).take(3, workers=0) == [{"b": None}] * 3


def test_every_engine_sums_as_pandas_does(on, tmp_path):
    pandas, chance = pytest.importorskip("pandas"), random.Random(1)
    sales = [{"shop": chance.choice("abc"), "n": chance.randrange(50)} for _ in range(900)]
    (tmp_path / "0.jsonl").write_bytes(as_json_lines(sales[:500]))
    parquet.write_table(pa.Table.from_pylist(sales[500:]), tmp_path / "1.parquet")
    (tmp_path / "_SUCCESS").write_text("done")
    pairs = flow.records(tmp_path, where="n >= 10").map(lambda sale: (sale["shop"], sale["n"]))
    found = pairs.reduce_by_key(lambda a, b: a + b).sort().to_pandas(["shop", "n"], **on)
    expected = pandas.DataFrame(sales).query("n >= 10").groupby("shop", as_index=False).sum()
    pandas.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("seed", range(12))
def test_awkward_json_is_read_as_python_reads_it(write, seed):
    text = samples.json_lines(random.Random(seed), 40)
    path, expected = write(text), [json.loads(line) for line in text.splitlines() if line.strip()]
    columns = ["text", "tags", "a", "a.b"]
    picked = read(path, columns, kernel="python")
    assert repr(read(path, chunk_size=300)) == repr(expected)
    assert repr(read(path, columns)) == repr(picked)
    for name in columns[:3]:
        assert [record[name] for record in picked] == [record.get(name) for record in expected]


@each_kernel
def test_numbers_and_strings_are_exactly_those_of_python(write, kernel):
    chance = random.Random(2)
    values = ["0", "-0", "-0.0", "1e400", "1E-2", "NaN", "-Infinity", "9" * 18, "-" + "9" * 19]
    values += [
        "9" * 700,
        '"\\ud83d"',
        '"\\ud83d\\ude00"',
        '"\udcff\\n"',
        '""',
        '{"k":1,"k":2,"":{}}',
    ]
    values += ['"\\\\"', "[ [ ] , { } ,null]", "[" * 90 + "]" * 90, '{"\\u00e9":1,"é2":2}']
    values += [
        f"{chance.uniform(-9, 9) * 10 ** chance.randrange(9):.{n % 17 + 1}f}" for n in range(900)
    ]
    lines = [f'{{"v": {value} }}' for value in values]
    path = write("\n".join(lines).encode("utf-8", "surrogateescape"))
    for columns in (None, "v"):
        assert repr(read(path, columns, kernel=kernel)) == repr([*map(json.loads, lines)])


@each_kernel
def test_a_name_through_a_list_gives_a_value_for_each_element(write, tmp_path, kernel):
    records = [{"rows": [{"n": 1}, {"n": None}, {"n": 3}]}, {"rows": []}]
    parquet.write_table(pa.Table.from_pylist(records), tmp_path / "table")
    for path in (write(as_json_lines(records)), tmp_path / "table"):
        assert read(path, "rows.n", kernel=kernel) == [{"rows.n": [1, None, 3]}, {"rows.n": None}]


@each_kernel
@pytest.mark.parametrize("line", ['{"n": ', "7", '{"n": %s}' % ("1" * 5000)], ids=len)
def test_an_invalid_record_is_named_or_skipped(write, kernel, line):
    path = write(f'{{"n": 1}}\n{line}\n[{{"n": 2}}, {{"n": 3}}]\n')
    with pytest.raises(InputError, match="line 2: "):
        read(path, kernel=kernel)
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped"):
        assert read(path, where="n != 2", skip_invalid=True, kernel=kernel) == [{"n": 1}, {"n": 3}]


@each_kernel
def test_csv_is_read_as_dictreader_reads_it(write, kernel):
    text = 'id;note;tree\r\n1;"tall\nold; ""grey""";elm\r\n2;;\r\n3;short\r\n'
    path = write("\ufeff" + text, "trees.csv")
    expected = list(csv.DictReader(io.StringIO(text), delimiter=";"))
    for chunk_size in (None, 1, 9):
        assert read(path, kernel=kernel, chunk_size=chunk_size) == expected
    assert read(path, "tree", where="id < 3", kernel=kernel) == [{"tree": "elm"}, {"tree": ""}]


def test_csv_columns_without_a_name_have_their_number(write):
    assert read(write(",a,\n0,elm,\n", "a.csv")) == [{"1": "0", "a": "elm", "3": ""}]
    assert read(write("tree\nelm\n", "b.csv")) == [{"tree": "elm"}]
    assert read(write("", "empty.csv")) == read(write("a,b\n", "header.csv")) == []
    path = write("elm:1\noak:2\n", "c.csv")
    assert read(path, [2], header=False, delimiter=":") == [{"2": "1"}, {"2": "2"}]
    with pytest.raises(UsageError, match="numbers of its cells"):
        read(path, header=False)
    with pytest.raises(InputError, match="several columns are called 'a'"):
        read(write("a,a\n1,2\n", "d.csv"))


@each_kernel
def test_logs_give_text(write, kernel):
    path = write('lvl=warn msg="disk full"\nlvl=info n=3\n')
    found = read(path, records="logfmt", kernel=kernel)
    assert found == [{"lvl": "warn", "msg": "disk full"}, {"lvl": "info", "n": "3"}]
    assert read(path, "n", "logfmt", "lvl = info", kernel=kernel) == [{"n": "3"}]
    assert read(path, parse=r"=(?P<lvl>\w+)", grep="disk", kernel=kernel) == [{"lvl": "warn"}]
    path = write('::1 - ann [01/Mar/2024:00:00:00 +0000] "GET /a HTTP/1.1" 200 5\n')
    [hit] = read(path, records="access", kernel=kernel)
    assert [*hit.values()] == [
        *("::1", "ann", "01/Mar/2024:00:00:00 +0000", "GET", "/a", "HTTP/1.1", "200", "5"),
        *(None, None),
    ]


def test_a_table_keeps_its_types_and_its_folders_give_columns(tmp_path):
    row = {"day": date(2024, 2, 29), "price": Decimal("0.10"), "raw": b"\xff", "map": {"k": 1}}
    types = [pa.date32(), pa.decimal128(4, 2), pa.binary(), pa.map_(pa.string(), pa.int8())]
    (tmp_path / "lang=en").mkdir()
    table = pa.Table.from_pylist([row], pa.schema(zip(row, types, strict=True)))
    parquet.write_table(table, tmp_path / "lang=en" / "part")
    assert read(tmp_path) == [row | {"lang": "en"}]
    assert read(tmp_path, ["map.k", "lang"], where="day > 2024-01") == [{"map.k": 1, "lang": "en"}]
    assert read(tmp_path, "lang") == [{"lang": "en"}]


def test_views_of_strings_can_be_filtered(tmp_path):
    table = pa.table({"tree": pa.array(["elm", "oak", "ash"], pa.string_view())})
    with pa.ipc.new_file(tmp_path / "table", table.schema) as writer:
        writer.write_table(table)
    assert read(tmp_path / "table", where="tree != oak") == [{"tree": "elm"}, {"tree": "ash"}]


def test_a_date_that_python_cannot_hold_is_an_error_that_names_the_column(tmp_path):
    parquet.write_table(pa.table({"day": pa.array([2**31 - 1], pa.date32())}), tmp_path / "table")
    with pytest.raises(InputError, match="the column 'day' has a value that Python cannot hold"):
        read(tmp_path / "table")


def test_saved_counts_are_records(tmp_path):
    fastwc.count_texts(["elm oak elm"]).save(tmp_path / "counts.arrow")
    found = read(tmp_path / "counts.arrow", ["token", "count"])
    assert found == [{"token": "elm", "count": 2}, {"token": "oak", "count": 1}]


def test_text_takes_the_options_that_pick_text(events):
    lines = flow.text(events, column="tree", where="n < 300", exclude_lines="^e")
    assert lines.collect(workers=0) == ["oak", "é"]


def test_text_with_paths(on, write, tmp_path):
    write("elm\noak\nash", "trees/a")
    write(gzip.compress(b"alder\n"), "trees/b")
    lines = flow.text(tmp_path / "trees", with_path=True, grep="a", where="1 != oak")
    assert lines.collect(**on) == [(f"{tmp_path}/trees/a", "ash"), (f"{tmp_path}/trees/b", "alder")]


def test_files_are_picked_and_cleaned_as_for_a_count(tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("a.log", "lvl=\x1b[31mwarn\x1b[0m\n")
        archive.writestr("b.log", "\0")
        archive.writestr("c.txt", "lvl=info\n")
    options = {"include": "*.log", "skip_binary": True, "strip_ansi": True}
    lines = flow.text(tmp_path, with_path=True, **options).collect(workers=0)
    assert lines == [(f"{tmp_path}/logs.zip/a.log", "lvl=warn")]
    assert read(tmp_path, records="logfmt", **options) == [{"lvl": "warn"}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flow.records("a", column="x"), "did you mean columns"),
        (lambda: flow.records("a", []), "columns must be one name or more"),
        (lambda: flow.records("a", where="x"), "SELECTOR OP VALUE"),
        (lambda: flow.text("a", lower=True), "unknown option 'lower'"),
    ],
)
def test_wrong_options_are_refused_at_once(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_column_whose_name_is_in_another_encoding_is_not_taken_as_missing(write):
    path = write('{"café": "a"}\n'.encode("cp1252") + '{"café": "b"}\n'.encode(), "a.jsonl")
    with pytest.raises(InputError, match="line 1: is not UTF-8, and the name of a column"):
        read(path, "café")
    path = write('{"café": "a"}\n'.encode("cp1252"), "b.jsonl")
    assert read(path, "café", encoding="cp1252") == [{"café": "a"}]


def test_quoted_cells_conflict_with_another_format_as_in_a_count():
    with pytest.raises(UsageError, match='conflicts with records="jsonl"'):
        flow.records("a.csv", records="jsonl", delimiter=";", quoted=True)


@pytest.mark.parametrize("start", [flow.text, flow.records])
@pytest.mark.filterwarnings("ignore:.*less than the processes")
def test_too_little_memory_for_a_long_line_is_refused_with_enough(write, start):
    items = start(write('{"a": "b"}\n{"a": "' + "é" * (4 << 20) + '"}\n', "long.jsonl"))
    with pytest.raises(InputError, match="a line or token of 8 MiB needs at least") as caught:
        items.count(memory="60MB", workers=1)
    enough = re.search(r'memory="(\d+MB)" with workers=1$', str(caught.value))[1]
    assert items.count(memory=enough, workers=1) == 2
