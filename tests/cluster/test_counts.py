"""Word counts on a cluster give what they give anywhere, or a clear error."""

import gzip
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from random import Random

import oracle
import pyarrow as pa
import pytest
import samples
from pretokens import CODE, PROSE, SCRIPTS, count_pretokens
from servers import HOST, DaskCluster, free_ports
from wordcount import COMMAND, Ending

import fastwc

TEXT = samples.zipf_text(Random(0), 10_000, 200)
RAW = TEXT + samples.raw_text(Random(0), 300)
MAP_TASKS = 40


def tsv(pairs):
    return b"".join(b"%d\t%b\n" % (count, oracle.to_bytes(token)) for token, count in pairs)


@pytest.mark.parametrize(
    ("route", "rule"),
    [
        ({}, {}),
        ({"reduces": 3}, {}),
        ({"reduces": 2}, {"lower": True, "min_length": 3}),
        ({"reduces": 2}, {"ngram": 2}),
        ({"kernel": "python"}, {}),
    ],
    ids=["merged-here", "shuffled", "refined", "ngrams", "python"],
)
def test_a_count_is_exact(dask_cluster, write, route, rule):
    inputs = [write(RAW), write(gzip.compress(RAW))]
    run = {"cluster": dask_cluster.address, "chunk_size": 20_000, **route}
    counts = fastwc.count(inputs, **samples.AS_THEY_ARE, **run, **rule)
    assert counts.most_common() == oracle.count(RAW, RAW, **rule)


@pytest.mark.parametrize("kernel", ["auto", "python"])
def test_a_summary_is_exact(dask_cluster, write, kernel):
    path = write("x elm 0.5 p\nx elm 1 q\nx oak 1 p\ny ash 2 p\n" * 50)
    run = {"cluster": dask_cluster.address, "chunk_size": 500, "reduces": 2, "kernel": kernel}
    summary = fastwc.top(path, 1, by=1, field=2, sum=3, distinct=4, **run)
    assert summary == [("x", "elm", 100, 75, 2), ("y", "ash", 50, 100, 1)]
    assert fastwc.top(path, by=1, field=2, stats=3, **run) == fastwc.top(
        path, by=1, field=2, stats=3
    )


def test_spans_examples_splits_and_columns_are_exact(dask_cluster, write):
    rows = "2025-03-01T10:01Z,/a/17\n" * 40 + "2025-03-01T10:07Z,/b/18\n" * 20
    path = write(f"time,path\n{rows}", "visits.csv")
    run = {"cluster": dask_cluster.address, "chunk_size": 800}
    found = fastwc.top(path, field="path", mask=True, per="5m", examples=1, **run)
    assert [row[1:] for row in found] == [("/a/*", 40), ("/b/*", 20)]
    assert [place.line for [place] in found.examples.values()] == [2, 42]
    [row] = fastwc.compare(path, split="time >= 2025-03-01 10:05", field="path", **run)
    assert row[:3] == ("/b/18", 20, 0)
    assert fastwc.columns(path, **run)[1][:4] == ("path", "text", 60, 2)


def test_a_client_serves_as_an_address_and_stays_usable(dask_cluster, write, told):
    from distributed import Client

    with Client(dask_cluster.address, set_as_default=False) as client:
        assert list(fastwc.top(write(TEXT), cluster=client)) == oracle.count(TEXT, k=10)
        assert "proved exact" in told()
        assert client.submit(len, "elm").result() == 3
    with pytest.raises(ValueError, match="that Client is closed"):
        fastwc.top(write(TEXT), cluster=client)


def test_the_command_sends_a_pipe_to_the_workers(dask_cluster, run):
    options = ["--cluster", dask_cluster.address, "--chunk-size", 20_000]
    ending = run("count", *options, "--encoding", "utf-8", "--no-strip-ansi", stdin=RAW)
    assert ending.output() == tsv(oracle.count(RAW))


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs /proc")
class TestAPathThatDependsOnTheHost:
    @pytest.fixture
    def path(self, dask_cluster, write, tmp_path, monkeypatch):
        """A link into the working folder of whoever follows it."""
        monkeypatch.chdir(tmp_path)
        write(TEXT, "own.txt")
        (tmp_path / "link.txt").symlink_to("/proc/self/cwd/own.txt")
        yield "link.txt"
        for copy in dask_cluster.folder.glob("worker-*/own.txt"):
            copy.unlink()

    def copies(self, cluster):
        return [shutil.copy2("own.txt", home) for home in cluster.folder.glob("worker-*")]

    def test_true_copies_are_counted(self, dask_cluster, path):
        self.copies(dask_cluster)
        counts = fastwc.count(path, cluster=dask_cluster.address, chunk_size=20_000)
        assert counts.most_common() == oracle.count(TEXT)

    def test_a_missing_copy_is_an_error(self, dask_cluster, path):
        with pytest.raises(FileNotFoundError, match=r"link\.txt: .* missing on worker"):
            fastwc.top(path, cluster=dask_cluster.address)

    @pytest.mark.parametrize("other", [TEXT[:-1], TEXT + b"z", TEXT[:-1] + b"?"], ids=len)
    def test_a_different_copy_is_an_error(self, dask_cluster, path, other):
        for copy in self.copies(dask_cluster):
            with open(copy, "wb") as file:
                file.write(other)
        with pytest.raises(fastwc.FastwcError, match=r"link\.txt: .* different on worker"):
            fastwc.count(path, cluster=dask_cluster.address)


