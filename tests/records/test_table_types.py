"""A column of a table gives what its writer meant, or is refused."""

from datetime import datetime

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from routes import both_paths

import fastwc
from fastwc import flow


@pytest.fixture
def int96(tmp_path):
    def write(times, **options):
        path = tmp_path / "spark.parquet"
        parquet.write_table(pa.table(times), path, use_deprecated_int96_timestamps=True, **options)
        return path

    return write


@both_paths
@pytest.mark.parametrize("options", [{"store_schema": False}, {"row_group_size": 1}], ids=str)
def test_int96_times_keep_any_year(int96, kernel, options):
    times = [datetime(9999, 12, 31), None, datetime(1, 1, 2), datetime(1960, 1, 2, 0, 0, 0, 5)]
    path = int96({"t": times, "s": [{"all": [time]} for time in times]}, **options)
    texts = ["9999-12-31T00:00:00", "0001-01-02T00:00:00", "1960-01-02T00:00:00.000005"]
    for name in ("t", "s.all"):
        assert fastwc.count(path, field=name, kernel=kernel) == dict.fromkeys(texts, 1)


def test_int96_times_keep_their_nanoseconds_or_are_refused(int96):
    path = int96({"t": pa.array([7], pa.timestamp("ns")), "end": [datetime(9999, 12, 31)]})
    assert fastwc.count(path, field="t") == {"1970-01-01T00:00:00.000000007": 1}
    with pytest.raises(fastwc.FastwcError, match="both nanoseconds and years outside"):
        fastwc.count(path, field="t", by="end")


@pytest.mark.parametrize("save", ["to_parquet", "to_feather"])
def test_periods_are_written_as_pandas_shows_them(tmp_path, run, save):
    months = pd.PeriodIndex(["2024-01", None, "2024-01"], freq="M")
    getattr(pd.DataFrame({"m": months, "q": months.asfreq("Q")}), save)(tmp_path / "p")
    # This process has registered the type by now, and the command's has not.
    assert fastwc.count(tmp_path / "p", field="m") == {"2024-01": 2}
    assert run("count", "p", "--field", "q", "--format", "tsv").output() == b"2\t2024Q1\n"


def runs(ends, values):
    return pa.RunEndEncodedArray.from_arrays(ends, values)


@both_paths
@pytest.mark.parametrize(
    ("values", "counts"),
    [
        (runs([2, 3, 6], [b"a", None, b"b"]), {"a": 2, "b": 3}),
        (runs([30_000, 40_000], [["a", "b"], ["b"]]), {"a": 30_000, "b": 40_000}),
        (runs([1], [datetime(2020, 1, 2)]), {"2020-01-02T00:00:00": 1}),
        (pa.array([0, 1, 5], pa.int8()).cast(pa.bool8()), {"false": 1, "true": 2}),
        (pa.array(["[1]"], pa.json_()), {"[1]": 1}),
        (pa.array([(1, 2, 5 * 10**8)], pa.month_day_nano_interval()), {"P1M2DT0.5S": 1}),
        (
            pa.UnionArray.from_sparse(
                pa.array([0, 1], pa.int8()), [pa.array([b"a", b"b"]), pa.array([False, True])]
            ),
            {"a": 1, "true": 1},
        ),
    ],
)
def test_encodings_and_extensions_give_their_meaning(tmp_path, kernel, values, counts):
    feather.write_feather(pa.table({"c": values}), tmp_path / "a.arrow")
    assert fastwc.count(tmp_path / "a.arrow", field="c", kernel=kernel) == counts


def test_an_unknown_extension_is_refused_unless_it_stores_text(tmp_path):
    named = {"ARROW:extension:name": "trees.age"}
    fields = [pa.field("n", pa.int64(), metadata=named), pa.field("s", pa.string(), metadata=named)]
    path = tmp_path / "a.arrow"
    feather.write_feather(pa.table([[7], ["old"]], pa.schema(fields)), path)
    assert fastwc.count(path, field="s") == {"old": 1}
    with pytest.raises(fastwc.FastwcError, match=r"column 'n' has the type trees\.age"):
        fastwc.count(path, field="n")


def test_the_intervals_and_shapes_of_duckdb_are_not_read_as_bytes(tmp_path):
    path = tmp_path / "a.parquet"
    columns = "interval '1 month 2 days 30 seconds' i, [interval 1 day] l, 'POINT(1 2)'::geometry g"
    duckdb.sql(f"copy (select {columns}) to '{path}'")
    assert fastwc.count(path, field="i") == {"P1M2DT30S": 1}
    assert fastwc.count(path, field="l") == {"P1DT0S": 1}
    assert flow.records(path, columns=["i"]).collect() == [{"i": "P1M2DT30S"}]
    with pytest.raises(fastwc.FastwcError, match="column 'g' has the type"):
        fastwc.count(path, field="g")


@both_paths
@pytest.mark.parametrize("save", ["write_ipc", "write_ipc_stream", "write_parquet"])
def test_the_categories_and_wide_integers_of_polars(tmp_path, kernel, save):
    columns = {
        "tree": pl.Series(["elm", None, "elm"], dtype=pl.Categorical),
        "tags": pl.Series([["a", "b"], [], ["a"]], dtype=pl.List(pl.Enum(["a", "b"]))),
        "id": pl.Series([-(2**127), None, 5], dtype=pl.Int128),
        "ids": pl.Series([[2**128 - 1], None, []], dtype=pl.List(pl.UInt128)),
        "last": ["x", "y", "y"],
    }
    getattr(pl.DataFrame(columns), save)(path := tmp_path / "frame")
    expected = {
        "tree": {"elm": 2},
        "tags": {"a": 2, "b": 1},
        "id": {str(-(2**127)): 1, "5": 1},
        "ids": {str(2**128 - 1): 1},
        "last": {"x": 1, "y": 2},
    }
    assert {name: fastwc.count(path, field=name, kernel=kernel) for name in columns} == expected
    found = flow.records(path, columns=["tree", "id"], where="id > 0", kernel=kernel).collect()
    assert found == [{"tree": "elm", "id": 5}]
