import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from signal import SIGKILL, SIGSEGV

import pytest
from faults.waiting import PATIENCE, has_ended, until
from runtime import scripts
from runtime.scripts import die, send

from fastwc.errors import JobError
from fastwc.runtime.engine import Death, Strikes


def run(job, *to_run):
    """Return the text of each task's part."""
    outcomes = job.run("work", [script.task for script in to_run])
    return [Path(*outcome.parts).read_text() for outcome in outcomes]


@pytest.mark.parametrize("death", [die, scripts.die_halfway_through_the_reply])
def test_only_the_dead_workers_task_runs_again(new_job, script, told, death):
    tasks = [script("ash"), script("elm", death), script("oak")]
    with new_job(workers=1) as job:
        assert run(job, *tasks) == ["ash by attempt 0", "elm by attempt 1", "oak by attempt 0"]
        assert len(os.listdir(job._scratch.path)) == 3  # The lost attempt's files are gone.
    assert [len(task.pids()) for task in tasks] == [1, 2, 1]
    assert told("retry") == ["work: retry of elm: its worker died (SIGKILL)"]


def test_a_worker_that_dies_idle_is_replaced(new_job, script):
    first, second = script("ash"), script("elm")
    with new_job(workers=1) as job:
        run(job, first)
        os.kill(*first.pids(), SIGKILL)
        assert run(job, second) == ["elm by attempt 0"]
    os.kill(*second.pids(), SIGKILL)
    with new_job(workers=1) as job:
        assert run(job, script("oak")) == ["oak by attempt 0"]


@pytest.mark.parametrize(
    ("death", "message"),
    [
        (die, "elm: killed 3 workers (SIGKILL); likely out of memory"),
        (send(SIGSEGV), "elm: killed 3 workers (SIGSEGV); likely a crash in native code"),
        (scripts.leave, "elm: killed 3 workers (exit status 3); the task ended its process"),
    ],
    ids=["killed", "crashed", "left"],
)
def test_the_third_death_of_a_task_fails_the_job(new_job, script, temp, death, message):
    with pytest.raises(JobError) as caught, new_job(workers=1) as job:
        assert run(job, script("ash", death, death)) == ["ash by attempt 2"]
        run(job, script("elm", death, death, death))
    assert str(caught.value).startswith(message)
    assert os.listdir(temp) == []


def test_kills_are_forgiven_while_other_tasks_finish_but_crashes_are_not():
    strikes = Strikes()
    for _ in range(1000):
        strikes.record(0, "ash", Death(-SIGKILL, began=True))
        strikes.forgive()
    for _ in range(2):
        strikes.record(1, "elm", Death(-SIGSEGV, began=True))
        strikes.forgive()
    with pytest.raises(JobError, match="elm: killed 3 workers"):
        strikes.record(1, "elm", Death(-SIGSEGV, began=True))


def test_an_exception_is_not_retried_and_brings_its_traceback(new_job, script):
    failing = script("elm", scripts.fail)
    with pytest.raises(KeyError, match="no such tree") as caught, new_job(workers=1) as job:
        run(job, failing)
    assert "in fail" in caught.value.__notes__[0]
    assert len(failing.pids()) == 1


def test_leaving_a_job_ends_its_tasks_and_what_they_started(new_job, script, tmp_path):
    note = tmp_path / "child"
    stuck = script("elm", partial(scripts.start_a_child_and_hang, note))
    with new_job(workers=2) as job:
        outcomes = job.run("work", [script("ash").task, stuck.task])
        assert next(outcomes).value == "ash"
        until(note.is_symlink)
    until(lambda: has_ended(stuck.pids()[0]) and has_ended(int(os.readlink(note))))


def test_a_program_that_restores_sigpipe_outlives_a_worker_killed_as_it_is_written_to():
    program = """
import functools, os, signal
from fastwc.runtime.job import Job
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Task

class FatalToUnpickle:
    def __reduce__(self):
        return os._exit, (5,)

signal.signal(signal.SIGPIPE, signal.SIG_DFL)
with Job(Settings(workers=1)) as job:
    list(job.run("work", [Task("elm", [FatalToUnpickle(), *map(bytes, [1 << 22] * 2)])]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert b"JobError: workers keep ending before their task starts" in done.stderr
