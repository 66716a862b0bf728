"""A quicker start for the command's first workers: a fork has its imports done already.

Forking is safe only in a process with no other threads, whose state is all fastwc's own. So only
the command allows it, and the library, which may be in a notebook, never does.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

_allowed = False


def allow() -> None:
    global _allowed
    _allowed = sys.platform == "linux"


def is_safe() -> bool:
    with suppress(OSError):
        return _allowed and len(os.listdir("/proc/self/task")) == 1
    return False


class Fork:
    """Calls `run` in a process group of its own. It mimics `Popen` as the pool uses it."""

    def __init__(self, run: Callable[[], None], keep: Sequence[int]) -> None:
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid:
            with suppress(OSError):  # Parent and child both do this, as either may run first.
                os.setpgid(self.pid, self.pid)
            return
        try:
            os.setpgid(0, 0)
            _start_afresh(keep)
            run()
        finally:
            os._exit(1)

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int:
        return self._reap(0) or 0

    def _reap(self, flags: int) -> int | None:
        if self.returncode is None:
            with suppress(ChildProcessError):  # Another thread has reaped the process.
                pid, status = os.waitpid(self.pid, flags)
                self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode


def _start_afresh(keep: Sequence[int]) -> None:
    """Close the descriptors inherited from the parent, and reset its signal handlers."""
    # Collecting one of the parent's file objects would close a descriptor that has been reused.
    gc.freeze()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    for fd in {*map(int, os.listdir("/proc/self/fd"))} - {1, 2, *keep}:
        with suppress(OSError):
            os.close(fd)
