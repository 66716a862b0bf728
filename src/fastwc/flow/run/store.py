"""Partitions that outlive their job, on the caller's disk."""

from __future__ import annotations

import os
import weakref

from fastwc.flow.run.frames import FrameFile
from fastwc.runtime.scratch import Scratch


class PartitionStore:
    """Owns files moved out of a job's scratch folder, and removes them when garbage-collected."""

    def __init__(self, temp_dir: str | None) -> None:
        self._scratch = Scratch(temp_dir)
        weakref.finalize(self, self._scratch.close)
        self.files: list[FrameFile] = []
        # The classes pickled by value in the files. Each run pickles them again, since their
        # attributes may have changed after the files were written.
        self.classes: set[type] = set()

    def add(self, path: str) -> None:
        self.files.append(FrameFile(self._scratch.new_path()))
        os.rename(path, self.files[-1].path)
