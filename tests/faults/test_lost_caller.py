"""The command itself is interrupted or killed."""

import os
import stat
import time
from signal import SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM

import pytest
from faults.harness import (
    CLEANING_UP,
    HANG,
    OUTPUT_COMMITS,
    TASK_COMMITS,
    WORKER_STARTS,
    table,
)
from faults.waiting import is_stopped, until


def signal_the_caller(number):
    """As a terminal does: to its whole process group. The task that sends it never ends."""
    return f"os.killpg(caller, {int(number)}); {HANG}"


@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGHUP], ids=lambda number: number.name)
def test_a_signal_ends_the_job_and_leaves_nothing(fastwc, source, quarters, temp, number):
    wire = TASK_COMMITS.does(signal_the_caller(number), 2)
    run = fastwc("count", source, *quarters, "--workers", 1, wires=[wire])
    assert (run.status, run.stdout, run.stderr) == (128 + number, b"", "")
    assert os.listdir(temp) == []


def test_ctrl_c_ends_a_job_that_waits_for_its_input(start, text, temp):
    run = start("count", "--chunk-size", "200K", "--workers", 2, wires=[TASK_COMMITS])
    run.process.stdin.write(text * 12)  # No task starts before the first MiB has come.
    run.process.stdin.flush()
    until(lambda: run.passes(TASK_COMMITS))
    os.killpg(run.process.pid, SIGINT)
    until(lambda: run.process.poll() is not None)  # Its input is still open.
    assert (run.wait().status, run.stdout, run.stderr) == (130, b"", "")
    assert os.listdir(temp) == []


def test_a_second_ctrl_c_does_not_cut_the_cleaning_short(fastwc, source, quarters, temp):
    wires = [TASK_COMMITS.does(signal_the_caller(SIGINT), 3), CLEANING_UP.sends(SIGINT)]
    run = fastwc("count", source, *quarters, "--workers", 1, wires=wires)
    assert (run.status, run.stdout, run.stderr) == (130, b"", "")
    assert os.listdir(temp) == []


@pytest.mark.parametrize("second", [SIGINT, SIGTERM], ids=lambda number: number.name)
def test_signals_all_through_the_ending_give_no_traceback(start, source, quarters, temp, second):
    run = start("count", source, *quarters, "--workers", 1, wires=[TASK_COMMITS.does(HANG, 2)])
    until(lambda: run.passes(TASK_COMMITS.does(HANG, 2)) == 2)
    run.process.send_signal(SIGINT)
    for _ in range(100):
        time.sleep(0.0005)
        run.process.send_signal(second)
    assert run.wait().status in (130, 128 + second, -second)
    assert (run.stdout, run.stderr, os.listdir(temp)) == (b"", "", [])


def test_ctrl_c_while_writing_keeps_the_old_output(fastwc, source, temp):
    (temp / "counts.tsv").write_text("1\told")
    run = fastwc("count", source, "-o", temp / "counts.tsv", wires=[OUTPUT_COMMITS.sends(SIGINT)])
    assert run.status == 130
    assert {path.name: path.read_text() for path in temp.iterdir()} == {"counts.tsv": "1\told"}


def test_an_interrupted_program_can_count_again(python, source, text):
    program = f"""
import fastwc
try:
    fastwc.count({str(source)!r}, workers=1)
except KeyboardInterrupt:
    print(*fastwc.count({str(source)!r}, workers=1).most_common(1)[0][::-1], sep="\\t")
"""
    run = python("-c", program, wires=[TASK_COMMITS.does(signal_the_caller(SIGINT))]).wait()
    assert run.answer() == table(text, 1)


@pytest.mark.parametrize(
    "wire",
    [
        TASK_COMMITS.does(f"os.kill(caller, {SIGKILL}); {HANG}"),
        TASK_COMMITS.does(f"os.kill(caller, {SIGKILL}); sum(range(1 << 60))"),
    ],
    ids=["waiting", "holding the GIL"],
)
def test_a_busy_worker_ends_with_its_killed_caller(fastwc, source, wire):
    run = fastwc("count", source, "--workers", 2, wires=[wire])  # This waits for the workers too.
    assert (run.status, run.stderr) == (-SIGKILL, "")


def test_idle_and_frozen_workers_end_with_their_killed_caller(start):
    run = start("count", "--workers", 2, wires=[WORKER_STARTS.sends(SIGSTOP)])
    run.process.stdin.write(b"elm\n" * 270_000)  # No worker starts before the first MiB has come.
    run.process.stdin.flush()
    until(lambda: len(run.pids()) == 1 + 2 and any(map(is_stopped, run.pids())))
    run.process.kill()
    assert run.wait().status == -SIGKILL


@pytest.mark.parametrize(
    "kill",
    [
        TASK_COMMITS.does(f"os.kill(caller, {SIGKILL}); {HANG}", 2),
        CLEANING_UP.sends(SIGKILL),
        OUTPUT_COMMITS.sends(SIGKILL),
    ],
    ids=["counting", "cleaning up", "writing"],
)
def test_what_a_killed_run_left_is_private_and_goes_with_the_next(
    fastwc, source, quarters, text, temp, kill
):
    command = ["count", source, *quarters, "--workers", 1, "-o", temp / "counts.tsv"]
    assert fastwc(*command, wires=[kill]).status == -SIGKILL
    left = [path for path in temp.iterdir() if path.name != "counts.tsv"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in left} == {0o700}

    assert fastwc(*command).status == 0
    assert {path.name: path.read_bytes() for path in temp.iterdir()} == {"counts.tsv": table(text)}
