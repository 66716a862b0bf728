"""Worker processes as the parent sees them, and the idle ones that wait for the next job.

They are plain subprocesses, each with private pipes: no re-import of `__main__`, no listening port,
and no shared queue for one death to corrupt. One pipe, the *lifeline*, carries no data: a worker
ends when the parent's end of it closes.
"""

from __future__ import annotations

import atexit
import fcntl
import os
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.errors import JobError
from fastwc.runtime.pool import forking
from fastwc.runtime.pool.worker import serve

if TYPE_CHECKING:
    from subprocess import Popen

_BOOT = (
    "import sys; sys.path[:] = sys.argv[4:]; "
    "from fastwc.runtime.pool.worker import serve; serve(*map(int, sys.argv[1:4]))"
)
# There is a worker per CPU already; thread pools in each would only slow imports and take memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_PIPE_BYTES = 1 << 20


class Inheritance(NamedTuple):
    """What a worker takes from its parent as it starts. It is reused only while these are equal."""

    cwd: str
    sys_path: list[str]
    environment: dict[str, str]


def current_inheritance() -> Inheritance:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:  # The working folder has been deleted, but absolute paths still work.
        cwd = ""
    return Inheritance(cwd, [str(entry) for entry in sys.path], dict(os.environ))


class Worker:
    def __init__(self, inheritance: Inheritance) -> None:
        self.inheritance = inheritance
        try:
            self._start()
        except OSError as error:
            raise JobError(f"cannot start a worker: {error.strerror}; see `--workers`") from error
        _living.add(self)

    def _start(self) -> None:
        with ExitStack() as their_ends:
            requests, self.requests = _pipe(their_ends, we_write=True)
            replies, self.replies = _pipe(their_ends, we_write=False)
            lifeline, self._lifeline = _pipe(their_ends, we_write=True)
            self.process = _launch((requests, replies, lifeline), self.inheritance)
            if sys.platform == "linux":
                # Have Linux send SIGKILL to the worker's group when the lifeline closes. That works
                # even if the worker is stopped, or a task holds the GIL.
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self.process.pid)
                fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
                with suppress(OSError):
                    fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def is_usable(self) -> bool:
        """Whether it was neither killed nor stopped while it waited for a task."""
        return self.process.poll() is None and self._status()[:1] != [b"T"]

    def activity(self) -> object:
        """Return a value that keeps changing while the process uses a CPU."""
        if status := self._status():
            return status[11:13]
        import subprocess

        ask = ["ps", "-o", "state=", "-p", str(self.process.pid)]
        with suppress(OSError):
            if subprocess.run(ask, capture_output=True).stdout.strip().startswith(b"R"):
                return object()
        return None

    def _status(self) -> list[bytes]:
        """The fields of /proc/PID/stat from the state on, or none where there is no /proc."""
        try:
            with open(f"/proc/{self.process.pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()
        except OSError:
            return []

    def kill(self) -> None:
        """Kill the process, and any that its tasks have started."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> int:
        """End the process, and return its status. No other thread may be using the pipes."""
        self.kill()
        status = self.process.wait()
        _living.discard(self)
        for pipe in (self.requests, self.replies, self._lifeline):
            with suppress(OSError):
                pipe.close()
        return status

    def disown(self) -> None:
        """Close a fork's copy of the lifeline, which would keep the worker alive."""
        self._lifeline.close()
        self.process.returncode = 0


def _launch(pipes: tuple[int, int, int], inheritance: Inheritance) -> Popen[bytes] | forking.Fork:
    """Start a worker in its own process group, so that Ctrl-C reaches only the parent."""
    environment = _ONE_THREAD | inheritance.environment
    if forking.is_safe():
        return forking.Fork(partial(_serve_in, environment, pipes), keep=pipes)
    import subprocess

    return subprocess.Popen(
        [sys.executable, "-c", _BOOT, *map(str, pipes), *inheritance.sys_path],
        stdin=subprocess.DEVNULL,
        pass_fds=pipes,
        env=environment,
        start_new_session=True,
    )


def _serve_in(environment: dict[str, str], pipes: tuple[int, int, int]) -> None:
    os.environ.update(environment)
    serve(*pipes)


def _pipe(their_ends: ExitStack, we_write: bool) -> tuple[int, IO[bytes]]:
    """Return the worker's end, which `their_ends` closes in this process, and ours."""
    reading, writing = os.pipe()
    theirs, ours = (reading, writing) if we_write else (writing, reading)
    their_ends.callback(os.close, theirs)
    return theirs, open(ours, "wb" if we_write else "rb")


_living: set[Worker] = set()
_idle: list[Worker] = []
_idle_lock = threading.Lock()


def acquire(inheritance: Inheritance) -> Worker:
    """Take an idle worker, or start one."""
    with _idle_lock:
        worker = take_usable(_idle, inheritance)
    return worker or Worker(inheritance)


def take_usable(waiting: list[Worker], inheritance: Inheritance) -> Worker | None:
    """Pop a worker that can start a task at once. Close any that are dead, stopped or stale."""
    while waiting:
        worker = waiting.pop()
        if worker.inheritance == inheritance and worker.is_usable():
            return worker
        worker.close()
    return None


def release(worker: Worker) -> None:
    """Keep a worker for a later job."""
    with _idle_lock:
        _idle.append(worker)


def ids() -> list[int]:
    """The process ids of this process's workers."""
    return [worker.process.pid for worker in _living]


@atexit.register
def end_all() -> None:
    """End every worker of this process."""
    workers = list(_living)
    for worker in workers:
        worker.kill()
    for worker in workers:
        worker.process.wait()
    end_idle()


def end_idle() -> None:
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
