import datetime
import decimal
import gzip
from random import Random

import duckdb
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samples
from pyarrow import parquet
from routes import both_paths, on_routes

import fastwc

LINES = samples.zipf_text(Random(1), 500).decode().splitlines()


@pytest.fixture
def table(tmp_path):
    def table(columns, name="data.parquet", **options):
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
        (pa.array([None, None]), []),
        (pa.array([], pa.string()), []),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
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
        (None, "is a Parquet file; name its text with --column"),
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
