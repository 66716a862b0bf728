"""A summary as a sequence, as a table, and in each format."""

import pickle
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from pyarrow import parquet
from routes import both_paths, ignoring_warnings

import fastwc

pytestmark = ignoring_warnings  # One value is not UTF-8.

RECORDS = (
    b'{"g": "=x", "t": "a\\tb\\\\\\r\\n", "n": 1200.5}\n'
    b'{"g": "", "t": "<i>$\xff$\\u001b", "n": -2}\n'
    b'{"t": "oak"}\n'
)
QUESTION = {"field": "t", "by": "g", "sum": "n", "distinct": "n", "strip_ansi": False}
ROWS = [
    ("", "<i>$\udcff$\x1b", 1, -2, 1),
    ("=x", "a\tb\\\r\n", 1, Decimal("1200.5"), 1),
    (None, "oak", 1, 0, 0),
]
VALID_ROWS = [("", "<i>$\\xff$\x1b", 1, -2, 1), *ROWS[1:]]
TEXTS = {
    "tsv": b"\t<i>$\xff$\x1b\t1\t-2\t1\n=x\ta\\tb\\\\\\r\\n\t1\t1200.5\t1\n\toak\t1\t0\t0\n",
    "csv": b'g,token,count,sum,distinct\n"",<i>$\\xff$\x1b,1,-2,1\n'
    b'\'=x,"a\tb\\\r\n",1,1200.5,1\n,oak,1,0,0\n',
    "jsonl": b'{"g": "", "token": "<i>$\\\\xff$\\u001b", "count": 1, "sum": -2, "distinct": 1}\n'
    b'{"g": "=x", "token": "a\\tb\\\\\\r\\n", "count": 1, "sum": 1200.5, "distinct": 1}\n'
    b'{"g": null, "token": "oak", "count": 1, "sum": 0, "distinct": 0}\n',
}


@pytest.fixture
def summary(write):
    return fastwc.count(write(RECORDS), **QUESTION)


def test_it_is_a_sequence_of_tuples(summary):
    assert summary.columns == ("g", "token", "count", "sum", "distinct")
    assert (len(summary), summary[-1], summary[::-2]) == (3, ROWS[2], ROWS[::-2])
    assert summary != ROWS[:2]
    with pytest.raises(IndexError):
        summary[3]


@pytest.mark.parametrize(
    "question", [QUESTION, {"field": ["t[:2]", "g"], "by_file": True, "sort": "token"}]
)
def test_it_pickles(write, question):
    summary = fastwc.count(write(RECORDS), **question)
    copy = pickle.loads(pickle.dumps(summary))
    assert (copy.columns, list(copy)) == (summary.columns, list(summary))


def test_a_released_pickle_opens():
    summary = pickle.loads((Path(__file__).parents[1] / "data/summary-1.pickle").read_bytes())
    assert (summary.columns, list(summary)) == (("g", "token", "count", "sum", "distinct"), ROWS)


def test_columns_have_different_names():
    summary = fastwc.count_texts(['{"count": 1, "a": 2}'], field="count,a", by="count")
    assert summary.columns == ("count__", "count_", "a", "count")


@both_paths
@pytest.mark.parametrize("format", TEXTS)
def test_text_formats(run, tmp_path, format, kernel):
    flags = [f"--{name}={value}" for name, value in QUESTION.items() if value] + ["--no-strip-ansi"]
    run("count", *flags, "--kernel", kernel, "-o", f"out.{format}", stdin=RECORDS)
    assert (tmp_path / f"out.{format}").read_bytes() == TEXTS[format]


def test_another_order_can_be_a_vocabulary(run):
    ended = run("count", "--sort", "token", "--format", "vocab", stdin="oak ash oak")
    assert ended.output() == b"ash 1\noak 2\n"


def test_arrow_and_parquet_are_plain_tables(summary, tmp_path):
    table = summary.to_arrow()
    table.validate(full=True)
    assert [tuple(row.values()) for row in table.to_pylist()] == VALID_ROWS
    assert duckdb.sql("SELECT * FROM summary").fetchall() == VALID_ROWS
    assert summary.to_pandas()["sum"].tolist() == [-2, Decimal("1200.5"), 0]
    summary.save(tmp_path / "a.parquet")
    summary.save(tmp_path / "a.arrow")
    assert parquet.read_table(tmp_path / "a.parquet") == table
    assert pa.ipc.open_file(tmp_path / "a.arrow").read_all() == table
    assert fastwc.count(tmp_path / "a.arrow", field="count") == {"1": 3}


def test_tables_show_text_as_text(summary):
    assert repr(summary).split("\n") == [
        "g        t              count   sum(n)  distinct(n)",
        r"(empty)  <i>$\xff$\x1b      1       -2            1",
        r"=x       a\tb\\r\n          1  1,200.5            1  " + "█" * 27,
        "∅        oak                1        0            0",
    ]
    page = summary._repr_html_()
    assert "&lt;i&gt;$" in page and "\x1b" not in page and ">null</i>" in page


def test_a_plot_has_room_for_negative_sums(summary):
    ax = summary.plot(Figure().subplots())
    assert [bar.get_width() for bar in ax.patches] == [-2, 1200.5, 0]
    assert ax.get_xlim()[0] < -2
    assert ax.get_yticklabels()[2].get_text() == "null · oak"


def test_an_empty_summary(run, tmp_path):
    empty = fastwc.count_texts([], by=1, sum=2)
    assert (list(empty), empty.to_arrow().shape) == ([], (0, 4))
    assert repr(empty) == "1  token  count  sum"
    assert run("top", "--by", 1, "--plot", "a.svg").output() == b""
    assert "no tokens" in (tmp_path / "a.svg").read_text()
