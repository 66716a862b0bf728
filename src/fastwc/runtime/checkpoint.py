"""Finished tasks, kept so that the same job can go on after a crash.

Everything is plain data, in the subfolder `.fastwc-checkpoint`. That is hidden, so that a count of
the folder around it passes it by.

    lock                held by the job that is using the checkpoint
    job.json            the format version, the job's fingerprint, and its plan
    STAGE.INDEX.json    a task's value, and the size and CRC-32 of each of its parts
    STAGE.INDEX.N.part  its parts

A record is written after its parts are on disk, and is believed only if it and they still match
their checksums. Whatever does not is simply done again.
"""

from __future__ import annotations

import fcntl
import hashlib
import io
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fastwc.errors import JobError
from fastwc.runtime.report import Report
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.task import Outcome

_VERSION = 1
_OURS = re.compile(r"(job|[a-z-]+\.\d+)\.json(\.draft)?|[a-z-]+\.\d+\.\d+\.part")


class Checkpoint:
    def __init__(self, folder: str, scratch: Scratch, report: Report) -> None:
        self._name = folder
        self._folder = os.path.join(folder, ".fastwc-checkpoint")
        self._scratch = scratch
        self._report = report
        self._job = ""
        with self._blaming():
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._lock = io.FileIO(os.path.join(self._folder, "lock"), "a")
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.close()
                raise JobError(f"{folder}: another job is using this checkpoint") from None

    def adopt(self, identity: object, plan: dict[str, Any]) -> dict[str, Any]:
        """Return the plan of an earlier run of the same job, or start afresh with `plan`."""
        ours: dict[str, Any] = {"version": _VERSION, "fingerprint": _digest(identity)}
        job = self._read("job")
        if not job or not ours.items() <= job.items():
            if os.path.exists(self._path("job", "json")):
                cause = "the input, the options or the release changed" if job else "it is damaged"
                self._report.tell(f"checkpoint: {cause}; starting afresh")
            job = ours | {"plan": plan}
            with self._blaming():
                self._remove_all()
                self._write("job", job)
        self._job = _digest(job)
        return dict(job["plan"])

    def load(self, stage: str, index: int, basis: int) -> Outcome | None:
        name = f"{stage}.{index}"
        if not os.path.exists(self._path(name, "json")):
            return None
        record = self._read(name)
        if record and record["task"] == [self._job, name]:
            if record.get("basis", 0) != basis:
                return None
            paths = [self._path(name, f"{n}.part") for n in range(len(record["parts"]))]
            if _are_whole(paths, record["parts"]):
                # The job frees parts as it goes, so it gets links, never the kept files.
                return Outcome(record["value"], [self._lend(path) for path in paths])
        self._report.tell(f"checkpoint: task {name} is damaged; doing it again")
        return None

    def save(self, stage: str, index: int, basis: int, value: object, paths: Sequence[str]) -> None:
        name = f"{stage}.{index}"
        parts = [*map(_checksum, paths)]
        record = {"task": [self._job, name], "basis": basis, "value": value, "parts": parts}
        with self._blaming():
            try:
                for number, path in enumerate(paths):
                    _keep(path, self._path(name, f"{number}.part"))
                self._write(name, record)
            except OSError:
                self._remove_all(f"{name}.")  # Half a task is of no use, and may fill the disk.
                raise

    def close(self) -> None:
        self._lock.close()

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise JobError(f"{self._name}: cannot hold a checkpoint: {error.strerror}") from error

    def _lend(self, path: str) -> str:
        link = self._scratch.new_path()
        os.symlink(path, link)
        return link

    def _path(self, name: str, extension: str) -> str:
        return os.path.join(self._folder, f"{name}.{extension}")

    def _remove_all(self, prefix: str = "") -> None:
        for name in os.listdir(self._folder):
            if name.startswith(prefix) and _OURS.fullmatch(name):
                os.unlink(os.path.join(self._folder, name))

    def _read(self, name: str) -> dict[str, Any] | None:
        try:
            with open(self._path(name, "json"), "rb") as file:
                stored = json.load(file)
            return dict(stored["record"]) if stored["sha256"] == _digest(stored["record"]) else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def _write(self, name: str, record: object) -> None:
        draft = self._path(name, "json.draft")
        with open(draft, "w", encoding="ascii") as file:
            file.write(json.dumps({"sha256": _digest(record), "record": record}))
        _sync(draft)
        os.rename(draft, self._path(name, "json"))
        _sync(self._folder)


def installed_code() -> str:
    """A digest of fastwc itself, for a job's identity.

    Two checkouts can share a version number, and yet hash tokens or lay out parts differently.
    """
    import _fastwc

    packages = [Path(__file__).parents[1], Path(_fastwc.__file__).parent]
    paths = (path for package in packages for path in sorted(package.rglob("*")))
    files = [path for path in paths if path.suffix in (".py", ".so")]
    return _digest([_checksum(str(path)) for path in files])


def _keep(path: str, kept: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(kept)  # A part is never overwritten, as an earlier result may have it mapped.
    try:
        os.link(path, kept)
    except OSError:
        shutil.copyfile(path, kept)
    _sync(kept)


def _sync(path: str) -> None:
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _are_whole(paths: Sequence[str], checksums: list[list[int]]) -> bool:
    try:
        return [*map(_checksum, paths)] == checksums
    except OSError:
        return False


def _checksum(path: str) -> list[int]:
    crc = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return [file.tell(), crc]
