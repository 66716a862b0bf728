"""A job's private temporary folder.

The job holds a lock on its folder, which the system drops however the job ends. So a later job
can tell the folders of killed jobs from those in use, and removes them.
"""

from __future__ import annotations

import fcntl
import itertools
import os
import shutil
import tempfile
from contextlib import suppress

from fastwc.errors import JobError

_PREFIX = "fastwc-job-"
_MARK = "locked"  # made only once the lock is held; a folder without it is not ours to remove


class Scratch:
    def __init__(self, temp_dir: str | None) -> None:
        self.parent = os.path.abspath(temp_dir or tempfile.gettempdir())
        try:
            _sweep(self.parent)
            self.path = tempfile.mkdtemp(prefix=_PREFIX, dir=self.parent)
        except OSError as error:
            raise JobError(
                f"{self.parent}: cannot hold temporary files: {error.strerror}; see --temp-dir"
            ) from error
        self._names = itertools.count()
        self._lock = os.open(self.path, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        with suppress(OSError):  # A full disk is reported by the first write that matters.
            open(os.path.join(self.path, _MARK), "x").close()

    def new_path(self) -> str:
        """Name a file or folder that does not exist yet."""
        return os.path.join(self.path, str(next(self._names)))

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._lock)


def _sweep(parent: str) -> None:
    for name in os.listdir(parent):
        folder = os.path.join(parent, name)
        if name.startswith(_PREFIX) and os.path.exists(os.path.join(folder, _MARK)):
            with suppress(OSError):
                lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if os.fstat(lock).st_uid == os.getuid():
                        shutil.rmtree(folder)
                finally:
                    os.close(lock)
