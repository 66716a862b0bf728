"""`--checkpoint`: the same command goes on where a killed one stopped."""

import gzip
import os
import re
import shutil
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from signal import SIGKILL

import pytest
from faults.harness import HANG, OUTPUT_COMMITS, TASK_COMMITS, prose, recording, table
from faults.waiting import until


@pytest.fixture
def kept(tmp_path):
    return tmp_path / "kept"


@pytest.fixture
def options(quarters, kept):
    return [*quarters, "--reduces", 2, "--workers", 1, "--checkpoint", kept, "-v"]


def reused(run):
    return {
        stage: int(n) for stage, n in re.findall(r"(\w+): \d+ tasks?, (\d+) reused", run.stderr)
    }


@pytest.mark.parametrize(
    ("moment", "finished"),
    [
        (recording("job"), {"map": 0, "refine": 0, "reduce": 0, "sort": 0}),
        (recording("map.2"), {"map": 2, "refine": 0, "reduce": 0, "sort": 0}),
        (recording("refine.1"), {"map": 4, "refine": 1, "reduce": 0, "sort": 0}),
        (recording("reduce.1"), {"map": 4, "refine": 2, "reduce": 1, "sort": 0}),
        (OUTPUT_COMMITS, {"map": 4, "refine": 2, "reduce": 2, "sort": 1}),
    ],
    ids=["plan", "map", "refine", "reduce", "output"],
)
def test_a_job_killed_in_any_phase_does_only_the_rest(
    fastwc, source, options, text, tmp_path, moment, finished
):
    command = ["count", source, "--replace", "W", "w", *options, "-o", tmp_path / "counts.tsv"]
    assert fastwc(*command, wires=[moment.sends(SIGKILL)]).status == -SIGKILL
    assert not (tmp_path / "counts.tsv").exists()

    run = fastwc(*command, wires=[TASK_COMMITS])
    assert run.answer() == b""
    assert (tmp_path / "counts.tsv").read_bytes() == table(text.lower())
    assert reused(run) == finished
    assert run.passes(TASK_COMMITS) == 4 + 2 + 2 + 1 - sum(finished.values())


def test_the_sieve_goes_on_with_its_candidates(fastwc, source, options, text):
    fastwc("top3", source, *options, wires=[recording("sieve.3").sends(SIGKILL)])
    run = fastwc("top3", source, *options)
    assert run.answer() == table(text, 3)
    assert reused(run) == {"sieve": 3}


@pytest.mark.parametrize("kernel", ["auto", "python"])
def test_ngrams_across_the_blocks_of_a_compressed_file_survive(fastwc, tmp_path, options, kernel):
    words = prose(seed=2).split()
    (tmp_path / "one-line.gz").write_bytes(gzip.compress(b" ".join(words)))
    command = ["count", tmp_path / "one-line.gz", "--ngram", 2, "--kernel", kernel, *options]
    command += ["--chunk-size", 30_000, "--workers", 2]
    fastwc(*command, wires=[recording(r"map.\d+").sends(SIGKILL, 3)])
    run = fastwc(*command)
    pairs = b" ".join(map(b"\1".join, pairwise(words)))
    assert run.answer() == table(pairs).replace(b"\1", b" ")
    assert reused(run)["map"] == 2


def test_a_job_goes_on_under_other_run_options(fastwc, source, options, kept, text):
    fastwc("count", source, *options, wires=[recording("map.2").sends(SIGKILL)])
    others = ["--workers", 2, "--reduces", 3, "--chunk-size", 1000, "--kernel", "portable"]
    run = fastwc("count", source, *others, "--checkpoint", kept, "-v")
    assert run.answer() == table(text)
    assert reused(run) == {"map": 2, "reduce": 0, "sort": 0}


def test_a_damaged_run_is_found_and_done_again(fastwc, source, options, kept, text):
    fastwc("count", source, *options, wires=[recording("reduce.0").sends(SIGKILL)])
    [part] = kept.glob("*/map.1.0.part")
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content)

    run = fastwc("count", source, *options)
    assert run.answer() == table(text)
    assert run.told(" damaged") == ["checkpoint: task map.1 is damaged; doing it again"]
    assert reused(run) == {"map": 3, "reduce": 0, "sort": 0}


def test_other_input_or_another_rule_is_counted_afresh(fastwc, source, options, text):
    def count(*rule):
        run = fastwc("top3", source, *rule, *options)
        assert not any(reused(run).values())
        return run.answer()

    assert count() == table(text, 3)
    same_size_and_head = text[:1000] + text[1000:].replace(b"w", b"x")
    source.write_bytes(same_size_and_head)
    assert count() == table(same_size_and_head, 3)
    lines = b"\n".join(line for line in same_size_and_head.splitlines() if b"x2" in line)
    assert count("--grep", "x2") == table(lines, 3)
    assert count("--grep", "x2", "--lower") == table(lines.lower(), 3)


def test_other_code_of_the_same_version_starts_afresh(python, source, options, text, tmp_path):
    shutil.copytree(Path(find_spec("fastwc").origin).parent, tmp_path / "other" / "fastwc")
    other_path = f"import sys; sys.path.insert(0, {str(tmp_path / 'other')!r})"
    program = f"{other_path}; from fastwc.cli import main; sys.exit(main())"

    def count():
        run = python("-c", program, "top3", source, *options).wait()
        assert run.answer() == table(text, 3)
        return reused(run)["sieve"]

    assert [count(), count()] == [0, 4]
    with open(tmp_path / "other" / "fastwc" / "counting" / "plan.py", "a") as file:
        file.write("# changed\n")
    assert count() == 0


def test_a_checkpoint_inside_the_counted_folder_is_not_counted(fastwc, tmp_path, text):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_bytes(text)
    command = ["top3", folder, "--checkpoint", folder, "--temp-dir", folder, "-v"]
    kill = recording("sieve.1").sends(SIGKILL)
    fastwc(*command, "--chunk-size", 50_000, "--workers", 1, wires=[kill])
    run = fastwc(*command)
    assert run.answer() == table(text, 3)
    assert reused(run) == {"sieve": 1}


def test_a_second_job_is_refused_while_the_first_lives(start, fastwc, source, options, kept, text):
    hang = TASK_COMMITS.does(HANG)
    first = start("top3", source, *options, wires=[hang])
    until(lambda: first.passes(hang))
    second = fastwc("top3", source, *options)
    assert second.status == 1
    assert second.stderr == f"fastwc: {kept}: another job is using this checkpoint\n"

    first.process.kill()
    first.process.wait()
    assert fastwc("top3", source, *options).answer() == table(text, 3)


def test_a_pipe_cannot_be_checkpointed(fastwc, kept, temp):
    run = fastwc("count", "--checkpoint", kept, stdin_bytes=b"elm")
    assert run.status == 2
    assert "--checkpoint needs files" in run.stderr
    assert os.listdir(temp) == []
