"""What `bench` reports and refuses. How fast anything is, no test says."""

import gzip
import json
import os
import sys
import tempfile
from functools import partial

import pytest
from matplotlib.figure import Figure

import fastwc
from fastwc.api.bench import generate, trial
from fastwc.api.bench import timings as bench
from fastwc.inputs.stats import InputStats

TEXT = "elm oak Elm ash\n" * 20_000


@pytest.fixture
def once(monkeypatch):
    monkeypatch.setattr(bench, "_MOST_ROUNDS", 1)


@pytest.fixture(scope="module")
def timings(tmp_path_factory):
    path = tmp_path_factory.mktemp("bench") / "text.gz"
    path.write_bytes(gzip.compress(TEXT.encode() * 10))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bench, "_MOST_ROUNDS", 1)
        return fastwc.bench(path, workers=2)


def test_each_path_is_timed_alone_and_on_all_workers(timings):
    paths = [(timing.kernel == "python", timing.workers) for timing in timings]
    assert paths == [(True, 1), (True, 2), (False, 1), (False, 2)]


def test_speeds_and_ratios_follow_from_the_times_and_the_inflated_size(timings):
    for timing in timings:
        assert timing.mb_per_second == pytest.approx(3.2 / timing.seconds, rel=0.03, abs=0.06)
        assert timing.ratio == pytest.approx(timings[0].seconds / timing.seconds, 0.03, 0.01)


def test_timings_show_as_text_and_html_and_a_plot(timings):
    for shown in (str(timings), timings._repr_html_()):
        assert "pure Python, 1 process" in shown and f"{timings[3].ratio:.1f}×" in shown
        assert "Top 10 of 3.2 MB" in shown
    assert max(map(len, str(timings).splitlines())) <= 80
    bars = timings.plot(Figure().subplots()).patches
    assert [bar.get_width() for bar in bars] == [timing.mb_per_second for timing in timings]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's peak")
def test_peak_memory_has_the_workers_and_not_the_caller(write, once):
    ballast = b"x" * 300_000_000
    _, _, alone, both = fastwc.bench(write(TEXT), workers=2)
    assert 5 < alone.peak_mb < both.peak_mb < len(ballast) / 1e6


def test_with_no_file_one_is_generated_and_removed(monkeypatch, tmp_path, once):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(generate, "generate", partial(generate.generate, size="200KB"))
    assert "0.2 MB of generated text" in str(fastwc.bench(workers=1))
    assert os.listdir(tmp_path) == []


def test_every_path_gets_the_same_question(monkeypatch, write, once):
    answers, run = [], trial.run

    def watched(each):
        seconds, finding = run(each)
        answers.append(finding.top)
        return seconds, finding

    monkeypatch.setattr(trial, "run", watched)
    fastwc.bench(write(TEXT), k=1, workers=1, lower=True, stop_words=iter(["ash"]), ngram=2)
    assert answers == [[("elm oak", 20_000)]] * 3


def test_paths_take_turns_and_only_quick_ones_repeat(monkeypatch, write):
    clock, order = iter([9.0, 6.0, 0.5, 0.2, 0.3]), []

    def scripted(each):
        order.append(each.query.kernel == "python")
        return next(clock), trial.TrialResult([], 0, InputStats(), 0)

    monkeypatch.setattr(trial, "run", scripted)
    python, native = fastwc.bench(write(TEXT), workers=1)
    assert order == [False, True, False, False, False]
    assert (python.seconds, native.seconds, native.ratio) == (6.0, 0.3, 20.0)


def test_answers_that_differ_give_no_timing(monkeypatch, write):
    run = trial.run

    def miscounting(each):
        seconds, finding = run(each)
        return seconds, finding._replace(tokens=finding.tokens + (each.query.kernel == "python"))

    monkeypatch.setattr(trial, "run", miscounting)
    with pytest.raises(fastwc.FastwcError, match="the answers differ"):
        fastwc.bench(write(TEXT), workers=1)


def test_the_command_writes_records_and_a_plot(run, write, tmp_path):
    ending = run("bench", write(""), "--workers", 1, "--format", "jsonl", "--plot", "b.svg")
    records = [json.loads(line) for line in ending.output().splitlines()]
    names = ["kernel", "workers", "seconds", "mb_per_second", "peak_mb", "ratio"]
    assert [list(record) for record in records] == [names, names]
    assert "pure Python" in (tmp_path / "b.svg").read_text()


def test_an_error_in_the_input_arrives_as_it_is(write):
    with pytest.raises(fastwc.FastwcError, match=r"^\S+bad.jsonl.*line 2"):
        fastwc.bench(write('{"text": "elm"}\n{"text\n', "bad.jsonl"), column="text")


def test_what_cannot_be_timed_is_refused(run, write, tmp_path):
    assert "give it a file" in run("bench", "-", stdin=TEXT).failure(2)
    fastwc.count_texts(["elm"]).save(tmp_path / "saved.arrow")
    with pytest.raises(ValueError, match="bench needs text"):
        fastwc.bench(tmp_path / "saved.arrow")
    with pytest.raises(ValueError, match="unknown option 'kernel'"):
        fastwc.bench(write(TEXT), kernel="python")
    with pytest.raises(FileNotFoundError):
        fastwc.bench(tmp_path / "absent.txt")
