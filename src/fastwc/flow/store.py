"""Partitions that outlive their job, on the caller's disk."""

from __future__ import annotations

import os
import weakref

from fastwc.flow.frames import FrameFile
from fastwc.runtime.scratch import Scratch


class PartitionStore:
    """Takes over files of a job's scratch folder, and removes them when it is itself dropped."""

    def __init__(self, temp_dir: str | None) -> None:
        self._scratch = Scratch(temp_dir)
        weakref.finalize(self, self._scratch.close)
        self.files: list[FrameFile] = []
        # Each run sends these anew: their variables may have changed since the files were written.
        self.classes: set[type] = set()

    def add(self, path: str) -> None:
        self.files.append(FrameFile(self._scratch.new_path()))
        os.rename(path, self.files[-1].path)
