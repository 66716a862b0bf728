"""Partitions that outlive their job, on the caller's disk."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable

from fastwc.flow.frames import FrameFile
from fastwc.runtime.scratch import Scratch


class Store:
    """Takes over files of a job's scratch folder, and removes them when it is itself dropped."""

    def __init__(self, paths: Iterable[str], temp_dir: str | None) -> None:
        scratch = Scratch(temp_dir)
        weakref.finalize(self, scratch.close)
        self.files: list[FrameFile] = []
        for path in paths:
            self.files.append(FrameFile(scratch.new_path()))
            os.rename(path, self.files[-1].path)
