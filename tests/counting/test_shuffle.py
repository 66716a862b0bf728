"""Runs, spills and reducers, with vocabularies that are large or whose hashes collide."""

import re
from collections import Counter
from random import Random

import oracle
import pytest
import samples
from routes import ignoring_warnings, on_routes

import fastwc
from fastwc.counting import merging, plan

LEAST_MEMORY = "146MB"  # for the caller and one worker


def number_in(log, pattern):
    return int(re.search(pattern, log)[1])


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A file of about 5 MB with 300,000 distinct tokens, its lines, and its counter."""
    lines = [f"Item{n} item{n * 7 % 100_000} {'of' * (n % 12)}" for n in range(200_000)]
    path = tmp_path_factory.mktemp("large") / "large.txt"
    path.write_text("\n".join(lines))
    return path, lines, Counter(" ".join(lines).split())


@pytest.fixture(scope="module")
def ranked(large):
    return oracle.ranked(large[2])


@pytest.mark.parametrize("run", [{}, {"workers": 1}], ids=["inline", "pool"])
def test_spilled_counts_are_exact_and_ranked(large, ranked, told, tmp_path, run):
    counts = fastwc.count(large[0], memory=LEAST_MEMORY, temp_dir=tmp_path, **run)
    assert number_in(told(), r"spills: (\d+)") > 1
    assert counts.most_common() == ranked
    assert list(tmp_path.iterdir()) == []


def test_ample_memory_needs_no_spill(large, ranked, told):
    counts = fastwc.count(large[0], memory="2GB", workers=2, min_count=2)
    assert "spills" not in told()
    assert counts.most_common() == [pair for pair in ranked if pair[1] > 1]
    assert counts.stats()["tokens"] == large[2].total()


@pytest.mark.parametrize("k", [10, 5000])
def test_a_top_k_is_taken_after_the_merge(large, ranked, told, k):
    assert fastwc.top(large[0], k, memory=LEAST_MEMORY, min_length=1, reduces=3) == ranked[:k]
    assert "spills" in told()


def test_refined_spans_meet_across_spills_and_partitions(large, told):
    path, lines, _ = large
    counts = fastwc.count(path, lower=True, memory=LEAST_MEMORY)
    assert counts.to_counter() == Counter(" ".join(lines).lower().split())
    assert re.search("(?s)spills.*refine:", told())


def test_ngrams_survive_spills(large, told):
    path, lines, _ = large
    counts = fastwc.count(path, ngram=3, lower=True, memory=LEAST_MEMORY)
    assert counts.to_counter() == Counter(line.lower() for line in lines if line[-1] != " ")
    assert "spills" in told()


def test_small_tables_that_outgrow_the_caller_go_to_reducers(large, told):
    path, _, counter = large
    counts = fastwc.count(path, chunk_size="500K", memory="2GB")
    assert "gather:" in told()
    assert counts.to_counter() == counter


def test_large_saved_counts_are_added_by_reducers(large, told, write, tmp_path):
    path, _, counter = large
    fastwc.count(path).save(saved := tmp_path / "large.arrow")
    counts = fastwc.count([saved, write("of elm"), saved], memory=LEAST_MEMORY)
    assert "add:" in told()
    assert counts.to_counter() == counter + counter + Counter(["of", "elm"])


def test_more_runs_than_a_reducer_opens_at_once(count_small, write, told):
    data = samples.zipf_text(Random(1), 4000)
    counts = count_small(write(data), chunk_size=50, reduces=1)
    assert number_in(told(), r"map: (\d+) tasks") > 2 * merging._FAN_IN
    assert counts.most_common() == oracle.count(data)


def test_more_reducers_than_tokens(count_small, write):
    assert count_small(write("elm oak elm"), reduces=100).most_common() == [("elm", 2), ("oak", 1)]


@ignoring_warnings
@on_routes()
@pytest.mark.parametrize("options", [{}, {"lower": True}], ids=str)
def test_colliding_hashes_stay_exact(count_small, write, monkeypatch, route, options):
    seeds = []
    monkeypatch.setattr(plan, "new_seed", lambda: seeds.append(1) or samples.COLLIDING_SEED)
    random = Random(2)
    data = b" ".join(random.choices([*samples.colliding(30), b"elm", b"Elm", b"oak"], k=150))
    assert count_small(write(data), **options, **route).most_common() == oracle.count(
        data, **options
    )
    assert seeds


def test_too_little_memory_is_said_and_the_count_goes_on(write):
    with pytest.warns(fastwc.FastwcWarning, match=r"--memory is less than .* using \d+ MB"):
        assert fastwc.count(write("elm elm"), memory="1MB") == {"elm": 2}


def test_the_python_kernel_says_that_it_cannot_spill(write):
    with pytest.warns(fastwc.FastwcWarning, match="--memory does not apply"):
        assert fastwc.count(write("elm elm"), memory="1GB", kernel="python") == {"elm": 2}


@pytest.mark.parametrize("k", [None, 10, 5000])
def test_the_caller_ranks_a_large_table_in_threads(large, ranked, told, k):
    options = {"workers": 2, "min_length": 1}
    found = fastwc.top(large[0], k, **options) if k else fastwc.count(large[0], **options)
    assert "reduce:" not in told()
    assert (found if k else found.most_common()) == ranked[:k]
