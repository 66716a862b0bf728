"""The manual's way to set up TLS works, and keeps others out."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from servers import DaskCluster, need

import fastwc

MANUAL = Path(__file__).parents[2] / "docs" / "cluster.md"


def follow_manual(folder):
    """Make a key in a new folder, and return the variables that the manual sets."""
    need(shutil.which("openssl"), "openssl")
    [script] = re.findall(r"(?s)```sh\n(openssl .*?)```", MANUAL.read_text("utf-8"))
    folder.mkdir()
    listed = subprocess.check_output(["bash", "-ec", f"{script}env"], cwd=folder, text=True)
    return dict(re.findall(r"^(DASK_\w+)=(.*)", listed, re.MULTILINE))


def test_only_those_with_the_key_can_count(tmp_path, write, run):
    from distributed import Client, Security

    path, ours = write("elm oak elm"), follow_manual(tmp_path / "ours")
    with DaskCluster(tmp_path, workers=1, environment=ours, protocol="tls") as cluster:
        ending = run("top1", path, "--cluster", cluster.address, env=os.environ | ours)
        assert ending.output() == b"2\telm\n"

        pem, key = str(tmp_path / "ours/cluster.pem"), str(tmp_path / "ours/cluster.key")
        security = Security(tls_ca_file=pem, tls_client_cert=pem, tls_client_key=key)
        with Client(cluster.address, security=security, set_as_default=False) as client:
            assert list(fastwc.top(path, 1, cluster=client)) == [("elm", 2)]

        with pytest.raises(fastwc.FastwcError, match=r"(?i)cannot use tls://.*TLS"):
            fastwc.top(path, cluster=cluster.address)

        # This stranger trusts the cluster's certificate, so it is the cluster that refuses.
        theirs = follow_manual(tmp_path / "theirs") | {"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": pem}
        message = run("top1", path, "--cluster", cluster.address, env=os.environ | theirs).failure()
        assert message.startswith(f"{cluster.address}: no Dask scheduler answers there")
