"""A table in memory is read as the same table in a Parquet file is."""

import datetime
import pickle

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths, on_routes

import fastwc
from fastwc import flow
from fastwc.errors import InputError, UsageError

TABLE = pa.table(
    {
        "text": ["elm oak\nelm", None, "oak ash", "", "ash elm"] * 4,
        "source": ["web", "web", "books", "books", None] * 4,
        "price": ["1,5", "2", "3", "4", "1.200"] + ["7"] * 15,
        "tags": [["a", "b"], [], ["a"], None, ["c"]] * 4,
        "meta": [{"year": 2020 + n % 2} for n in range(20)],
        "time": [datetime.datetime(2026, 1, 1, n) for n in range(20)],
    }
)
KINDS = {
    "arrow": lambda: TABLE,
    "batch": lambda: TABLE.to_batches()[0],
    "reader": lambda: TABLE.to_reader(3),
    "views": lambda: TABLE.set_column(0, "text", TABLE["text"].cast(pa.string_view())),
    "pandas": TABLE.to_pandas,
    "polars": lambda: pl.from_arrow(TABLE),
    "dataset": lambda: datasets.Dataset(TABLE),
}
JOBS = [
    {},
    {"field": "tags", "where": "meta.year = 2021"},
    {"column": "text", "by": "source", "tokens": "gpt2"},
    {"field": "source", "sum": "price", "since": "2026-01-01 02:00"},
    {"doc_freq": True},
]
every_kind = pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)


def rows(result):
    return result.most_common() if isinstance(result, fastwc.Counts) else list(result)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    parquet.write_table(TABLE, path := tmp_path_factory.mktemp("held") / "table.parquet")
    return path


@every_kind
def test_the_column_text_is_counted(make):
    assert fastwc.top(make(), 2) == [("elm", 12), ("ash", 8)]


@every_kind
@on_routes("direct", "pool")
def test_a_table_gives_what_its_file_does(make, route, stored):
    route = route and route | {"chunk_size": 400}
    for job in JOBS:
        assert rows(fastwc.count(make(), **job, **route)) == rows(fastwc.count(stored, **job)), job


@both_paths
def test_every_function_that_takes_inputs_takes_tables(kernel, stored):
    frame, options = TABLE.to_pandas(), {"kernel": kernel}
    assert fastwc.count([frame, stored, TABLE, TABLE], **options)["elm"] == 48
    assert list(fastwc.phrases(frame, min_count=1, **options)) == list(
        fastwc.phrases(stored, min_count=1)
    )
    matrix = fastwc.matrix(frame, **options)
    assert (matrix.tokens, matrix.counts.shape) == (["ash", "elm", "oak"], (20, 3))
    assert fastwc.bpe(frame, 260, **options).merges == fastwc.bpe(stored, 260).merges
    assert flow.records(frame, columns=["source"]).collect()[2] == {"source": "books"}


def test_a_dataset_is_read_in_the_order_of_its_selection():
    picked = datasets.Dataset(TABLE).select([4, 2])
    assert fastwc.matrix(picked).counts.toarray().tolist() == [[1, 1, 0], [1, 0, 1]]
    with pytest.raises(UsageError, match="has the splits train, test; give one"):
        fastwc.count(datasets.DatasetDict(train=picked, test=picked))


def test_a_named_index_and_a_column_of_mixed_types_are_columns():
    frame = pd.DataFrame({0: [1, "a", None, 1]}, index=pd.Index([*"xxyy"], name="key"))
    assert list(fastwc.count(frame, field=".0", by="key")) == [
        ("x", "1", 1),
        ("x", "a", 1),
        ("y", "1", 1),
    ]


def test_a_large_table_is_counted_by_workers_and_a_result_holds_none_of_it():
    table = pa.table({"text": [f"elm w{n % 1000} oak" for n in range(1_000_000)]})
    top = fastwc.top(table, 2, workers=2)
    assert top == [("elm", 1_000_000), ("oak", 1_000_000)] and len(pickle.dumps(top)) < 1000


@on_routes("direct", "inline")
def test_an_error_names_the_table_and_the_row(route):
    table = pa.table({"key": ["a"] * 50, "n": ["1"] * 40 + ["x"] + ["1"] * 9})
    with pytest.raises(InputError, match=r"^the Table: row 41"):
        fastwc.count(table, field="key", sum="n", **route)


@pytest.mark.filterwarnings("ignore::fastwc.FastwcWarning")
def test_a_table_without_rows_has_no_tokens():
    assert fastwc.count(TABLE.slice(0, 0)) == {}


def test_what_cannot_be_read_is_refused_in_one_line(tmp_path):
    with pytest.raises(fastwc.FastwcError, match=r"the DataFrame: .*\bbody\b"):
        fastwc.count(pd.DataFrame({"body": ["a"]}))
    with pytest.raises(UsageError, match="the LazyFrame: is not a pandas, Polars or Arrow table"):
        fastwc.count(pl.from_arrow(TABLE).lazy())
    with pytest.raises(UsageError, match="checkpoint= needs files"):
        fastwc.count(TABLE, checkpoint=tmp_path)


def test_columns_that_arrow_has_no_type_for_are_text():
    odd = pl.DataFrame([pl.Series("n", [2**100], pl.Int128), pl.Series("o", [1j], pl.Object)])
    assert list(fastwc.count(odd, field="n,o")) == [(str(2**100), "1j", 1)]
    assert fastwc.count(pd.DataFrame({"age": pd.cut([1, 2], [0, 5])}), field="age") == {"(0, 5]": 2}


def test_an_index_of_times_needs_no_name():
    frame = pd.DataFrame({"n": [1, 2]}, index=pd.to_datetime(["2026-01-01 01:00"] * 2))
    assert list(fastwc.count(frame, per="1d")) == [("2026-01-01T00:00:00+00:00", 2)]


def test_a_table_that_would_be_misread_is_refused():
    frame = pd.DataFrame({"text": ["text elm"]})
    for option in ("only", "stop_words", "vocabulary"):
        with pytest.raises(UsageError, match=f"{option} takes tokens, not a DataFrame"):
            fastwc.matrix(frame, **{option: frame})
    with pytest.raises(UsageError, match="the Dataset: has a transform"):
        fastwc.count(datasets.Dataset(TABLE).with_transform(dict))
    with pytest.raises(InputError, match="the DataFrame: 2 columns are called 'text'"):
        fastwc.count(pd.concat([frame, frame], axis=1))
    with pytest.raises(InputError, match=r"^the DataFrame: is a table with no columns$"):
        fastwc.count(pd.DataFrame())


def test_the_columns_of_a_table_plot_how_filled_they_are():
    from matplotlib.figure import Figure

    ax = fastwc.columns(TABLE, field="text,price").plot(Figure().subplots())
    assert [bar.get_width() for bar in ax.patches] == [12, 20]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["text · text", "price · number"]
