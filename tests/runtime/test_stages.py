import os
from functools import partial

import pytest
from faults.waiting import until
from runtime import scripts

from fastwc.errors import UsageError
from fastwc.runtime.settings import make_settings
from fastwc.runtime.task import Task


def test_outcomes_come_in_the_order_of_the_tasks(new_job, script):
    last = script("oak")
    tasks = [script("ash", partial(scripts.wait_for, last)), script("elm"), last]
    with new_job(workers=2) as job:
        outcomes = job.run("work", [each.task for each in tasks])
        assert [outcome.value for outcome in outcomes] == ["ash", "elm", "oak"]


def test_tasks_are_made_only_so_far_ahead_of_the_caller(new_job):
    made = []

    def tasks():
        for number in range(50):
            made.append(number)
            yield Task(str(number), bool)

    with new_job(workers=2) as job:
        leads = [len(made) - taken for taken, _ in enumerate(job.run("work", tasks(), ahead=3))]
    assert len(leads) == 50
    assert max(leads) <= 3


def test_a_lost_task_is_retried_while_its_feed_is_blocked(new_job, script):
    lost = script("ash", scripts.die)

    def tasks():
        yield lost.task
        until(lambda: len(lost.pids()) == 2)
        yield script("elm").task

    with new_job(workers=1) as job:
        assert [outcome.value for outcome in job.run("work", tasks(), live=True)] == ["ash", "elm"]


def test_an_error_in_a_live_feed_reaches_the_caller(new_job, script, temp):
    def tasks():
        yield script("ash").task
        raise LookupError("the feed broke")

    with pytest.raises(LookupError, match="the feed broke"), new_job(workers=1) as job:
        list(job.run("work", tasks(), live=True))
    assert os.listdir(temp) == []


def test_the_next_job_reuses_a_worker_unless_the_environment_changed(new_job, script, monkeypatch):
    def worker_of(name):
        with new_job(workers=1) as job:
            list(job.run("work", [(task := script(name)).task]))
        return task.pids()

    first = worker_of("ash")
    assert worker_of("elm") == first
    monkeypatch.setenv("TREE", "oak")
    assert worker_of("oak") != first


@pytest.mark.parametrize(
    ("typed", "size"),
    [("512MB", 512 * 10**6), ("512M", 512 << 20), ("1.5g", 3 << 29), ("2GiB", 2 << 30), (7, 7)],
)
def test_sizes_read_as_people_type_them(typed, size):
    assert make_settings(memory=typed).memory == size


@pytest.mark.parametrize(
    "options", [{"memory": "lots"}, {"chunk_size": 0}, {"workers": 10**6}, {"checkpoint": ""}]
)
def test_a_wrong_run_option_is_named(options):
    with pytest.raises(UsageError, match=f"^{next(iter(options))} must be"):
        make_settings(**options)
