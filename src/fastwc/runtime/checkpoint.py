"""Finished tasks, kept so that the same job can go on after a crash.

Everything is in the subfolder `fastwc-checkpoint`, and is plain data:

    job.json            the format version, the job's fingerprint, and its plan
    STAGE.INDEX.json    a task's value, and the size and CRC-32 of each of its parts
    STAGE.INDEX.N.part  its parts

A record is written after its parts are on disk, and is believed only if it and they still match
their checksums. Whatever does not is simply done again.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Sequence
from typing import Any

from fastwc.errors import JobError
from fastwc.runtime.report import Report
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.task import Outcome

_VERSION = 1
_OURS = re.compile(r"(job|[a-z]+\.\d+)\.json(\.draft)?|[a-z]+\.\d+\.\d+\.part")


class Checkpoint:
    def __init__(self, folder: str, scratch: Scratch, report: Report) -> None:
        self.folder = os.path.join(folder, "fastwc-checkpoint")
        self._scratch = scratch
        self._report = report
        self._job = ""
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            self._lock = os.open(self.folder, os.O_RDONLY)
        except OSError as error:
            raise JobError(f"{folder}: cannot hold a checkpoint: {error.strerror}") from error
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise JobError(f"{folder}: another job is using this checkpoint") from None

    def adopt(self, identity: object, plan: dict[str, Any]) -> dict[str, Any]:
        """Return the plan of an earlier run of the same job, or start afresh with `plan`."""
        fingerprint = _digest(identity)
        job = self._read("job")
        if job and job["version"] > _VERSION:
            raise JobError(f"{self.folder}: this checkpoint is from a newer version of fastwc")
        if not job or job["fingerprint"] != fingerprint:
            if job:
                self._report.tell("checkpoint: the input or the options changed; starting afresh")
            for name in filter(_OURS.fullmatch, os.listdir(self.folder)):
                os.unlink(os.path.join(self.folder, name))
            job = {"version": _VERSION, "fingerprint": fingerprint, "plan": plan}
            self._write("job", job)
        self._job = _digest(job)
        return dict(job["plan"])

    def load(self, stage: str, index: int) -> Outcome | None:
        name = f"{stage}.{index}"
        if not os.path.exists(self._path(name, "json")):
            return None
        record = self._read(name)
        if record and record["task"] == [self._job, name]:
            paths = [self._path(name, f"{n}.part") for n in range(len(record["parts"]))]
            if all(map(os.path.isfile, paths)) and [*map(_checksum, paths)] == record["parts"]:
                # The job frees parts as it goes, so it gets links, never the kept files.
                return Outcome(record["value"], [self._lend(path) for path in paths])
        self._report.tell(f"checkpoint: task {name} is damaged; doing it again")
        return None

    def save(self, stage: str, index: int, value: object, paths: Sequence[str]) -> None:
        name = f"{stage}.{index}"
        for number, path in enumerate(paths):
            kept = self._path(name, f"{number}.part")
            if os.path.lexists(kept):
                os.unlink(kept)
            try:
                os.link(path, kept)
            except OSError:
                shutil.copyfile(path, kept)
            with open(kept, "rb") as file:
                os.fsync(file.fileno())
        parts = [_checksum(path) for path in paths]
        self._write(name, {"task": [self._job, name], "value": value, "parts": parts})

    def close(self) -> None:
        os.close(self._lock)

    def _lend(self, path: str) -> str:
        link = self._scratch.new_path()
        os.symlink(path, link)
        return link

    def _path(self, name: str, extension: str) -> str:
        return os.path.join(self.folder, f"{name}.{extension}")

    def _read(self, name: str) -> Any:
        try:
            with open(self._path(name, "json"), "rb") as file:
                stored = json.load(file)
            return stored["record"] if stored["sha256"] == _digest(stored["record"]) else None
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def _write(self, name: str, record: object) -> None:
        with open(self._path(name, "json.draft"), "w", encoding="ascii") as file:
            file.write(json.dumps({"sha256": _digest(record), "record": record}))
            file.flush()
            os.fsync(file.fileno())
        os.rename(file.name, self._path(name, "json"))
        os.fsync(self._lock)


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _checksum(path: str) -> list[int]:
    crc = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return [file.tell(), crc]
