"""Folders of output: a file for each partition."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager

from fastwc.errors import UsageError
from fastwc.flow.run.side_files import FilePath
from fastwc.runtime import atomic


def part_name(number: int) -> str:
    return f"part-{number:05}"


def new_folder(folder: FilePath) -> AbstractContextManager[str]:
    """Name a hidden file for the block to make a folder of. That then appears as `folder`."""
    if not isinstance(folder, str | os.PathLike) or folder == "" or "://" in str(folder):
        raise UsageError(f"the output must be the path of a local folder, not {folder!r}")
    name = os.path.expanduser(folder)
    with atomic.blaming(name):
        if os.path.exists(name) and not _can_be_replaced(os.path.realpath(name)):
            raise UsageError(f"{folder}: already exists; remove it, or name a new folder")
    return atomic.drafting(name)


def fill(draft: str, folder: FilePath, parts: Iterable[str], suffix: str = "") -> None:
    """Make the draft of a folder, and move files into it."""
    with atomic.blaming(os.fspath(folder)):
        os.mkdir(draft)
    for number, path in enumerate(parts):  # The flow runs here, and its errors are its own.
        with atomic.blaming(os.fspath(folder)):
            shutil.move(path, os.path.join(draft, part_name(number) + suffix))


def _can_be_replaced(path: str) -> bool:
    in_use = os.path.ismount(path) or os.path.samefile(path, os.curdir)
    return os.path.isdir(path) and not os.listdir(path) and not in_use
