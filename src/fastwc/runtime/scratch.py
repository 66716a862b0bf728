"""Private temporary folders, which do not pile up even when their owners are killed.

    .fastwc-RANDOM/lock    locked by the owning process; unlocked however that process ends
    .fastwc-RANDOM/files/  the content

Making a folder removes its siblings whose lock is free. The name starts with a dot, so that a count
of the parent folder skips it.
"""

from __future__ import annotations

import atexit
import fcntl
import io
import itertools
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO

from fastwc.errors import JobError, is_full_disk

_OURS = re.compile(r"\.fastwc-[0-9a-f]{16}")


class PrivateFolder:
    def __init__(self, parent: str) -> None:
        _sweep(parent)
        self._owner = os.getpid()
        self._root = ""
        self._lock: io.FileIO | None = None
        atexit.register(self.close)  # An interrupt can land where no `with` block covers it.
        try:
            while not self._claim(parent):
                if self._lock:
                    self._lock.close()
            self.path = os.path.join(self._root, "files")
            os.mkdir(self.path)
        except OSError:
            self.close()
            raise

    def _claim(self, parent: str) -> bool:
        """Make a folder and lock it. Return false if another process swept it in between."""
        self._root = os.path.join(parent, f".fastwc-{os.urandom(8).hex()}")
        os.mkdir(self._root, 0o700)
        lock = os.path.join(self._root, "lock")
        with suppress(FileNotFoundError):
            self._lock = io.FileIO(lock, "x")
            with suppress(OSError):  # Where files cannot be locked, nothing is swept either.
                fcntl.flock(self._lock, fcntl.LOCK_EX)
        return os.path.exists(lock)

    def close(self) -> None:
        if self._lock:
            self._lock.close()
        # A fork must leave its parent's folder alone.
        if self._root and self._owner == os.getpid():
            _remove(self._root)
        atexit.unregister(self.close)


class Scratch(PrivateFolder):
    """Where a job keeps its parts."""

    def __init__(self, temp_dir: str | None) -> None:
        self.parent = os.path.abspath(temp_dir or _default_parent())
        self._names = itertools.count()
        try:
            super().__init__(self.parent)
        except OSError as error:
            raise self.refusal(error) from error

    def new_path(self) -> str:
        """Name a file or folder that does not exist yet."""
        return os.path.join(self.path, str(next(self._names)))

    def refusal(self, error: OSError) -> JobError:
        """Restate the error of a write to this folder."""
        cause = error.strerror
        return JobError(f"{self.parent}: cannot hold temporary files: {cause}; see `--temp-dir`")


@contextmanager
def temporary_path(temp_dir: str | None) -> Iterator[str]:
    """Name a file for work that the caller does outside a job. A full disk is named."""
    with closing(Scratch(temp_dir)) as scratch:
        try:
            yield scratch.new_path()
        except OSError as error:
            if is_full_disk(error):
                raise scratch.refusal(error) from error
            raise


@contextmanager
def temporary_file(temp_dir: str | None) -> Iterator[IO[bytes]]:
    with temporary_path(temp_dir) as path, open(path, "w+b") as file:
        yield file


def _default_parent() -> str:
    """Return `tempfile.gettempdir()`. That module is slow to import, and mostly says /tmp."""
    is_chosen = "tempfile" in sys.modules or os.environ.keys() & {"TMPDIR", "TEMP", "TMP"}
    if not is_chosen and os.access("/tmp", os.W_OK | os.X_OK):
        return "/tmp"
    import tempfile

    return tempfile.gettempdir()


def _sweep(parent: str) -> None:
    with suppress(OSError):
        for name in filter(_OURS.fullmatch, os.listdir(parent)):
            with suppress(OSError):
                _remove_if_abandoned(os.path.join(parent, name))


def _remove_if_abandoned(root: str) -> None:
    status = os.lstat(root)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid():
        return
    try:
        with io.FileIO(os.path.join(root, "lock"), "r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(root)
    except FileNotFoundError:
        os.rmdir(root)


def _remove(root: str) -> None:
    """Remove the lock after the content, so that a later sweep finishes an interrupted removal."""
    try:
        for name in os.listdir(files := os.path.join(root, "files")):
            _remove_flat(os.path.join(files, name))
        os.rmdir(files)
    except OSError:
        import shutil  # This import takes a twentieth of a small count's time.

        shutil.rmtree(files, ignore_errors=True)
    with suppress(OSError):
        os.unlink(os.path.join(root, "lock"))
    with suppress(OSError):
        os.rmdir(root)


def _remove_flat(folder: str) -> None:
    """Remove a folder that holds only files, as that of a task does. No link is followed."""
    fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        for name in os.listdir(fd):
            os.unlink(name, dir_fd=fd)
    finally:
        os.close(fd)
    os.rmdir(folder)
