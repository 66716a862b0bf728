"""Workers that are killed or frozen in the middle of a flow."""

import importlib
import os
import signal
import subprocess
import sys
from operator import add

import pytest
from pyarrow import parquet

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


@pytest.mark.sweep
def test_a_frozen_worker_gets_a_backup(tmp_path, capsys):
    dataset = sums(once(tmp_path / "frozen", signal.SIGSTOP, lambda n: n == 10))
    assert sorted(dataset.collect(workers=2, verbose=True)) == SUMS
    assert "backup of items 0-750" in capsys.readouterr().err


def test_a_function_that_always_kills_its_worker_ends_the_flow():
    with pytest.raises(fastwc.FastwcError, match="items 0-1: killed 3 workers"):
        flow.items([1]).for_each(os._exit, workers=1)


def test_a_cluster_remakes_the_shuffle_that_a_killed_worker_held(expendable_cluster, tmp_path):
    dataset = sums(after=once(tmp_path / "killed", signal.SIGKILL, lambda pair: pair[0] == 3))
    expendable_cluster.restore(2)
    assert sorted(dataset.collect(cluster=expendable_cluster.address)) == SUMS
    assert sorted(each.poll() or 0 for each in expendable_cluster.workers) == [-signal.SIGKILL, 0]


def test_records_to_parquet_with_a_module_survive_a_killed_worker_of_a_cluster(
    expendable_cluster, tmp_path, monkeypatch, write
):
    write("def keyed(record):\n    return record['n'] % 7, record['n']", "own/sevens.py")
    monkeypatch.syspath_prepend(tmp_path / "own")
    sevens = importlib.import_module("sevens")
    sys.path.remove(str(tmp_path / "own"))
    records = flow.records(write("".join(f'{{"n": {n}}}\n' for n in range(3000))), partitions=4)
    strike = once(tmp_path / "killed", signal.SIGKILL, lambda record: record["n"] == 1400)
    expendable_cluster.restore(2)
    totals = records.map(strike).map(sevens.keyed).reduce_by_key(add).sort()
    cluster = expendable_cluster.address
    totals.save_parquet(tmp_path / "out", ["key", "sum"], modules=[sevens], cluster=cluster)
    assert [tuple(row.values()) for row in parquet.read_table(tmp_path / "out").to_pylist()] == SUMS
    assert sorted(each.poll() or 0 for each in expendable_cluster.workers) == [-signal.SIGKILL, 0]


def test_a_sample_without_a_seed_is_the_same_for_a_task_that_runs_again():
    sample = flow.items(range(200), 2).sample(0.5)
    assert sample.collect(workers=0) == sample.collect(workers=2)


def test_what_a_killed_save_leaves_is_swept_by_the_next(tmp_path):
    script = "import os; from fastwc import flow\n"
    script += "killer = flow.items([9]).map(lambda n: os.kill(os.getpid(), n))\n"
    script += "killer.save_text('out', workers=0, temp_dir='.')"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert [name[:8] for name in os.listdir(tmp_path)] == [".fastwc-"] * 2
    flow.items(["elm"]).save_text(tmp_path / "out", workers=0)
    assert os.listdir(tmp_path) == ["out"]
