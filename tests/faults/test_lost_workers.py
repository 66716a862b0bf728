"""A count whose workers are killed or frozen ends with the exact answer, or one clear error."""

import gzip
import os
import re
import shutil
from signal import SIGBUS, SIGKILL, SIGSTOP, SIGTERM

import pytest
from faults.harness import TASK_COMMITS, TASK_OPENS_INPUT, WORKER_STARTS, table
from faults.waiting import until


def test_a_healthy_run_has_no_retry_and_no_backup(fastwc, source, quarters, text):
    options = [*quarters, "--reduces", 2, "--workers", 2, "-v"]
    run = fastwc("count", source, *options, wires=[TASK_COMMITS])
    assert run.answer() == table(text)
    assert run.told("retry") + run.told("backup") == []
    assert run.passes(TASK_COMMITS) == 4 + 2 + 1


def test_only_the_lost_task_runs_again_in_each_stage(fastwc, source, quarters, text):
    kill = TASK_COMMITS.sends(SIGKILL, 1, 6, 10)
    options = [*quarters, "--reduces", 2, "--workers", 1, "-v"]
    run = fastwc("count", source, "--replace", "W", "w", *options, wires=[kill])
    assert run.answer() == table(text.lower())
    assert run.told("retry") == [
        f"map: retry of {source} bytes 0-{len(text) // 4}: its worker died (SIGKILL)",
        "refine: retry of partition 0: its worker died (SIGKILL)",
        "reduce: retry of partition 1: its worker died (SIGKILL)",
    ]
    assert run.passes(kill) == 4 + 2 + 2 + 1 + 3


@pytest.mark.parametrize(
    ("command", "stage"),
    [(["top3"], "sieve"), (["top3", "--kernel", "python"], "map")],
    ids=["sieve", "python"],
)
def test_the_other_paths_survive_a_kill(fastwc, source, quarters, text, command, stage):
    kill = TASK_OPENS_INPUT.sends(SIGTERM)
    run = fastwc(*command, source, *quarters, "--workers", 2, "-v", wires=[kill])
    assert run.answer() == table(text, 3)
    assert len(run.told(f"{stage}: retry of")) == 1


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lost_blocks_of_a_stream_are_counted_once(fastwc, text, pack):
    kill = TASK_COMMITS.sends(SIGKILL, 1, 4)
    options = ["--chunk-size", 20_000, "--workers", 2, "-v"]
    run = fastwc("count", *options, stdin_bytes=pack(text), wires=[kill])
    assert run.answer() == table(text)
    assert run.told("map: retry of standard input bytes")


def test_a_job_that_makes_progress_survives_every_worker_again_and_again(fastwc, source, text):
    kill = TASK_COMMITS.sends(SIGKILL, *range(1, 24, 2))
    options = ["--chunk-size", len(text) // 12 + 1, "--workers", 1, "-v"]
    run = fastwc("count", source, *options, wires=[kill])
    assert run.answer() == table(text)
    assert len(run.told("retry")) == 12


def test_all_workers_killed_at_once_from_outside_are_replaced(start, text):
    run = start("count", "--chunk-size", "200K", "--workers", 3)
    run.process.stdin.write(text * 12)  # No worker starts before the first MiB has come.
    run.process.stdin.flush()
    until(lambda: len(run.pids()) == 1 + 3)
    for pid in run.pids()[1:]:
        os.kill(pid, SIGKILL)
    assert run.wait(text).answer() == table(text * 13)


def test_workers_killed_as_they_start_are_no_fault_of_the_task(fastwc, source, text):
    run = fastwc("count", source, "--workers", 1, wires=[WORKER_STARTS.sends(SIGKILL, 1, 2, 3, 4)])
    assert run.answer() == table(text)


@pytest.mark.parametrize(("number", "cause"), [(SIGKILL, "out of memory"), (SIGBUS, "truncated")])
def test_a_task_that_kills_three_workers_is_named(fastwc, source, quarters, text, number, cause):
    kill = TASK_OPENS_INPUT.sends(number, 1, 2, 3)
    line = fastwc("count", source, *quarters, "--workers", 1, wires=[kill]).error()
    assert line.startswith(f"fastwc: {source} bytes 0-{len(text) // 4}: killed 3 workers")
    assert number.name in line
    assert cause in line


def test_a_frozen_worker_cannot_stall_a_pool_of_one(fastwc, source, quarters, text):
    freeze = TASK_COMMITS.sends(SIGSTOP, 5)
    run = fastwc("count", source, *quarters, "--reduces", 2, "--workers", 1, "-v", wires=[freeze])
    assert run.answer() == table(text)
    assert "reduce: backup of partition 0: its worker is frozen" in run.told("backup")


def test_a_worker_frozen_before_it_takes_its_block_cannot_stall_a_stream(fastwc, text):
    freeze = WORKER_STARTS.sends(SIGSTOP)
    more_than_a_pipe_holds = text * 12
    run = fastwc("count", "--workers", 1, stdin_bytes=more_than_a_pipe_holds, wires=[freeze])
    assert run.answer() == table(more_than_a_pipe_holds)


@pytest.mark.skipif(not shutil.which("taskset"), reason="needs taskset")
def test_one_allowed_cpu_means_one_worker(fastwc, tmp_path, text):
    (tmp_path / "large.txt").write_bytes(text * (16_000_000 // len(text)))
    one_cpu = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    run = fastwc("top1", tmp_path / "large.txt", "-v", before=one_cpu)
    assert re.fullmatch(r"kernel \w+, 1 worker", *run.told("kernel"))
    assert len(run.pids()) == 1 + 1
