"""The cluster engine on plain tasks, where a test can choose the moment at which a worker fails."""

import os
import signal
import time
import warnings
from functools import partial
from pathlib import Path

import cloudpickle
import pytest
from servers import DaskCluster

from fastwc.errors import FastwcWarning, JobError, warn
from fastwc.runtime.job import Job
from fastwc.runtime.settings import make_settings
from fastwc.runtime.task import Task


class ByValue:
    """Workers cannot import this file, so its (local) functions travel whole."""

    def __init__(self, function, *arguments):
        self.pickled = cloudpickle.dumps(partial(function, *arguments))

    def __reduce__(self):
        return cloudpickle.loads, (self.pickled,)


def job_on(cluster, **options):
    return Job(make_settings(cluster=cluster.address, **options))


def shuffle(job, folder, during_map=lambda number: None, between=lambda: None):
    """Four tasks write a part for each of two others, which join them. Return what those read."""

    def write(number, context):
        # The first two wait for each other, so that each worker comes to hold some parts.
        (folder / f"began-{number}").touch()
        while not all((folder / f"began-{n}").exists() for n in range(2)):
            time.sleep(0.01)
        during_map(number)
        for letter in "ab":
            Path(context.new_part()).write_text(f"{letter}{number}")

    def join(context):
        return " ".join(Path(path).read_text() for path in context.inputs)

    written = list(job.run("map", [Task(f"map {n}", ByValue(write, n)) for n in range(4)]))
    between()
    joins = [Task(f"join {n}", ByValue(join), [w.parts[n] for w in written]) for n in range(2)]
    return [outcome.value for outcome in job.run("reduce", joins)]


JOINED = ["a0 a1 a2 a3", "b0 b1 b2 b3"]


def test_parts_reach_the_next_stage_without_the_callers_disk(dask_cluster, tmp_path):
    with job_on(dask_cluster) as job:
        assert shuffle(job, tmp_path) == JOINED
        assert os.listdir(job._scratch.path) == []


def test_the_caller_can_send_a_file_and_fetch_large_parts(dask_cluster, tmp_path):
    def repeat(context):
        for times in (1, 1 << 20):
            Path(context.new_part()).write_bytes(Path(context.inputs[0]).read_bytes() * times)
        return context.inputs[0]

    (sent := tmp_path / "sent").write_bytes(b"\0\xff")
    with job_on(dask_cluster) as job:
        [outcome] = job.run("copy", [Task("copy", ByValue(repeat), [str(sent)])])
        fetched = [Path(job.engine.fetch(part)).read_bytes() for part in outcome.parts]
    assert fetched == [b"\0\xff", b"\0\xff" * (1 << 20)]
    assert Path(outcome.value).is_relative_to(dask_cluster.folder)
    assert not Path(outcome.value).exists()


def test_dask_still_has_the_private_parts_that_the_engine_uses(dask_cluster):
    import distributed

    def own_state():
        worker = distributed.get_worker()
        return worker.state.tasks[worker.get_current_task()].state

    changed = f"runtime/cluster is for Dask 2025.5 to 2026.11, not {distributed.__version__}"
    with distributed.Client(dask_cluster.address, set_as_default=False) as client:
        ask, future = client.sync, client.submit(own_state)
        try:
            assert (client.status, future.result()) == ("running", "executing")
            reply = ask(client.scheduler.gather, keys=[future.key])
            assert reply == {"status": "OK", "data": {future.key: "executing"}}
            [holder] = ask(client.scheduler.who_has, keys=[future.key])[future.key]
            assert holder in ask(client.scheduler.identity, n_workers=-1)["workers"]
        except Exception as error:
            error.add_note(changed)
            raise


def test_a_job_leaves_nothing_on_the_cluster(dask_cluster, tmp_path):
    from distributed import Client

    with Client(dask_cluster.address, set_as_default=False) as client:
        with job_on(dask_cluster) as job:
            shuffle(job, tmp_path)
            assert any(client.has_what().values())
        dask_cluster.wait_until(lambda: not any(client.has_what().values()))


