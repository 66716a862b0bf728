import datetime
import decimal
import gzip
import json
import sys
from collections import Counter
from itertools import product
from random import Random

import duckdb
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samples
from pyarrow import parquet
from routes import both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc.counting.backend import read_spec
from fastwc.inputs.context import ReadContext
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.read import reader
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.records.arrow import pages, tables
from fastwc.options.request import parse

LINES = samples.zipf_text(Random(1), 500).decode().splitlines()


@pytest.fixture
def table(tmp_path):
    def table(columns, name="data.parquet", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(pa.table(columns), tmp_path / name, **options)
        return tmp_path / name

    return table


@both_paths
@pytest.mark.parametrize(
    ("values", "lines"),
    [
        *(
            (pa.array(["b é", None, "", "a\nc"], kind), ["a", "b é", "c"])
            for kind in (pa.string(), pa.large_string(), pa.string_view())
        ),
        (pa.array(["b", None, "a"]).dictionary_encode(), ["a", "b"]),
        (pa.array([b"\xff", None]), ["\udcff"]),
        (pa.array([["a", None], None, [], ["b"]]), ["a", "b"]),
        (pa.array([[["a"], None], [["b"]]]), ["a", "b"]),
        (pa.array([-1, None, 2**62]), ["-1", str(2**62)]),
        (pa.array([0.1, 2.0]), ["0.1", "2.0"]),
        (pa.array([0.1, 2.0], pa.float32()), ["0.1", "2.0"]),
        (pa.array([True, False]), ["false", "true"]),
        (pa.array([decimal.Decimal("1.50")]), ["1.50"]),
        (pa.array([datetime.date(2020, 1, 2)]), ["2020-01-02"]),
        (pa.array([decimal.Decimal(0)], pa.decimal128(20, 8)), ["0.00000000"]),
        (pa.array([0.0, -0.0, float("nan"), -1e999]), ["0.0", "-0.0", "NaN", "-Infinity"]),
        (pa.array([[0.1]], pa.list_(pa.float32(), 1)), ["0.1"]),
        (pa.array([2**31 - 1, -719_529], pa.date32()), ["5881580-07-11", "-0001-12-31"]),
        (pa.array([253_402_300_800_000], pa.timestamp("ms")), ["10000-01-01T00:00:00"]),
        (
            pa.array([1, 1000, 10**9, None], pa.timestamp("ns")),
            [f"1970-01-01T00:00:0{end}" for end in ("0.000000001", "0.000001", "1")],
        ),
        (pa.array([3_723_000_000_001], pa.time64("ns")), ["01:02:03.000000001"]),
        (pa.array([-1500], pa.duration("ms")), ["-PT1.500000S"]),
        (pa.array([bytes(16)], pa.uuid()), ["00000000-0000-0000-0000-000000000000"]),
        (pa.array([None, None]), []),
        (pa.array([], pa.string()), []),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
@ignoring_warnings
def test_a_column_of_any_type_gives_its_text(table, kernel, values, lines):
    counts = fastwc.count(table({"x": values}), column="x", tokens="lines", kernel=kernel)
    assert counts == dict.fromkeys(lines, 1)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": [{"b": "elm", "c": "no"}, None, {"b": None}]}, {"elm": 1}),
        ({"a": [[{"b": "elm"}, {"b": "elm"}], []]}, {"elm": 2}),
        ({"a": pa.array([[("b", "elm")], []], pa.map_(pa.string(), pa.string()))}, {"elm": 1}),
        ({"a": [{"b": "inner"}], "a.b": ["exact"]}, {"exact": 1}),
    ],
)
def test_dots_descend_and_an_exact_name_wins(table, columns, expected):
    assert fastwc.count(table(columns), column="a.b") == expected


@on_routes()
def test_each_row_group_is_read_once(count_small, table, route):
    path, data = table({"text": LINES}, row_group_size=7), "\n".join(LINES).encode()
    route = route | {"chunk_size": 3000} if route else route
    counts = count_small(path, column="text", ngram=2, exclude_lines=["w3"], **route)
    assert counts.most_common() == oracle.count(data, ngram=2, exclude_lines=["w3"])
    assert (counts.stats()["bytes"], counts.stats()["lines"]) == (path.stat().st_size, len(LINES))


def test_files_of_other_writers_count_together_with_json_lines(write, tmp_path):
    pd.DataFrame({"text": ["elm", None]}).to_parquet(tmp_path / "pandas")
    pl.DataFrame({"text": ["elm", None]}).write_parquet(tmp_path / "polars")
    duckdb.sql("SELECT 'elm' AS text").write_parquet(str(tmp_path / "duckdb"))
    write('{"text": "elm"}')
    assert fastwc.count(tmp_path, column="text") == {"elm": 4}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("txt", "no record has the column 'txt'; the first has text, user"),
        ("user.nme", "no record has the column 'user.nme'"),
        ("user", "the column holds an object"),
    ],
)
def test_a_wrong_column_is_an_error(table, column, message):
    path = table({"text": ["elm"], "user": [{"name": "oak"}]})
    with pytest.raises(fastwc.FastwcError, match=f"data.parquet: {message}"):
        fastwc.count(path, column=column)


