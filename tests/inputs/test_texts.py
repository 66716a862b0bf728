"""`count_texts`, on whatever a Python program may hold."""

import sqlite3
import tracemalloc
from collections import deque
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from routes import both_paths, on_routes

import fastwc

TEXTS = ["elm café", None, "", "oak\nelm"]
COLUMNS = {
    "list": lambda: TEXTS,
    "generator": lambda: (text for text in TEXTS),
    "deque": lambda: deque(TEXTS),
    "dict values": lambda: dict(enumerate(TEXTS)).values(),
    "bytes": lambda: [text and text.encode() for text in TEXTS],
    "NaN and NA": lambda: [*TEXTS, float("nan"), pd.NA, pd.NaT],
    "numpy object": lambda: np.array(TEXTS, object),
    "numpy str": lambda: np.array([text or "" for text in TEXTS]),
    "pandas default": lambda: pd.Series(TEXTS, index=[9, 3, 5, 1]),
    "pandas object": lambda: pd.Series(TEXTS, dtype=object),
    "pandas python": lambda: pd.Series(TEXTS, dtype="string[python]"),
    "pandas pyarrow": lambda: pd.Series(["no", *TEXTS], dtype="string[pyarrow]")[1:],
    "pandas ArrowDtype": lambda: pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "pandas category": lambda: pd.Series(["no", *TEXTS], dtype="category")[1:],
    "pandas index": lambda: pd.Index(TEXTS),
    "pandas array": lambda: pd.array(TEXTS),
    "polars": lambda: pl.Series(["no", *TEXTS])[1:],
    "polars chunks": lambda: pl.concat([pl.Series(TEXTS[:2]), pl.Series(TEXTS[2:])], rechunk=False),
    "polars categorical": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "polars object": lambda: pl.Series(TEXTS, dtype=pl.Object),
    "arrow": lambda: pa.array(TEXTS),
    "arrow slice": lambda: pa.array([None, "no"] * 5 + TEXTS + ["no"])[10:-1],
    "arrow large": lambda: pa.array(TEXTS, pa.large_string()),
    "arrow view": lambda: pa.array(TEXTS, pa.string_view()),
    "arrow binary": lambda: pa.array(TEXTS, pa.binary()),
    "arrow dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "arrow chunks": lambda: pa.chunked_array([TEXTS[:1], [], TEXTS[1:]]),
}


@both_paths
@pytest.mark.parametrize("column", COLUMNS)
def test_every_kind_of_column_counts_alike(kernel, column):
    counts = fastwc.count_texts(COLUMNS[column](), tokens="lines", kernel=kernel)
    assert counts == {"elm café": 1, "elm": 1, "oak": 1}


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [None],
        pa.array([None]),
        pa.array([], pa.string()),
        pl.Series([None]),
        pd.Series([np.nan]),
    ],
    ids=type,
)
def test_a_column_without_text_gives_nothing(texts):
    assert fastwc.count_texts(texts) == {}


def test_one_string_is_one_text():
    assert fastwc.count_texts("elm oak elm") == {"elm": 2, "oak": 1}


def test_an_open_file_is_an_iterable_of_lines(write):
    with open(write("a b\nc d\n")) as file:
        assert fastwc.count_texts(file, ngram=2) == {"a b": 1, "c d": 1}


@pytest.mark.filterwarnings("error")
def test_any_str_can_be_counted():
    counts = fastwc.count_texts(["\udcff", "cut\ud83d", "\0a\0b\0c\0d\0"])
    assert set(counts) == {"\udcff", "cut\udced\udca0\udcbd", "\0a\0b\0c\0d\0"}


@on_routes()
def test_texts_are_read_once_and_in_the_callers_thread(route):
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.execute("VALUES " + ", ".join(["('elm oak elm')"] * 20))
        assert fastwc.count_texts((text for (text,) in cursor), **route) == {"elm": 40, "oak": 20}


def test_texts_that_outgrow_the_caller_lose_nothing(told):
    counts = fastwc.count_texts(("elm oak " * 100 for _ in range(50_000)), k=1)
    assert (counts, counts.stats()["lines"]) == ({"elm": 5_000_000}, 50_000)
    assert "map:" in told()


@pytest.mark.parametrize("options", [{}, {"doc_freq": True}], ids=str)
def test_large_texts_are_taken_a_few_at_a_time(options):
    texts = ("elm " * 250_000 for _ in range(64))
    tracemalloc.start()
    try:
        counts = fastwc.count_texts(texts, workers=1, chunk_size="1M", **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert counts == {"elm": 64 if options else 16_000_000}
    assert peak < 32_000_000


@on_routes("direct", "pool")
def test_an_error_of_the_iterable_reaches_the_caller(route):
    with pytest.raises(ZeroDivisionError):
        fastwc.count_texts((str(1 // n) for n in range(300, -1, -1)), **route)


@pytest.mark.parametrize(
    "texts",
    [
        *(None, 3, {"elm": 1}, ["elm", 3], [["elm"]], np.array([["elm"]])),
        *(pd.Series([1]), pl.Series([1]), pa.array([1])),
        *(kind({"text": ["elm"]}) for kind in (pd.DataFrame, pl.DataFrame, pa.table)),
    ],
    ids=type,
)
def test_what_is_not_one_column_of_text_is_refused(texts):
    with pytest.raises(ValueError, match="texts must be"):
        fastwc.count_texts(texts)


def test_options_that_need_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match="encoding applies to files"):
        fastwc.count_texts(["elm"], encoding="cp1252")
    with pytest.raises(ValueError, match="checkpoint= needs files"):
        fastwc.count_texts(["elm"], checkpoint=tmp_path / "kept")
