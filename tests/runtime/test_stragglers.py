import os
import shutil
from functools import partial
from pathlib import Path
from signal import SIGSTOP

import pytest
from faults.waiting import has_ended, is_stopped, until
from runtime import scripts

from fastwc.runtime import stragglers
from fastwc.runtime.engine import Attempt
from fastwc.runtime.pool import processes
from fastwc.runtime.stragglers import FROZEN_SECONDS, Pace, Watch
from fastwc.runtime.task import Task


def run(job, *tasks):
    return [Path(*outcome.parts).read_text() for outcome in job.run("work", tasks)]


def test_a_frozen_worker_is_backed_up_and_ended(new_job, script, told):
    frozen = script("elm", scripts.freeze)
    with new_job(workers=1) as job:
        assert run(job, frozen.task, script("oak").task) == ["elm by attempt 1", "oak by attempt 0"]
        until(lambda: has_ended(frozen.pids()[0]))
    assert "work: backup of elm: its worker is frozen" in told("backup")


def test_workers_that_froze_while_idle_get_no_task(new_job, script, told):
    first = script("ash")
    with new_job(workers=1) as job:
        run(job, first.task)
        [pid] = first.pids()
        os.kill(pid, SIGSTOP)
        until(lambda: is_stopped(pid))
        assert run(job, script("elm").task) == ["elm by attempt 0"]
        assert has_ended(pid)
    assert told("backup") == []


@pytest.mark.sweep
def test_the_first_copy_of_a_lagging_task_to_finish_wins(new_job, script, told):
    stuck = script("ash", scripts.hang)
    crawling = script("elm", scripts.crawl)
    merely_slow = script("oak", scripts.finish_once_backed_up, scripts.hang)
    lagging = [stuck, crawling, merely_slow]
    tasks = [each.task._replace(size=10**6) for each in (*lagging, script("yew"))]
    with new_job(workers=4) as job:
        assert run(job, *tasks)[:3] == ["ash by attempt 1", "elm by attempt 1", "oak by attempt 0"]
        losers = [stuck.pids()[0], crawling.pids()[0], merely_slow.pids()[1]]
        until(lambda: all(map(has_ended, losers)))
    assert sorted(told("far behind")) == [
        f"work: backup of {each.name}: it is far behind" for each in lagging
    ]


@pytest.mark.sweep
def test_a_task_that_holds_the_gil_is_not_taken_for_frozen(new_job, script, told):
    busy = script("elm", partial(scripts.hold_the_gil, FROZEN_SECONDS + 0.5))
    with new_job(workers=1) as job:
        assert run(job, busy.task) == ["elm by attempt 0"]
    assert told("backup") == []


@pytest.mark.skipif(not shutil.which("ps"), reason="needs ps")
@pytest.mark.sweep
def test_without_proc_a_busy_task_is_still_told_from_a_frozen_one(
    new_job, script, told, monkeypatch
):
    monkeypatch.setattr(processes.Worker, "_status", lambda _: [])
    monkeypatch.setattr(stragglers, "FROZEN_SECONDS", 1.0)
    busy, frozen = script("elm", partial(scripts.hold_the_gil, 2)), script("oak", scripts.freeze)
    with new_job(workers=2) as job:
        assert run(job, busy.task, frozen.task) == ["elm by attempt 0", "oak by attempt 1"]
    assert told("backup") == ["work: backup of oak: its worker is frozen"]


def watched(seconds, per_second, rivals=0, pulse=object):
    """A watch over a task of size 100 that has advanced steadily for so long."""
    attempt = Attempt(Task("elm", print, size=100), print)
    watch = Watch(0, attempt, rivals)
    for _ in range(seconds):
        attempt.done += per_second
        watch.observe(1, pulse())
    return watch


def pace_of(seconds):
    pace = Pace()
    pace.add(seconds, 100)
    return pace


def test_a_task_lags_only_if_a_fresh_copy_would_finish_well_before_it():
    assert not watched(30, 1).is_lagging(pace_of(10))  # slower than its peers, but not by far
    assert not watched(45, 2).is_lagging(pace_of(10))  # far behind, but nearly done
    assert not watched(2, 0).is_lagging(pace_of(0.01))  # too little to gain
    assert watched(45, 1).is_lagging(pace_of(10))
    assert watched(45, 0).is_lagging(pace_of(10))


def test_a_task_without_peers_lags_only_once_it_stops_making_progress():
    assert not watched(90, 1).is_lagging(Pace())
    assert watched(90, 0).is_lagging(Pace())


def test_each_further_copy_gets_more_patience():
    silent = [watched(4, 0, rivals, pulse=lambda: "same") for rivals in range(3)]
    assert [watch.is_frozen() for watch in silent] == [True, False, False]
