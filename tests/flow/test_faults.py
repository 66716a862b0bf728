"""Workers that are killed or frozen in the middle of a flow."""

import os
import signal
from operator import add

import pytest
from servers import DaskCluster

import fastwc
from fastwc import flow

SUMS = [(key, sum(range(key, 3000, 7))) for key in range(7)]


def once(mark, signum, when):
    """Make a function that passes items on, and signals its process the first time `when` holds."""

    def strike(item):
        if when(item):
            try:
                mark.touch(exist_ok=False)
            except FileExistsError:
                return item
            os.kill(os.getpid(), signum)
        return item

    return strike


def sums(before=lambda n: n, after=lambda pair: pair):
    numbers = flow.items(range(3000), 4).map(before)
    return numbers.map(lambda n: (n % 7, n)).reduce_by_key(add).map(after)


def test_workers_killed_on_both_sides_of_a_shuffle_change_nothing(tmp_path, capsys):
    dataset = sums(
        once(tmp_path / "map", signal.SIGKILL, lambda n: n == 1400),
        once(tmp_path / "reduce", signal.SIGKILL, lambda pair: pair[0] == 3),
    )
    assert sorted(dataset.collect(workers=2, verbose=True)) == SUMS
    log = capsys.readouterr().err
    assert "stage 1: retry of items 750-1500" in log
    assert "stage 2: retry of partition" in log


def test_a_task_killed_halfway_through_its_output_saves_each_item_once(tmp_path):
    strike = once(tmp_path / "killed", signal.SIGKILL, lambda n: n == 19_000)
    flow.items(range(20_000), 2).map(strike).save_text(tmp_path / "out", workers=2)
    assert (tmp_path / "killed").exists()
    assert flow.text(tmp_path / "out").map(int).collect(workers=0) == list(range(20_000))


def test_the_items_of_a_stream_survive_a_killed_worker(tmp_path):
    strike = once(tmp_path / "killed", signal.SIGKILL, lambda n: n == 70)
    assert list(flow.items(iter(range(99))).map(strike).iterate(workers=2)) == list(range(99))
    assert (tmp_path / "killed").exists()


def test_a_frozen_worker_gets_a_backup(tmp_path, capsys):
    dataset = sums(once(tmp_path / "frozen", signal.SIGSTOP, lambda n: n == 10))
    assert sorted(dataset.collect(workers=2, verbose=True)) == SUMS
    assert "backup of items 0-750" in capsys.readouterr().err


def test_a_function_that_always_kills_its_worker_ends_the_flow():
    with pytest.raises(fastwc.FastwcError, match="items 0-1: killed 3 workers"):
        flow.items([1]).for_each(os._exit, workers=1)


def test_a_cluster_remakes_the_shuffle_that_a_killed_worker_held(tmp_path):
    dataset = sums(after=once(tmp_path / "killed", signal.SIGKILL, lambda pair: pair[0] == 3))
    with DaskCluster(tmp_path) as cluster:
        assert sorted(dataset.collect(cluster=cluster.address)) == SUMS
        assert sorted(worker.poll() or 0 for worker in cluster.workers) == [-signal.SIGKILL, 0]
