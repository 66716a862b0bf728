"""The partition engine, with vocabularies that are large, skewed, or whose hashes collide."""

import logging
import lzma
import os
import re
import resource
import sys
import threading
from collections import Counter
from random import Random
from unittest import mock

import oracle
import pytest
import samples
from routes import ignoring_warnings, on_routes, sweep

import fastwc
from fastwc.counting import pipeline, plan
from fastwc.counting.native import partitions, ranges

LEAST_MEMORY = "75.5MB"  # half a megabyte for one task, beside the processes


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    """Let a task have so little memory that a few megabytes of text outgrow it."""
    monkeypatch.setattr(plan, "_LEAST_TASK_BYTES", 100_000)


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
    assert "spills: " in told()
    assert counts.most_common() == ranked
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("options", [{}, {"doc_freq": True, "document": "file"}, {"by_file": True}])
def test_the_disk_follows_the_vocabulary_and_not_the_text(write, run, options):
    """No file may pass 5 MB, though each of 30 repeats spills more than 300 KB."""
    path = write("".join(f"item{n:06}\n" for n in range(40_000)) * 30, "a")
    program = (
        "import fastwc, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20)); "
        "from fastwc.counting import plan; plan._LEAST_TASK_BYTES = 100_000; "
        f"options = dict({options}, memory={LEAST_MEMORY!r}, workers=1); "
        f"rows = fastwc.top({path.name!r}, 10_000, **options); "
        "print(len(rows), {row[-1] for row in rows})"
    )
    expected = b"10000 {1}\n" if "doc_freq" in options else b"10000 {30}\n"
    assert run("-c", program, command=[sys.executable]).output() == expected


@pytest.mark.parametrize("kind", ["paragraph", "line"])
def test_the_disk_does_not_keep_each_document_that_outgrew_the_memory(write, told, kind):
    document = " ".join(f"item{n:06}" for n in range(90_000))
    path = write(f"{document} {document}\n\nelm\n\n" * 4 + "elm elm")
    options = {"doc_freq": True, "document": kind, "memory": LEAST_MEMORY, "workers": 1}
    counts = fastwc.count(path, reduces=1, **options)
    assert counts == dict.fromkeys(document.split(), 4) | {"elm": 5}
    assert re.search("map-documents: [12] task", told())


def test_a_large_document_among_texts_needs_no_disk(told):
    document = " ".join(f"{n:0200}" for n in range(90_000))
    counts = fastwc.count_texts(["elm", document, "elm"], doc_freq=True)
    assert (len(counts), counts.most_common(2)) == (90_001, [("elm", 2), ("0" * 200, 1)])
    assert "memory engine" in told()


def test_ample_memory_needs_no_spill(large, ranked, told):
    counts = fastwc.count(large[0], memory="2GB", workers=2, min_count=2)
    assert "spills" not in told()
    assert counts.most_common() == [pair for pair in ranked if pair[1] > 1]
    assert counts.stats()["tokens"] == large[2].total()


@pytest.mark.parametrize("k", [10, 5000])
def test_a_top_k_is_taken_after_the_merge(large, ranked, told, write, k):
    packed = write(lzma.compress(large[0].read_bytes(), preset=0))  # too slow for the sieve
    assert fastwc.top(packed, k, pattern=r"\S+", memory=LEAST_MEMORY, reduces=3) == ranked[:k]
    assert "spills" in told()


def test_refined_spans_meet_across_spills_and_partitions(large, told):
    path, lines, _ = large
    counts = fastwc.count(path, replace=("I", "i"), memory=LEAST_MEMORY)
    assert counts.to_counter() == Counter(" ".join(lines).lower().split())
    assert re.search("(?s)refine:.*spills", told())


def test_ngrams_survive_spills(large, told):
    path, lines, _ = large
    counts = fastwc.count(path, ngram=3, lower=True, memory=LEAST_MEMORY)
    assert counts.to_counter() == Counter(line.lower() for line in lines if line[-1] != " ")
    assert "spills" in told()