@pytest.mark.parametrize("kind", [KeyError, SystemExit])
def test_a_tasks_exception_arrives_with_its_type_and_is_not_retried(dask_cluster, tmp_path, kind):
    def fail(context):
        with open(tmp_path / "tries", "a") as tries:
            tries.write("x")
        raise kind("no such age")

    with job_on(dask_cluster) as job, pytest.raises(kind, match="no such age") as caught:
        list(job.run("map", [Task("one", ByValue(fail))]))
    assert "in fail" in caught.value.__notes__[0]
    assert (tmp_path / "tries").read_text() == "x"


def test_leaving_a_job_ends_its_running_tasks(dask_cluster, tmp_path):
    def endless(context):
        (tmp_path / "began").touch()
        try:
            while True:
                context.advance(1)
                time.sleep(0.01)
        finally:
            (tmp_path / "ended").touch()

    def tasks():
        yield Task("endless", ByValue(endless))
        dask_cluster.wait_until((tmp_path / "began").exists)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), job_on(dask_cluster) as job:
        list(job.run("map", tasks()))
    dask_cluster.wait_until((tmp_path / "ended").exists)


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
class TestOneWorkerOfTwo:
    @pytest.fixture
    def cluster(self, expendable_cluster):
        expendable_cluster.restore(2)
        return expendable_cluster

    @pytest.mark.sweep
    def test_in_the_middle_of_a_task(self, cluster, tmp_path, harm):
        def harm_once(number):
            if number == 3 and not (tmp_path / "harmed").exists():
                (tmp_path / "harmed").touch()
                os.kill(os.getpid(), harm)

        with job_on(cluster) as job:
            assert shuffle(job, tmp_path, during_map=harm_once) == JOINED
        assert (tmp_path / "harmed").exists()

    @pytest.mark.sweep
    def test_while_it_holds_parts(self, cluster, tmp_path, harm):
        with job_on(cluster) as job:
            between = partial(cluster.workers[-1].send_signal, harm)
            assert shuffle(job, tmp_path, between=between) == JOINED


def test_a_task_that_kills_every_worker_is_named(tmp_path):
    settings = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}
    poison = Task("rows 10-20", ByValue(lambda context: os.kill(os.getpid(), signal.SIGKILL)))
    with (
        DaskCluster(tmp_path, environment=settings) as cluster,
        job_on(cluster) as job,
        pytest.raises(JobError, match="rows 10-20: killed 2 workers; likely out of memory"),
    ):
        list(job.run("map", [poison]))


def test_the_caller_gets_the_warnings_of_workers_once(dask_cluster):
    def complain(text, context):
        warn(text)

    tasks = [Task(text, ByValue(complain, text)) for text in ("see `--lower`", "oak", "oak")]
    with pytest.warns(FastwcWarning) as caught, job_on(dask_cluster) as job:
        list(job.run("map", tasks))
    assert sorted(str(each.message) for each in caught) == ["oak", "see lower=True"]


def test_a_warning_does_not_wait_for_the_end_of_its_task(dask_cluster):
    def complain_and_go_on(context):
        warn("slow")
        for _ in range(3000):
            time.sleep(0.01)
            context.advance(0)
        raise AssertionError("the caller has not stopped the task")

    with (
        warnings.catch_warnings(action="error", category=FastwcWarning),
        pytest.raises(FastwcWarning, match="slow"),
        job_on(dask_cluster) as job,
    ):
        list(job.run("map", [Task("map", ByValue(complain_and_go_on))]))


def test_a_job_leaves_no_traceback_in_the_schedulers_log(dask_cluster, tmp_path):
    log = dask_cluster.folder / "log"
    before = len(log.read_text())
    with job_on(dask_cluster) as job:
        assert shuffle(job, tmp_path) == JOINED
    closed = f"Close client connection: {job.engine._connection.topic}"
    dask_cluster.wait_until(lambda: closed in log.read_text(), dask_cluster.scheduler)
    assert "CRITICAL" not in log.read_text()[before:]
