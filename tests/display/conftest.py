import os
import tempfile

import pytest
from jupyter_client import KernelManager


@pytest.fixture
def manager(tmp_path):
    """A real Jupyter kernel, started in `tmp_path` and reached through local sockets."""
    # A socket's path must be short, and `tmp_path` is not.
    with tempfile.TemporaryDirectory() as folder:
        manager = KernelManager(
            transport="ipc", ip=f"{folder}/socket", connection_file=f"{folder}/kernel.json"
        )
        environment = os.environ | {"IPYTHONDIR": folder, "TMPDIR": str(tmp_path)}
        environment.pop("MPLBACKEND", None)
        manager.start_kernel(cwd=tmp_path, env=environment)
        try:
            yield manager
        finally:
            manager.shutdown_kernel(now=True)