def test_large_saved_counts_are_added_by_reducers(large, told, write, tmp_path):
    path, _, counter = large
    fastwc.count(path).save(saved := tmp_path / "large.arrow")
    copy = write(saved.read_bytes(), "copy.arrow")
    counts = fastwc.count([saved, write("of elm"), copy], memory="146.5MB")  # with pyarrow
    assert "add:" in told()
    assert counts.to_counter() == counter + counter + Counter(["of", "elm"])


def test_a_reducer_reads_more_files_than_it_may_open_at_once(run, write):
    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    data = samples.zipf_text(Random(1), 4000)
    options = ["--chunk-size", 50, "--reduces", 1, "--temp-dir", ".", "-v"]
    ending = run("count", write(data), *options, preexec_fn=limit_open_files)
    assert number_in(ending.err, r"map: (\d+) tasks") > 256
    assert ending.out.decode() == "".join(f"{n}\t{token}\n" for token, n in oracle.count(data))


def test_more_reducers_than_tokens(count_small, write):
    assert count_small(write("elm oak elm"), reduces=100).most_common() == [("elm", 2), ("oak", 1)]


@ignoring_warnings
@on_routes()
@pytest.mark.parametrize("options", [{}, {"lower": True}], ids=str)
def test_colliding_hashes_stay_exact(count_small, write, monkeypatch, route, options):
    seeds = []
    monkeypatch.setattr(pipeline, "new_seed", lambda: seeds.append(1) or samples.COLLIDING_SEED)
    random = Random(2)
    data = b" ".join(random.choices([*samples.colliding(30), b"elm", b"Elm", b"oak"], k=150))
    assert count_small(write(data), **options, **route).most_common() == oracle.count(
        data, **options
    )
    assert seeds


def test_too_little_memory_is_said_and_the_count_goes_on(write):
    with pytest.warns(fastwc.FastwcWarning, match=r"memory= is less than .* using \d+ MB"):
        assert fastwc.count(write("elm elm"), memory="1MB") == {"elm": 2}


def test_the_python_kernel_says_that_it_cannot_spill(write):
    with pytest.warns(fastwc.FastwcWarning, match="memory= does not apply"):
        assert fastwc.count(write("elm elm"), memory="1GB", kernel="python") == {"elm": 2}


def test_a_partition_and_a_range_that_outgrow_the_memory_are_split(large, ranked):
    """At this size a split shows in nothing that a user sees, so the test watches the functions."""
    with (
        mock.patch.object(partitions, "_next_seed", wraps=partitions._next_seed) as hashed_again,
        mock.patch.object(ranges, "_scatter_again", wraps=ranges._scatter_again) as sorted_again,
    ):
        assert fastwc.count(large[0], memory=LEAST_MEMORY).most_common() == ranked
    assert hashed_again.called and sorted_again.called


def test_tokens_that_each_outgrow_the_memory_are_counted(write):
    tokens = [b"q" * 300_000 + b"%d" % (n % 7) for n in range(20)] + [b"elm"] * 3
    data = b" ".join(tokens)
    assert fastwc.count(write(data), memory=LEAST_MEMORY).most_common() == oracle.count(data)


def test_urls_with_a_long_common_prefix_fill_every_range(write, told):
    random, prefix = Random(3), b"https://example.org/catalogue/section/item/"
    data = b"\n".join(prefix + b"%x" % random.getrandbits(40) for _ in range(100_000))
    assert fastwc.count(write(data), workers=2).most_common() == oracle.count(data)
    assert number_in(told(), r"sort: (\d+) task") > 4  # A range is never shared by two tasks.


@pytest.mark.parametrize("token", [b"the", b"q" * 30, b"q" * 100], ids=len)
def test_one_token_that_is_nearly_all_of_the_text_does_not_spill(write, told, token):
    data = b"".join((token + b" ") * 99 + b"%d\n" % n for n in range(1000))
    assert fastwc.count(write(data), memory=LEAST_MEMORY).most_common() == oracle.count(data)
    assert "spills" not in told()


