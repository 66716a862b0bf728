"""Stop words and a minimum length, applied to saved counts."""

import pytest
from routes import both_paths, ignoring_warnings

import fastwc
from fastwc.errors import UsageError

TEXT = "The elm of the ÉLAN é an oak Oak the\n".encode() + b"x\n"
DROPS = {"stop_words": ["THE", "élan"], "min_length": 3}


@pytest.fixture
def saved(write, tmp_path):
    def saved(name="a.arrow", **options):
        fastwc.count(write(TEXT), **options).save(tmp_path / name)
        return tmp_path / name

    return saved


@both_paths
@pytest.mark.parametrize("name", ["a.arrow", "a.parquet"])
@pytest.mark.parametrize("repeated", [{}, {"lower": True}], ids=str)
def test_the_result_is_what_the_text_would_give(saved, write, kernel, name, repeated):
    counts = fastwc.count(saved(name, lower=True), kernel=kernel, **DROPS, **repeated)
    direct = fastwc.count(write(TEXT), lower=True, **DROPS)
    assert counts.most_common() == [("oak", 2), ("elm", 1)]
    assert counts.stats() == direct.stats()
    assert counts + direct == {"oak": 4, "elm": 2}


def test_beside_text_and_counts_that_have_dropped_some(saved, write):
    inputs = [saved(lower=True), saved("b.arrow", lower=True, stop_words=["the"]), write(TEXT)]
    assert fastwc.count(inputs, **DROPS) == {"oak": 6, "elm": 3}
    assert fastwc.top(inputs[1], 1, stop_words=["oak"]) == [("an", 1)]
    assert fastwc.count(inputs[0], sort="token", **DROPS) == [("elm", 1), ("oak", 2)]


@ignoring_warnings
def test_all_rows_may_go(saved):
    assert fastwc.count(saved(), min_length=99).stats()["tokens"] == 0


def test_pruned_counts_keep_their_total(saved):
    counts = fastwc.count(saved(lower=True, min_count=2), **DROPS)
    assert counts == {"oak": 2} and counts.stats()["tokens"] == 11


def test_both_sides_of_a_comparison(saved, write, run):
    ended = run("compare", saved(lower=True), write(b"An ELM"), "--min-length", 4)
    assert (ended.status, ended.out) == (0, b"") and "0 of 1 line" in ended.err
    ended = run("compare", saved(lower=True), write(b"An ELM"), "--stop-words", "english")
    assert ended.output().startswith(b"oak\t2\t0\t")


@pytest.mark.parametrize(
    ("made", "asked", "named"),
    [
        ({"ngram": 2}, {"stop_words": ["the"]}, "stop_words"),
        ({"ngram": 2}, {"min_length": 2}, "min_length"),
        ({"min_length": 3}, {"min_length": 2}, "min_length"),
        ({}, {"min_length": 2, "lower": True}, "lower"),
    ],
)
def test_what_no_filter_can_give_is_refused(saved, made, asked, named):
    with pytest.raises(UsageError, match=f"another token rule: {named}"):
        fastwc.count(saved(**made), **asked)
