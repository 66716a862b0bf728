"""`phrases` against SciPy's G-test."""

import json
import pickle
from collections import Counter
from itertools import pairwise
from random import Random

import oracle
import pyarrow.parquet
import pytest
import samples
from routes import both_paths, ignoring_warnings, on_routes
from scipy.stats import chi2_contingency

import fastwc
from fastwc.counting.measures import phrases
from fastwc.errors import InputError, MergeError, UsageError

pytestmark = ignoring_warnings

TEXT = samples.zipf_text(Random(1), 600, distinct=30) + b"red oak\n" * 9 + b"\xff \1\n" * 6


def expected(data, min_count=5, **options):
    lines = (oracle.line_tokens(line, **options) for line in oracle.text_lines(data))
    pairs = Counter(pair for tokens in lines for pair in pairwise(tokens) if None not in pair)
    rows, total = [], pairs.total()
    for (x, y), n in pairs.items():
        first = sum(count for pair, count in pairs.items() if pair[0] == x)
        second = sum(count for pair, count in pairs.items() if pair[1] == y)
        if n >= min_count and n * total > first * second:
            table = [[n, first - n], [second - n, total - first - second + n]]
            g2 = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
            rows.append((f"{x} {y}", n, g2))
    rows.sort(key=lambda row: (-round(row[2], 9), oracle.to_bytes(row[0])))
    return [(token, n, pytest.approx(g2, rel=1e-9, abs=1e-11)) for token, n, g2 in rows]


@both_paths
@on_routes("direct", "inline-reducers", "pool")
def test_on_every_route(write, kernel, route):
    found = fastwc.phrases(write(TEXT), kernel=kernel, **route)
    assert found.columns == ("token", "count", "g2")
    assert list(found) == expected(TEXT)[:20] and found[0][:2] == ("red oak", 9)


def test_the_kernels_agree_to_the_bit(write):
    native, plain = (fastwc.phrases(write(TEXT), None, 1, kernel=k) for k in ("auto", "python"))
    assert native == plain and list(native) == expected(TEXT, 1)


@pytest.mark.parametrize("k", [0, 1, 2, 30, None])
def test_in_many_rounds(write, monkeypatch, k):
    data = TEXT + b"rare pair\n" * 3
    whole = fastwc.phrases(write(data), None, 1)
    monkeypatch.setattr(phrases, "_STEP", 16)
    assert fastwc.phrases(write(data), k, 1, memory=1) == whole[:k]


def test_a_rare_pair_can_pass_the_bar_of_the_common(write, monkeypatch):
    monkeypatch.setattr(phrases, "_STEP", 8)
    data = b"".join(b"%c %c\n" % (x, y) * 9 for x in b"abc" for y in b"abc") + b"red oak\n" * 5
    assert list(fastwc.phrases(write(data), 1)) == expected(data)[:1]


@both_paths
@pytest.mark.parametrize("chunk_size", [None, 7])
@pytest.mark.parametrize(
    "options",
    [
        {"pattern": "[^,]+"},
        {"fold": True},
        {"replace": [(",", " ")]},
        {"tokens": "words", "stop_words": ["c"]},
    ],
    ids=str,
)
def test_tokens_with_spaces_and_tokens_that_are_dropped(write, kernel, chunk_size, options):
    data = "a b,c\na,b c\nx,y\nwon´t go x y,z\n".encode() * 2
    found = fastwc.phrases(write(data), None, 1, kernel=kernel, chunk_size=chunk_size, **options)
    assert list(found) == expected(data, 1, **options)


@both_paths
@pytest.mark.parametrize("data", [b"", b"elm", b"elm oak", b"elm elm elm"])
def test_nothing_is_above_chance_in_a_table_of_one_cell(write, kernel, data):
    assert fastwc.phrases(write(data), min_count=1, kernel=kernel) == []


def test_it_says_why_it_found_nothing(write):
    with pytest.warns(fastwc.FastwcWarning, match="0 of 2 distinct pairs passed min_count=5"):
        assert fastwc.phrases(write("red oak\nold elm")) == []


def test_it_reads_only_the_files_that_are_picked(write, tmp_path):
    write(TEXT, "a.txt")
    write(TEXT, "b.log")
    assert list(fastwc.phrases(tmp_path, None, include="*.txt")) == expected(TEXT)


def test_saved_pairs_alone_and_beside_text(write, tmp_path, run):
    saved = tmp_path / "pairs.arrow"
    reading = {"lower": True, "encoding": "utf-8"}  # The text has a stray byte.
    fastwc.count(write(TEXT.upper()), ngram=2, **reading).save(saved)
    assert list(fastwc.phrases(saved, None)) == expected(TEXT)
    assert list(fastwc.phrases([saved, write(TEXT)], None, **reading)) == expected(TEXT * 2)
    assert "would be lost" in run("phrases", saved, "-o", saved).failure(2)


@both_paths
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, UsageError, "saved with"),
        ({"ngram": (1, 2)}, UsageError, "saved with"),
        ({"ngram": 2, "doc_freq": True}, UsageError, "no doc_freq"),
        ({"ngram": 2, "k": 1}, MergeError, "pruned"),
        ({"ngram": 2, "pattern": "[^,]+"}, InputError, "first token of 'a b c'"),
    ],
)
def test_saved_counts_that_have_no_table(tmp_path, kernel, options, error, message):
    fastwc.count_texts(["a b,c"], **options).save(tmp_path / "a.arrow")
    with pytest.raises(error, match=message):
        fastwc.phrases(tmp_path / "a.arrow", kernel=kernel)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ngram", 3),
        ("ngram", "1-2"),
        ("field", 1),
        ("tokens", "lines"),
        ("by", 1),
        ("only", []),
        ("doc_freq", True),
    ],
)
def test_options_that_give_no_table_of_pairs_are_refused_by_name(write, name, value):
    with pytest.raises(UsageError, match=f"^{name}=.* every pair"):
        fastwc.phrases(write(TEXT), **{name: value})


@both_paths
def test_pairs_follow_the_transform_and_may_cross_lines(write, kernel):
    wrapped, joined = write("Red\noaks grow\n\n" * 5), b"red oak gro\n" * 5
    options = {"ngram_within": "paragraph", "transform": lambda token: token.lower()[:3]}
    assert list(fastwc.phrases(wrapped, kernel=kernel, **options)) == expected(joined)
    with pytest.raises(InputError, match="line end"):
        fastwc.phrases(wrapped, kernel=kernel, transform=lambda token: f"{token}\n")


def test_it_pickles_saves_and_shows(write, tmp_path, run):
    found = fastwc.phrases(path := write(TEXT), 1)
    [(token, count, g2)] = found
    record = {"token": token, "count": count, "g2": g2}
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.to_pandas().to_dict("records") == [record]
    found.save(tmp_path / "a.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist() == [record]
    found.save(tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text()) == record
    assert run("phrases", path, "-k", 1).out == f"red oak\t9\t{g2}\n".encode()
    assert f"{g2:.1f}" in repr(found) and f"{g2:.1f}" in found._repr_html_()
    assert found.plot().patches[0].get_width() == g2
