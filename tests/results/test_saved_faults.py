"""Saved counts that change while they are in use, contradict themselves, or outgrow the memory."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
import saved_format

import fastwc
from fastwc.errors import InputError
from fastwc.results.saved import files as saved
from fastwc.results.saved import validation
from fastwc.runtime import budget

USES = [
    lambda counts: counts["elm"],
    lambda counts: counts.top(1),
    lambda counts: counts.stats(),
    lambda counts: counts.to_arrow(),
    lambda counts: counts + counts,
    lambda counts: counts.compare(counts),
    list,
    pickle.dumps,
]


@pytest.fixture(params=["arrow", "parquet"])
def path(request, tmp_path):
    fastwc.count_texts(["elm oak elm"]).save(path := tmp_path / f"saved.{request.param}")
    return path


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A file that is mapped, as large ones are."""
    monkeypatch.setattr(saved, "_MOST_UNMAPPED", 0)
    fastwc.count_texts(["elm oak elm"]).save(path := tmp_path / "large.arrow")
    os.utime(path, (0, 0))  # Reading a file that is really large outlasts a tick of the clock.
    return path


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(budget, "_LEAST_SHARE", 1 << 16)
    monkeypatch.setattr(budget, "ARROW_BYTES", 1 << 60)


def rewritten(path, pairs, **changes):
    header, _ = saved_format.read(path)
    for name, members in changes.items():
        header[name] |= members
    return saved_format.write(path, header, pairs, batch_rows=1000)


def test_small_counts_stay_as_loaded(path, tmp_path):
    counts = fastwc.load(path)
    fastwc.count_texts(["ash yew ash"]).save(other := tmp_path / f"other{path.suffix}")
    shutil.copyfile(other, path)
    assert counts == {"elm": 2, "oak": 1}


@pytest.mark.parametrize("is_emptied", [False, True])
def test_mapped_counts_refuse_a_file_that_was_written_over(large, is_emptied):
    counts = fastwc.load(large)
    table, pruned, items = counts.to_arrow(), counts.filter(k=1), iter(counts.items())
    assert (counts["elm"], next(items)) == (2, ("elm", 2))
    large.write_bytes(b"" if is_emptied else large.read_bytes().replace(b"oak", b"yew"))
    for use in USES:
        with pytest.raises(InputError, match=r"large.arrow: changed since it was loaded"):
            use(counts)
    with pytest.raises(InputError):
        pruned.top()
    assert (table["token"].to_pylist(), list(items)) == (["elm", "oak"], [("oak", 1)])


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs /proc")
def test_a_mapped_file_may_be_saved_over(large):
    counts = fastwc.load(large)
    assert bytes(large) in Path("/proc/self/maps").read_bytes()
    (counts + counts).save(large)
    assert (counts["elm"], fastwc.load(large)["elm"]) == (2, 4)


def test_a_file_that_is_cut_short_during_a_merge_is_named(path, monkeypatch):
    rewritten(path, [(b"%06d" % n, 1) for n in range(5000)], input={"tokens": 5000})
    add = validation.RowChecks.add
    monkeypatch.setattr(validation.RowChecks, "add", lambda *a: (os.truncate(path, 0), add(*a)))
    with pytest.raises(InputError, match=f"{path.name}: truncated during the job"):
        fastwc.count([path, shutil.copy(path, f"{path}.copy")])


@pytest.mark.parametrize(
    ("pairs", "changes", "cause"),
    [
        ([(b"elm", 2)], {}, "add up to 2, and not to 3"),
        ([(b"elm", 6)], {"pruning": {"k": 1}}, "add up to more"),
        ([(b"a", 2**62), (b"b", 2**62)], {"input": {"tokens": 2**63}}, "total is above"),
        ([(b"elm", 2), (b"elm", 1)], {}, "two rows for 'elm'"),
        ([(b"elm", 2), (b"oak", 1)], {"pruning": {"k": 1}}, "pruning would have left out"),
        ([(b"elm", 2), (b"oak", 1)], {"pruning": {"min_count": 2}}, "pruning would have left"),
        ([(b"elm", 3)], {"rule": {"ngram": 0}}, "ngram of 0"),
        ([(b"elm", 3)], {"rule": {"doc_freq": True}, "input": {"documents": 2}}, "more documents"),
    ],
)
def test_right_checksums_do_not_excuse_wrong_content(path, pairs, changes, cause):
    with pytest.raises(InputError, match=f"damaged or edited.*{cause}"):
        fastwc.load(rewritten(path, pairs, **changes))


def test_a_repeat_is_found_among_more_rows_than_fit_in_memory(path, little_memory):
    once = [(b"%06d" % n, 1) for n in range(20_000)]
    assert (
        len(fastwc.load(rewritten(path, [(b"elm", 2), *once], input={"tokens": 20_002}))) == 20_001
    )
    rewritten(path, [(b"019999", 2), *once])
    for inputs in (path, [path, shutil.copy(path, f"{path}.copy")]):
        with pytest.raises(InputError, match="two rows for '019999'"):
            fastwc.top(inputs, 1)


def test_equal_hashes_alone_are_no_repeat(path, monkeypatch):
    monkeypatch.setattr(validation, "hash_rows", lambda rows, _: bytes(8 * len(rows)))
    assert fastwc.load(path) == {"elm": 2, "oak": 1}


def test_counts_that_outgrow_the_memory_are_pruned_and_compared_alike(path, request):
    a = fastwc.count_texts(f"{n * n % 20_011}\udcff" for n in range(30_000))
    b = fastwc.count_texts(f"{n * n % 15_013}\udcff" for n in range(40_000))
    expected = a.compare(b, k=len(a))
    request.getfixturevalue("little_memory")
    a.save(path)
    assert fastwc.count(path, k=7000, min_count=3).most_common() == a.filter(3, 7000).most_common()
    assert fastwc.load(path).compare(b, k=len(a)) == expected
    assert len(expected) > 5000
