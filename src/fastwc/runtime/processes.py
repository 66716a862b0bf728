"""Worker processes as the parent sees them, and the idle ones that wait for the next job.

They are plain subprocesses, each with private pipes: no fork (a notebook has threads), no
re-import of `__main__`, no listening port, and no shared queue for one death to corrupt.
"""

from __future__ import annotations

import atexit
import fcntl
import os
import subprocess
import sys
import threading
from contextlib import suppress

from fastwc.errors import JobError

_BOOT = (
    "import sys; sys.path[:] = sys.argv[4:]; "
    "from fastwc.runtime.worker import serve; serve(*map(int, sys.argv[1:4]))"
)
# There is a worker per CPU already; thread pools in each would only slow imports and take memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_PIPE_BYTES = 1 << 20

Setting = tuple[str, list[str], dict[str, str]]


def current_setting() -> Setting:
    """What a new worker would inherit. A worker that inherited something else is not reused."""
    return os.getcwd(), [str(entry) for entry in sys.path], dict(os.environ)


class Worker:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        _, path, environment = setting
        (requests, requests_end), (replies_end, replies) = os.pipe(), os.pipe()
        lifeline, lifeline_end = os.pipe()
        self.requests = open(requests_end, "wb")  # noqa: SIM115 - closed by `close`
        self.replies = open(replies_end, "rb")  # noqa: SIM115
        self._lifeline = open(lifeline_end, "wb", buffering=0)  # noqa: SIM115
        theirs = (requests, replies, lifeline)
        if sys.platform == "linux":
            with suppress(OSError):
                fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, *map(str, theirs), *path],
                stdin=subprocess.DEVNULL,
                pass_fds=theirs,
                env=_ONE_THREAD | environment,
                start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers.
            )
        except OSError as error:
            raise JobError(f"cannot start a worker: {error.strerror}; see --workers") from error
        finally:
            for fd in theirs:
                os.close(fd)
        _living.add(self)

    def cpu_ticks(self) -> list[bytes]:
        """The CPU time used so far, where the system tells it cheaply."""
        try:
            with open(f"/proc/{self.process.pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()[11:13]
        except OSError:
            return []

    def close(self) -> int:
        """End the process, and return its status. No other thread may be using the pipes."""
        self.process.kill()
        status = self.process.wait()
        _living.discard(self)
        for pipe in (self.requests, self.replies, self._lifeline):
            with suppress(OSError):
                pipe.close()
        return status

    def disown(self) -> None:
        """In a fork of the parent: let go, or the worker would live as long as the fork."""
        self._lifeline.close()
        self.process.returncode = 0


_living: set[Worker] = set()
_idle: list[Worker] = []
_idle_lock = threading.Lock()


def hire(setting: Setting) -> Worker:
    """Take an idle worker, or start one."""
    with _idle_lock:
        while _idle:
            worker = _idle.pop()
            if worker.setting == setting and worker.process.poll() is None:
                return worker
            worker.close()
    return Worker(setting)


def rest(worker: Worker) -> None:
    """Keep a worker for a later job."""
    with _idle_lock:
        _idle.append(worker)


@atexit.register
def end_all() -> None:
    """End every worker of this process."""
    workers = list(_living)
    for worker in workers:
        worker.process.kill()
    for worker in workers:
        worker.process.wait()
    with _idle_lock:
        while _idle:
            _idle.pop().close()


def _after_fork() -> None:
    global _idle_lock
    for worker in _living:
        worker.disown()
    _living.clear()
    _idle.clear()
    _idle_lock = threading.Lock()


os.register_at_fork(after_in_child=_after_fork)