def test_another_version_on_a_worker_is_an_error(expendable_cluster, write, tmp_path):
    write('__version__ = "0.0.1"', "old/fastwc/__init__.py")
    expendable_cluster.restore(0)
    expendable_cluster.add_workers(1, environment={"PYTHONPATH": str(tmp_path / "old")})
    message = rf"worker tcp://\S+: fastwc is 0\.0\.1 there, but {fastwc.__version__} here"
    try:
        with pytest.raises(fastwc.FastwcError, match=message):
            fastwc.top(write(TEXT), cluster=expendable_cluster.address)
    finally:
        expendable_cluster.restore(0)


@pytest.mark.sweep
def test_a_cluster_without_workers_is_an_error(expendable_cluster, write):
    expendable_cluster.restore(0)
    with pytest.raises(fastwc.FastwcError, match="the cluster has no workers"):
        fastwc.top(write(TEXT), cluster=expendable_cluster.address)


@pytest.mark.sweep
def test_a_scheduler_that_is_down_is_one_line(write, run):
    address = f"tcp://{HOST}:{free_ports(1)[0]}"
    message = run("top10", write(TEXT), "--cluster", address).failure()
    assert message == f"{address}: no Dask scheduler answers there: Connection refused"


def test_a_refusal_is_named_even_if_dasks_last_attempt_has_no_time(write, monkeypatch):
    monkeypatch.setattr("fastwc.runtime.cluster.connection._CONNECT_SECONDS", 1e-6)
    with pytest.raises(fastwc.FastwcError, match=r"answers there: Connection refused$"):
        fastwc.top(write(TEXT), cluster=f"tcp://{HOST}:{free_ports(1)[0]}")


@pytest.mark.sweep
def test_a_server_that_says_nothing_is_one_line(write, run):
    with socket.create_server((HOST, 0)) as silent:
        address = f"{HOST}:{silent.getsockname()[1]}"
        message = run("top10", write(TEXT), "--cluster", address).failure()
    assert message == f"{address}: no Dask scheduler answers there: timed out"


@pytest.mark.parametrize("cluster", [8786, "", f"ftp://{HOST}:1", f"tcp://{HOST}:port"])
def test_what_is_no_address_is_wrong_usage(write, cluster):
    with pytest.raises(ValueError, match="cluster") as caught:
        fastwc.top(write(TEXT), cluster=cluster)
    assert isinstance(caught.value, fastwc.FastwcError)


@contextmanager
def halfway(cluster, path, checkpoint):
    """Start the command, and hold it with some of its map tasks finished and others to come."""
    options = ["--cluster", cluster.address, "--checkpoint", checkpoint]
    options += ["--chunk-size", str(len(TEXT) // MAP_TASKS + 1)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "count", path, *options], **pipes) as command:
        try:
            cluster.wait_until(lambda: len([*checkpoint.glob("*/map.*.json")]) >= 4, command)
            command.send_signal(signal.SIGSTOP)
            assert not [*checkpoint.glob("*/reduce.*.json")]
            yield command
        finally:
            command.kill()


def go_on(command):
    command.send_signal(signal.SIGCONT)
    out, err = command.communicate(timeout=120)
    return Ending(command.returncode, out, err.decode())


@pytest.mark.sweep
def test_a_count_survives_one_worker_killed_and_another_frozen(expendable_cluster, write, tmp_path):
    expendable_cluster.restore(3)
    with halfway(expendable_cluster, write(TEXT), tmp_path / "kept") as command:
        expendable_cluster.workers[0].kill()
        expendable_cluster.workers[1].send_signal(signal.SIGSTOP)
        assert go_on(command).output() == tsv(oracle.count(TEXT))


def test_a_checkpoint_goes_on_after_the_scheduler_is_lost(dask_cluster, write, tmp_path, told):
    path, checkpoint = write(TEXT), tmp_path / "kept"
    with DaskCluster(tmp_path, workers=1) as lost, halfway(lost, path, checkpoint) as command:
        lost.scheduler.kill()
        message = go_on(command).failure()
    assert message == f"{lost.address}: the connection to the Dask scheduler was lost"

    finished = len([*checkpoint.glob("*/map.*.json")])
    counts = fastwc.count(path, cluster=dask_cluster.address, checkpoint=checkpoint)
    assert counts.most_common() == oracle.count(TEXT)
    assert f"map: {MAP_TASKS} tasks, {finished} reused" in told()


def test_records_are_read_by_the_workers(dask_cluster, write):
    text = "id,note,tree\n" + '1,"tall\n2,x,ash",elm\n2,low,oak\n' * 200 + "3,a,b,c\n"
    options = {"field": "tree", "where": "id < 2", "skip_invalid": True, "chunk_size": 500}
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped .* line 602"):
        counts = fastwc.count(write(text, "a.csv"), cluster=dask_cluster.address, **options)
    assert counts == {"elm": 200}


def test_models_and_a_table_in_memory_need_no_shared_files(dask_cluster):
    texts = [PROSE, CODE, SCRIPTS] * 20
    table, run = pa.table({"text": texts}), {"cluster": dask_cluster.address, "chunk_size": 4000}
    assert fastwc.count(table, tokens="o200k", **run) == count_pretokens("o200k", texts)
    vocabulary = fastwc.bpe(table, 400, **run)
    assert vocabulary.merges == fastwc.bpe(table, 400, kernel="python").merges
    tokens = fastwc.count(table, tokenizer=vocabulary, **run)
    assert tokens == fastwc.count(table, tokenizer=vocabulary, kernel="python")