def test_a_damaged_file_is_an_error(table, write):
    data = table({"text": LINES}).read_bytes()
    for damaged in (data[: len(data) // 2], data[:5] + b"\xff" * 40 + data[45:]):
        with pytest.raises(fastwc.FastwcError, match=r"bad.parquet: .*Parquet file") as caught:
            fastwc.count(write(damaged, "bad.parquet"), column="text")
        assert "\n" not in str(caught.value)


def test_a_table_is_never_counted_as_text(table, write, run):
    data = table({"text": LINES}).read_bytes()
    assert "must be given as a file" in run("count", "--column=text", stdin=data).failure()
    with pytest.raises(fastwc.FastwcError, match="unpack it"):
        fastwc.count(write(gzip.compress(data)), column="text")


@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Oslo", "-03:30"])
@pytest.mark.parametrize("unit", ["ms", "us"])
def test_timestamps_are_what_isoformat_gives(table, zone, unit):
    random = Random(1)
    counts = [random.randrange(-(10**9), 10**9) * random.choice([1, 1000]) for _ in range(300)]
    times = pa.array([count * (1000 if unit == "us" else 1) for count in counts], pa.int64())
    times = times.view(pa.timestamp(unit, zone))
    expected = Counter(time.isoformat() for time in times.to_pylist())
    assert fastwc.count(table({"t": times}), field="t") == expected


@both_paths
def test_nested_values_keep_their_rows_and_their_types(table, kernel):
    kind = pa.list_(pa.struct({"score": pa.float32(), "tag": pa.string()}))
    items = [[{"score": 0.1, "tag": "a"}, None, {"tag": "b"}], None, [], [{"score": 2, "tag": "c"}]]
    path = table({"id": ["w", "x", "y", "z"], "items": pa.array(items, kind)})
    for where, expected in [("items.score = 0.10", "w"), ("items.tag != b", "xyz")]:
        assert fastwc.count(path, field="id", where=where, kernel=kernel) == Counter(expected)
    assert fastwc.count(path, field="items.tag", where="id<y", kernel=kernel) == Counter("ab")


def write_arrow(path, new_writer, columns, **options):
    rows = pa.table(columns)
    with new_writer(path, rows.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(rows, max_chunksize=37)
    return path


@on_routes("direct", "inline", "pool")
@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("compression", [None, "zstd"])
def test_arrow_files_and_streams_give_each_row_once(tmp_path, route, new_writer, compression):
    columns = {"n": range(len(LINES)), "t": pa.array(LINES).dictionary_encode()}
    path = write_arrow(tmp_path / "data", new_writer, columns, compression=compression)
    route = route | {"chunk_size": 9000} if route else route
    assert fastwc.count(path, field="t", where="n >= 5", **route) == Counter(LINES[5:])
    with pytest.raises(fastwc.FastwcError, match="is an Arrow file; name its text with column="):
        fastwc.count(path, tokens="lines")


def test_a_data_set_as_hugging_face_saves_it(write, tmp_path):
    write(json.dumps({"features": {"t": {"dtype": "string"}}}, indent=2), "set/dataset_info.json")
    write(json.dumps({"t": "no"}, indent=2), "set/state.json")
    write_arrow(tmp_path / "set/data-00000.arrow", pa.ipc.new_stream, {"t": ["elm oak", "elm"]})
    assert fastwc.count(tmp_path / "set", column="t") == {"elm": 2, "oak": 1}


def test_an_arrow_stream_that_is_cut_short_is_an_error(write, tmp_path):
    data = write_arrow(tmp_path / "data", pa.ipc.new_stream, {"t": LINES}).read_bytes()
    with pytest.raises(fastwc.FastwcError, match="not a readable Arrow file"):
        fastwc.count(write(data[:-100]), column="t")


@both_paths
def test_folders_named_key_and_value_give_columns(table, tmp_path, kernel):
    for folder, rows in {"en": 2, "fr%2FCA": 3, "__HIVE_DEFAULT_PARTITION__": 4}.items():
        table({"t": ["elm"] * rows}, f"year=2024/lang={folder}/p.parquet")
    assert fastwc.count(tmp_path, field="lang", kernel=kernel) == {"en": 2, "fr/CA": 3}
    assert fastwc.count(tmp_path, field="t", where=["lang!=en", "year>9"]) == {"elm": 7}


def test_what_spark_leaves_beside_its_output_is_not_counted(table, write, tmp_path):
    data = table({"t": ["elm"]}, "out/p.parquet").read_bytes()
    for name, content in {"_metadata": data, "_SUCCESS": "", "_temporary/0/p": data[:40]}.items():
        write(content, f"out/{name}")
    assert fastwc.count(tmp_path / "out", column="t") == {"elm": 1}
    write('An example:\n{"t": "oak"}\n', "out/README.md")
    write("some notes", "out/notes.txt")
    with pytest.warns(fastwc.FastwcWarning, match="README.md and 1 more: not records") as caught:
        assert fastwc.count(tmp_path / "out", column="t") == {"elm": 1}
    assert len(caught) == 1
    write(bytes(100), "out/zeroed.parquet")
    with pytest.raises(fastwc.FastwcError, match=r"zeroed\.parquet"):
        fastwc.count(tmp_path / "out", column="t")


def test_a_shard_without_the_column_is_named(table, tmp_path):
    table({"t": ["elm"]}, "a.parquet"), table({"other": ["oak"]}, "b.parquet")
    with pytest.warns(fastwc.FastwcWarning, match="b.parquet: no record has the column 't'"):
        assert fastwc.count(tmp_path, column="t") == {"elm": 1}


def test_a_page_that_fails_its_checksum_is_an_error(table, write):
    data = table(
        {"t": ["elm", "willow"]}, write_page_checksum=True, compression="none"
    ).read_bytes()
    with pytest.raises(fastwc.FastwcError, match="not a readable Parquet file"):
        fastwc.count(write(data.replace(b"\0willow", b"\0wallow", 1)), column="t")


def test_the_siblings_of_a_nested_column_are_not_read(table, write):
    audio = [{"bytes": b"sound" * 20, "path": "a.wav"}]
    data = table({"audio": audio}, write_page_checksum=True, compression="none").read_bytes()
    damaged = write(data.replace(b"soundsound", b"noisenoise", 1))
    assert fastwc.count(damaged, column="audio.path") == {"a.wav": 1}
    with pytest.raises(fastwc.FastwcError, match="not a readable Parquet file"):
        fastwc.count(damaged, column="audio.bytes")


@pytest.mark.parametrize("layout", [{}, {"use_dictionary": False, "data_page_version": "2.0"}])
def test_a_page_that_outgrows_the_memory_is_refused_with_a_figure(table, layout):
    """The large page comes after others, whose headers hold statistics."""
    columns = {"t": ["elm"] * 2048 + [f"elm{' ' * (1_000_000 + n)}" for n in range(32)]}
    run = {"column": "t", "workers": 1, "memory": "160MB"}
    with pytest.raises(
        fastwc.FastwcError, match=r"pages take 3\d MiB needs at least memory=.2\d0MB"
    ):
        fastwc.count(table(columns, data_page_size=100, **layout), **run)
    assert fastwc.count(table(columns, write_batch_size=1, **layout), **run) == {"elm": 2080}


def batch_sizes(path):
    [source], spec = resolve(path), read_spec(parse({"field": "t"}).query)
    batches = reader.read_values([FileRange(source, 0, source.size)], ReadContext(spec))
    return [records.lines for records in batches]


@pytest.mark.parametrize("distinct", [1, 400])
def test_batches_go_by_bytes_even_where_a_dictionary_hides_them(table, distinct):
    large = batch_sizes(table({"t": [f"{n % distinct:0100000}" for n in range(400)]}))
    assert sum(large) == 400 and max(large) <= 16
    small = batch_sizes(table({"t": [str(n % distinct) for n in range(50_000)]}))
    assert sum(small) == 50_000 and len(small) < 10


@pytest.mark.parametrize("kind", ["parquet", "arrow"])
def test_a_record_that_a_later_step_rejects_is_named_by_its_row(table, tmp_path, kind):
    columns = {"t": [f"{n:09}" for n in range(1, 500)]}
    path = table(columns, row_group_size=37)
    if kind == "arrow":
        path = write_arrow(tmp_path / "data.arrow", pa.ipc.new_file, columns)
    [source], spec = resolve(path), read_spec(parse({"field": "t", "where": "t >= 444"}).query)
    parts = [FileRange(source, source.size // 2, source.size)]
    with pytest.raises(fastwc.FastwcError, match=f"data.{kind}: row 444: too large"):
        for records in reader.read_values(parts, ReadContext(spec)):
            records.reject(dict.fromkeys(range(len(records.batch)), "too large"))


def test_reading_a_table_does_not_import_pandas(table, run):
    when = pa.array([1], pa.timestamp("ns", "UTC"))
    tags = pa.array([[("k", [1.5])]], pa.map_(pa.string(), pa.list_(pa.float32())))
    path = str(table({"when": when, "tags": tags}, "lang=en/p.parquet"))
    call = f"fastwc.top({path!r}, field='lang', where=['when > 1970-01-01', 'tags.k = 1.5'])"
    script = f"import sys, fastwc; print(list({call}), 'pandas' in sys.modules)"
    assert run("-c", script, command=[sys.executable]).output() == b"[('en', 1)] False\n"


@pytest.mark.parametrize("options", [{}, {"lower": True}, {"replace": ("l+", "L")}, {"k": 2}])
@both_paths
def test_a_dictionary_is_counted_by_its_indices(table, kernel, options):
    trees = ["Elm", "e\u0301lm", None, "élm", "\x1b[1moak", "oak", "", "oak"] * 300
    found = fastwc.count(
        table({"t": trees}, row_group_size=999), field="t", kernel=kernel, **options
    )
    plain = table({"t": trees}, use_dictionary=False)
    assert found == fastwc.count(plain, field="t", kernel="python", **options)
    assert found["oak"] == 900


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("compression", ["none", "snappy", "zstd", "gzip", "brotli"])
@pytest.mark.parametrize("distinct", [1, 2, 700])
def test_pages_of_indices_are_read_as_they_were_written(table, version, compression, distinct):
    random = Random(distinct)
    full = [f"t{random.randrange(distinct)}" for _ in range(3000)] + [""] * 500
    columns = {
        "full": full,
        "gaps": [None] * 1100 + [random.choice([t, None]) for t in full[1100:]],
    }
    schema = pa.schema([pa.field("full", pa.string(), False), ("gaps", pa.string())])
    options = {"data_page_version": version, "compression": compression, "data_page_size": 100}
    path = table(pa.table(columns, schema), write_page_checksum=True, **options)
    data, group = path.read_bytes(), parquet.read_metadata(path).row_group(0)
    for number, values in enumerate(columns.values()):
        array = pages.dictionary_array(lambda a, b: data[a:b], group.column(number), 3500, number)
        assert array.to_pylist() == values


def test_a_damaged_page_of_indices_gives_a_valid_array_or_none(table):
    path = table({"t": ["elm", None, "oak", "ash", "elm"] * 9 + ["yew"] * 30}, compression="none")
    data, chunk = path.read_bytes(), parquet.read_metadata(path).row_group(0).column(0)
    refused = 0
    for at, byte in product(range(4, 4 + chunk.total_compressed_size), b"\0\3\x21\x7f\xff"):
        damaged = data[:at] + bytes([byte]) + data[at + 1 :]
        array = pages.dictionary_array(lambda a, b, text=damaged: text[a:b], chunk, 75, True)
        if array is None:
            refused += 1
        else:
            array.validate()
            assert set(array.indices.to_pylist()) <= {None, *range(len(array.dictionary))}
    assert refused > 100


def test_dictionaries_stay_beside_the_other_columns_of_their_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_VALUES", 900)
    rows = pl.DataFrame({"t": ["elm", "oak", None] * 700, "n": [1, 2, 3] * 700})
    rows.write_parquet(tmp_path / "a.parquet")
    duckdb.sql(f"COPY rows TO '{tmp_path}/b.parquet'")
    found = fastwc.count(tmp_path, field="t", sum="n")
    assert [*map(tuple, found)] == [("oak", 1400, 2800), ("elm", 1400, 1400)]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("n > 9007199254741990", range(999, 1000)),
        ("n in 9007199254740993, 9007199254740995", [1, 3]),
        ("x <= 0.3 and x > 0.1", [2, 3]),
        ("t < 1970-01-01T01:00:02+01:00", [0, 1]),
        ("key = k7 and x < 2", [7]),
        ("key ~ 7 and key != k7", []),
    ],
)
@pytest.mark.filterwarnings("ignore::fastwc.FastwcWarning")
@both_paths
def test_rows_that_are_tested_early_are_tested_exactly(table, kernel, where, rows):
    numbers = range(1000)
    path = table(
        {
            "key": [f"k{n % 100 if n < 10 else 0}" for n in numbers],
            "id": numbers,
            "n": [2**53 + n for n in numbers],
            "x": [n / 10 if n < 900 else None for n in numbers],
            "t": pa.array(numbers, pa.timestamp("s")),
        },
        row_group_size=100,
    )
    found = fastwc.count(path, field="id", sum="id", where=where, kernel=kernel)
    assert sorted(found) == [(str(n), 1, n) for n in rows]


@both_paths
def test_a_total_at_the_end_of_many_row_groups_is_left_out(table, kernel):
    path = table({"t": ["elm"] * 99 + ["Total"], "n": [*range(99), 4851]}, row_group_size=10)
    with pytest.warns(fastwc.FastwcWarning, match="left out the last row"):
        found = fastwc.count(path, field="t", sum="n", where="n > 96", kernel=kernel)
    assert list(found) == [("elm", 2, 195)]


def test_examples_and_columns_see_each_row_of_a_dictionary(table):
    path = table({"t": ["elm", "oak", "elm"] * 50})
    assert len(fastwc.top(path, k=1, field="t", examples=3).examples["elm"]) == 3
    [column] = fastwc.columns(path)
    assert column[2:4] == (150, 2)
