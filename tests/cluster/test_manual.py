"""A cluster that is started as the manual says, with TLS, counts for those with the key alone."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from servers import HOST, Server, free_ports, need

import fastwc

MANUAL = (Path(__file__).parents[2] / "docs" / "cluster.md").read_text("utf-8")
ENVIRONMENT = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def example(start):
    return re.search(rf"(?s)```\w+\n({start}.*?)```", MANUAL)[1]


def make_key(folder):
    """Make a key in a new folder, and return the variables that the manual sets."""
    need(shutil.which("openssl"), "openssl")
    folder.mkdir()
    listed = subprocess.check_output(["bash", "-ec", example("openssl") + "env"], cwd=folder)
    return dict(re.findall(r"^(DASK_\w+)=(.*)", os.fsdecode(listed), re.MULTILINE))


class ManualsCluster(Server):
    def start(self):
        need(shutil.which("taskset"), "taskset")
        self.tls = make_key(self.folder / "key")
        self.port, self._dashboard = free_ports(2)
        self.address = f"tls://{HOST}:{self.port}"
        script = self.adapt(example("dask scheduler")) + "wait"
        shell = self.launch("bash", "-c", script, env=ENVIRONMENT | self.tls)
        log = self.folder / "log"
        self.wait_until(lambda: log.read_text().count("Registered to:") == 2, shell)

    def adapt(self, text):
        """Use TLS, free ports, and the CPUs that this process may use."""
        cpus = ",".join(map(str, os.sched_getaffinity(0)))
        changes = {"tcp:": "tls:", "8786": self.port, "8787": self._dashboard, "0-1": cpus}
        return re.sub("|".join(changes), lambda match: str(changes[match[0]]), text)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ManualsCluster(tmp_path_factory.mktemp("manual")) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def path(write):
    return write("elm oak elm", "big.txt")


def test_the_command_counts(cluster, run):
    line = cluster.adapt(example("fastwc top10 big.txt"))
    ending = run(line, command=["bash", "-c"], env=ENVIRONMENT | cluster.tls)
    assert ending.output() == b"2\telm\n1\toak\n"


def test_a_client_lends_its_certificates(cluster, tmp_path, monkeypatch):
    from distributed import Security

    pem, key = (str(cluster.folder / "key" / name) for name in ("cluster.pem", "cluster.key"))
    names = {"security": Security(tls_ca_file=pem, tls_client_cert=pem, tls_client_key=key)}
    monkeypatch.chdir(tmp_path)
    exec(cluster.adapt(example("from distributed")).replace('")', '", security=security)'), names)
    assert list(names["ranking"]) == [("elm", 2), ("oak", 1)]


def test_a_caller_without_certificates_is_told_so(cluster, path):
    with pytest.raises(fastwc.FastwcError, match=r"cannot use tls://.*TLS"):
        fastwc.top(path, cluster=cluster.address)


def test_a_stranger_who_trusts_the_cluster_is_refused(cluster, path, tmp_path, run):
    trust = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
    theirs = ENVIRONMENT | make_key(tmp_path / "key") | {trust: cluster.tls[trust]}
    message = run("top1", path, "--cluster", cluster.address, env=theirs).failure()
    assert message.startswith(f"{cluster.address}: no Dask scheduler answers there")