class TestFilesThatGrowWithTheInput:
    """Long tokens fill the temporary files in few steps."""

    def tokens(self, count):
        return [f"{n:01000}" for n in range(count)]

    @pytest.mark.parametrize("run", [{"workers": 1}, {"workers": 2, "reduces": 3}], ids=str)
    def test_they_are_merged_while_the_vocabulary_stays(self, write, tmp_path, caplog, run):
        def measure(_record):
            files = (path for path in temp.rglob("*") if path.is_file())
            sizes.append(sum(path.stat().st_size for path in files))
            return True

        sizes, tokens = [], self.tokens(1000)
        path = write("\n".join([*tokens, ""]).encode() * 80)
        (temp := tmp_path / "temp").mkdir()
        caplog.set_level(logging.INFO, "fastwc")
        with pytest.MonkeyPatch.context() as patch:  # Each stage ends with a message.
            patch.setattr(caplog.handler, "filters", [measure])
            counts = fastwc.count(path, chunk_size="1MB", temp_dir=temp, **run)
        assert counts == dict.fromkeys(tokens, 80)
        assert 1e6 < max(sizes) < path.stat().st_size / 2
        path.unlink()

    def test_they_are_left_alone_if_every_token_is_new(self, write, told):
        tokens = self.tokens(30_000)
        counts = fastwc.count(write("\n".join(tokens)), chunk_size="1MB", workers=1)
        assert counts.to_counter() == Counter(tokens)
        assert "probe:" in (log := told()) and "compact:" not in log

    def test_a_stream_loses_no_excerpt_and_no_ngram_between_waves(self, tmp_path, told):
        data = " ".join(self.tokens(300) * 60).encode()
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
        counts = fastwc.count(pipe, ngram=2, workers=1, chunk_size=400_000, reduces=2)
        assert counts.most_common() == oracle.count(data, ngram=2)
        assert "compact:" in told()


@pytest.mark.parametrize("name", ["counts.tsv", "counts.vocab", "counts.csv", "counts.jsonl"])
@pytest.mark.parametrize("pruning", [["-k", 150_000], *sweep([], ["--min-count", 2])], ids=str)
def test_workers_write_the_bytes_that_the_caller_would(large, run, write, tmp_path, name, pruning):
    inputs = [
        large[0],
        write(b'=1 a,b "q" \\ \x01 ' * 2 + "é\udcff".encode(errors="surrogateescape")),
    ]
    options = [*inputs, *pruning, "--workers", 2, "--encoding", "utf-8"]
    ending = run("count", *options, "-o", name, "-v")
    assert "which the workers write" in ending.err and "sort: 1 task" not in ending.err
    piped = run("count", *options, "--format", name.partition(".")[2]).output()
    assert (tmp_path / name).read_bytes() == piped


@pytest.mark.parametrize("min_count", [1, 45])
@pytest.mark.parametrize("seed", range(4))
def test_a_heap_passes_over_no_partition_that_holds_a_winner_or_a_tie(write, told, seed, min_count):
    random = Random(seed)
    counts = {b"w%d" % n: random.choice([1, 2, 20, 30, 40, 40, 50]) for n in range(90)}
    data = b" ".join(Counter(counts).elements())
    found = fastwc.top(write(lzma.compress(data)), 16, reduces=64, min_count=min_count)
    assert found == oracle.count(data, k=16, min_count=min_count)
    assert found.tokens == sum(counts.values())
    assert number_in(told(), r"reduce: (\d+) task") < 32


@pytest.mark.parametrize("reduces", [(None, 64), (64, None)])
def test_a_heap_is_resumed_with_the_reducers_that_it_began_with(write, tmp_path, reduces):
    data = b" ".join(b"%d" % n for n in range(100_000)) + b" x x x y y"
    path, run = write(data), {"checkpoint": tmp_path / "kept", "workers": 1}
    for each in reduces:
        assert fastwc.top(path, 5, reduces=each, **run) == oracle.count(data, k=5)
