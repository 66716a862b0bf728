"""`Counts` as a mapping, and its ways out to other libraries."""

import copy
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

import duckdb
import oracle
import polars as pl
import pyarrow as pa
import pytest
import samples
from routes import ignoring_warnings

import fastwc

pytestmark = ignoring_warnings

TEXT = b"elm \xfe oak \xfd elm ash elm oak " + "café".encode() + b"\n" + b"q" * 20
PAIRS = [("elm", 3), ("oak", 2), *((t, 1) for t in ("ash", "café", "q" * 20, "\udcfd", "\udcfe"))]
SHOWN = ["elm", "oak", "ash", "café", "q" * 20, r"\xfd", r"\xfe"]
NUMBERS = [count for _, count in PAIRS]


@pytest.fixture(
    scope="module", params=["direct", "python", "pieces", "arrow", "parquet", "pickle", "sum"]
)
def counts(request, tmp_path_factory):
    """The same counts, from each place that they can come from."""
    path = tmp_path_factory.mktemp("counts") / "input.txt"
    path.write_bytes(TEXT)
    run = {"python": {"kernel": "python"}, "direct": {}}.get(request.param, {"reduces": 5})
    counts = fastwc.count(path, **run)
    if request.param in ("arrow", "parquet"):
        counts.save(saved := path.with_suffix(f".{request.param}"))
        return fastwc.load(saved)
    if request.param == "pickle":
        return pickle.loads(pickle.dumps(counts))
    return counts + fastwc.count([]) if request.param == "sum" else counts


def test_it_is_a_mapping_in_rank_order(counts):
    assert isinstance(counts, Mapping) and isinstance(counts, fastwc.Counts)
    assert list(counts.items()) == list(dict(counts).items()) == PAIRS
    assert list(counts) == list(counts.keys()) == [token for token, _ in PAIRS]
    assert list(counts.values()) == NUMBERS
    assert (len(counts), counts.total(), type(counts["elm"])) == (7, 10, int)
    assert ("elm", 3) in counts.items() and ("elm", 2) not in counts.items()


def test_an_absent_token_is_treated_as_counter_treats_it(counts):
    for absent in ("yew", "", "el", "elm\0", r"\xfe", "caf\udcc3\udca9", "\ud800", b"elm", 3, None):
        assert (counts[absent], counts.get(absent), counts.get(absent, 7)) == (0, None, 7)
        assert absent not in counts and (absent, 0) not in counts.items()
    assert ("elm" in counts, counts.get("elm", 7), len(counts)) == (True, 3, 7)


def test_it_is_read_only(counts):
    with pytest.raises(TypeError):
        counts["elm"] = 1
    with pytest.raises(TypeError):
        del counts["elm"]


def test_it_equals_any_mapping_with_the_same_counts(counts):
    assert (
        counts == dict(PAIRS) == counts == Counter(dict(PAIRS)) == counts == copy.deepcopy(counts)
    )
    for other in (dict(PAIRS[1:]), dict(PAIRS) | {"elm": 4}, dict(PAIRS) | {"yew": 1}, PAIRS):
        assert counts != other


def test_most_common_is_that_of_counter(counts):
    counter = counts.to_counter()
    assert type(counter) is Counter
    for n in (None, -1, 0, 1, 3, 7, 100):
        assert counts.most_common(n) == counter.most_common(n)
    assert type(counts.most_common(2)) is list


def test_top_is_a_ranking_of_plain_python(counts):
    top = counts.top(2)
    assert isinstance(top, fastwc.Ranking) and isinstance(top, Sequence)
    assert top == pickle.loads(pickle.dumps(top)) == PAIRS[:2]
    assert [(type(token), type(count)) for token, count in top] == [(str, int)] * 2


def test_stats(counts):
    assert counts.stats() == {"bytes": 54, "lines": 2, "tokens": 10, "distinct": 7, "hapaxes": 5}


def test_filter_keeps_the_totals_of_the_input(counts):
    kept = counts.filter(min_count=2)
    assert (kept.most_common(), kept["ash"], kept.total()) == (PAIRS[:2], 0, 5)
    assert kept.stats() == {name: counts.stats()[name] for name in ("bytes", "lines", "tokens")}
    assert "30.00%" in repr(kept.top(1))
    assert counts.filter(k=3).most_common() == PAIRS[:3]
    assert counts.filter(min_count=10**30) == counts.filter(k=0) == {}


