"""Saved counts as input, alone or with others and with text."""

import shutil
from random import Random

import oracle
import pytest
import samples
import saved_format
from routes import both_paths, on_routes

import fastwc


@pytest.fixture
def save(tmp_path):
    def save(text, name, **options):
        fastwc.count_texts([text], **options).save(tmp_path / name)
        return tmp_path / name

    return save


def with_count(path, count, **changes):
    """Rewrite saved counts as if `elm` had been seen that often."""
    header = saved_format.read(path)[0] | {"input": {"bytes": 0, "lines": 0, "tokens": count}}
    return saved_format.write(path, header | changes, [(b"elm", count)])


@both_paths
@on_routes("direct", "inline", "inline-reducers", "pool")
def test_saved_counts_and_text_add_up_to_one_count_of_it_all(save, write, kernel, route):
    texts = [samples.zipf_text(Random(seed), 50).upper() for seed in range(3)]
    rule = {"tokens": "words", "lower": True}
    saved = [
        save(text[:-1], name, **rule)
        for text, name in zip(texts, ["a.arrow", "b.parquet"], strict=False)
    ]
    counts = fastwc.count([saved[0], write(texts[2]), saved[1]], kernel=kernel, **route)
    assert counts.most_common() == oracle.count(*texts, **rule)
    assert counts.stats() == oracle.stats(*texts, **rule)


@on_routes("direct", "inline-reducers")
def test_saved_tokens_are_not_rewritten_a_second_time(save, write, route):
    saved = save("a", "a.arrow", replace=("a", "aa"))
    assert fastwc.count([saved, write("a")], **route) == {"aa": 2}


@on_routes("direct", "inline", "inline-reducers")
def test_pruning_comes_after_adding(save, write, route):
    inputs = [save("oak oak elm", "a.arrow"), save("ash ash elm", "b.arrow"), write("elm yew yew")]
    assert fastwc.top(inputs, 1, **route) == [("elm", 3)]
    assert fastwc.count(inputs, min_count=3, **route) == {"elm": 3}


@pytest.mark.parametrize("flags", [[], ["--reduces=2"], ["--kernel=python"]])
def test_counts_add_up_past_32_bits(run, save, flags):
    paths = [with_count(save("elm", name), 3 * 10**9) for name in ("a.arrow", "b.parquet")]
    assert run("merge", *paths, *flags).output() == b"6000000000\telm\n"


def test_a_sum_past_64_bits_is_refused(save):
    path = with_count(save("elm", "a.arrow"), 2**62)
    with pytest.raises(fastwc.FastwcError, match="limit"):
        fastwc.count([path, shutil.copy(path, f"{path}.copy")])


def test_merge_may_write_over_one_of_its_inputs(run, save):
    total, _ = save("elm oak", "total.arrow"), save("elm", "today.parquet")
    assert run("merge", "total.arrow", "today.parquet", "-o", "./total.arrow").output() == b""
    assert fastwc.load(total) == {"elm": 2, "oak": 1}


def test_a_failed_merge_leaves_its_output_as_it_was(run, save, write):
    total, today = save("elm oak", "total.arrow"), save("elm yew", "today.arrow")
    before = total.read_bytes()
    today.write_bytes(today.read_bytes().replace(b"elmyew", b"elmzew"))
    assert "today.arrow: damaged" in run("merge", total, today, "-o", total).failure()
    assert total.read_bytes() == before


def test_merge_refuses_pruned_counts(run, write):
    for name in ("a.arrow", "b.arrow"):
        run("count", "--min-count", 5, "-o", name, stdin="elm " * 5 + "oak " * 4).output()
    message = run("merge", "a.arrow", "b.arrow", "-o", "sum.arrow").failure()
    assert message.startswith("a.arrow: pruned counts (--min-count 5) cannot be added")


def test_merge_refuses_text(run, save, write):
    message = run("merge", save("elm", "a.arrow"), write("elm", "b.txt").name).failure()
    assert message.startswith("b.txt: not saved counts")


def test_other_rules_and_pruned_counts_are_refused_by_name(save, write):
    plain, lower = save("elm", "plain.arrow"), save("elm", "lower.arrow", lower=True)
    with pytest.raises(
        fastwc.FastwcError, match=r"plain.arrow and .*lower.arrow .*differ in lower="
    ):
        fastwc.count([plain, lower])
    with pytest.raises(fastwc.FastwcError, match=r"top.arrow: pruned counts \(k=1\)"):
        fastwc.count([write("elm"), save("elm", "top.arrow", k=1)])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"lower": True}, "another token rule: lower="), ({"grep": "elm"}, "no column or lines")],
)
def test_options_that_cannot_apply_to_saved_counts_are_refused(save, options, message):
    with pytest.raises(ValueError, match=message):
        fastwc.count(save("Elm", "a.arrow"), **options)


def test_pruned_counts_may_be_read_alone_and_stay_pruned(save, tmp_path):
    path = save("elm elm elm oak oak ash", "a.arrow", k=2)
    assert "50.00%" in repr(fastwc.top(path, 1))
    with pytest.warns(fastwc.FastwcWarning, match="holds only the top 2"):
        fastwc.count(path, k=3, min_count=2).save(again := tmp_path / "again.arrow")
    assert saved_format.read(again)[0]["pruning"] == {"k": 2, "min_count": 2}


def test_the_stats_of_pruned_counts_have_only_what_is_known(run, save):
    ending = run("stats", save("elm elm oak", "a.arrow", min_count=2))
    assert ending.output().endswith(b"lines\t1\ntokens\t3\n")


def test_another_version_of_unicode_gets_a_warning_where_it_matters(save, recwarn):
    plain = with_count(save("elm", "old.arrow"), 1, unicode="9.0.0")
    assert fastwc.count([plain, save("elm", "new.arrow")]) == {"elm": 2}
    assert not recwarn
    lower = with_count(save("elm", "old.arrow", lower=True), 1, unicode="9.0.0")
    with pytest.warns(fastwc.FastwcWarning, match=r"Unicode .*9\.0\.0"):
        assert fastwc.count([lower, save("elm", "new.arrow", lower=True)]) == {"elm": 2}


def test_text_that_meets_another_version_of_unicode_gets_the_warning_too(save, write):
    old = with_count(save("elm", "old.arrow", lower=True), 1, unicode="9.0.0")
    with pytest.warns(fastwc.FastwcWarning, match=r"Unicode .*9\.0\.0"):
        assert fastwc.count([old, write("ELM")]) == {"elm": 2}