def test_adding_sums_counts_and_totals(counts):
    total = sum([counts, counts, fastwc.count_texts(["yew ash"])])
    expected = counts.to_counter() + counts.to_counter() + Counter(["yew", "ash"])
    assert total.most_common() == oracle.ranked(expected)
    assert total.stats() == {"bytes": 116, "lines": 5, "tokens": 22, "distinct": 8, "hapaxes": 1}
    with pytest.raises(TypeError):
        counts + Counter()


def test_repr_is_a_table_of_the_first_rows(counts):
    heading, _, *rows = repr(counts).splitlines()
    assert heading == "Counts: 7 distinct tokens, of 10 in the input"
    assert [row.split()[1] for row in rows] == SHOWN


def test_to_arrow_has_valid_text_and_the_exact_bytes(counts):
    table = counts.to_arrow()
    table.validate(full=True)
    exact = [None] * 5 + [b"\xfd", b"\xfe"]
    assert table.to_pydict() == {"token": SHOWN, "count": NUMBERS, "token_bytes": exact}
    assert table.schema.field("count").type == pa.int64()


def test_to_pandas_has_the_bytes_only_where_they_are_needed(counts):
    frame = counts.to_pandas()
    assert (frame["token"].tolist(), frame["count"].tolist()) == (SHOWN, NUMBERS)
    assert frame["token_bytes"].dropna().tolist() == [b"\xfd", b"\xfe"]
    assert counts.filter(2).to_pandas().to_dict("list") == {"token": SHOWN[:2], "count": [3, 2]}


def test_arrow_readers_take_it_as_it_is(counts):
    expected = list(zip(SHOWN, NUMBERS, strict=True))
    assert pa.table(counts)["token"].to_pylist() == SHOWN
    assert pl.from_arrow(counts.to_arrow()).select("token", "count").rows() == expected
    assert duckdb.sql("SELECT token, count FROM counts").fetchall() == expected


def test_empty_counts_go_everywhere():
    empty = fastwc.count_texts([])
    assert not empty and (empty["elm"], empty.total(), empty.top()) == (0, 0, [])
    assert (empty.to_arrow().shape, empty.to_pandas().shape) == ((0, 3), (0, 2))
    assert pickle.loads(pickle.dumps(empty)) == empty + empty == {}
    assert repr(empty).startswith("Counts: 0 distinct")


def test_every_token_of_many_pieces_is_found():
    data = samples.zipf_text(Random(1), 5000)
    counts = fastwc.count_texts(data.decode(), reduces=7)
    assert [(token, counts[token]) for token in counts] == oracle.count(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 5}, r"pruned counts \(k=5\)"),
        ({"min_count": 2}, r"pruned counts \(min_count=2\)"),
        ({"lower": True, "tokens": "words"}, "rules differ in tokens=, lower="),
        ({"stop_words": ["oak"]}, "rules differ in stop_words"),
    ],
)
def test_counts_that_do_not_go_together_are_not_added(options, message):
    plain, other = fastwc.count_texts(["elm"]), fastwc.count_texts(["elm"], **options)
    for left, right in ((plain, other), (other, plain)):
        with pytest.raises(fastwc.FastwcError, match=message):
            left + right


def test_filtered_counts_are_pruned_counts():
    counts = fastwc.count_texts(["elm"])
    assert counts + counts.filter(min_count=1) == {"elm": 2}
    with pytest.raises(fastwc.FastwcError, match="pruned"):
        counts + counts.filter(min_count=2)


def test_a_rule_is_its_content_and_not_its_spelling(write):
    left = fastwc.count_texts(["a,elm"], field=2, delimiter=",", stop_words=write("oak\nash\n"))
    right = fastwc.count_texts(
        ["b,elm"], field="2-2", delimiter=",", stop_words={"ash", "oak"}, grep="b"
    )
    assert left + right == {"elm": 2}


def test_what_would_lose_the_counts_names_the_way_that_keeps_them():
    import pandas as pd

    counts = fastwc.count_texts(["elm oak elm"])
    with pytest.raises(fastwc.FastwcError, match=r"counts\.top"):
        counts[:5]
    for data in (counts, {"a": counts}):
        with pytest.raises(fastwc.FastwcError, match=r"counts\.to_pandas"):
            pd.DataFrame(data)
    assert pd.Series(counts).to_dict() == {"elm": 2, "oak": 1}


def test_k_may_be_given_by_position(write):
    assert fastwc.count(write("elm oak elm"), 1) == {"elm": 2}
    assert fastwc.count_texts(["elm oak elm"], 1) == {"elm": 2}
