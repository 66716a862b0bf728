"""A folder of output that appears whole or not at all."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from fastwc.errors import OutputError, UsageError
from fastwc.flow.side_files import FilePath


def part_name(number: int) -> str:
    return f"part-{number:05}"


@contextmanager
def new_folder(folder: FilePath) -> Iterator[str]:
    """Yield a hidden folder to fill, and then rename it to `folder`. No file is overwritten."""
    if not isinstance(folder, str | os.PathLike) or folder == "" or "://" in str(folder):
        raise UsageError(f"the output must be the path of a local folder, not {folder!r}")
    target = os.path.realpath(os.path.expanduser(folder))
    with writing_to(folder):
        if os.path.exists(target) and not _can_be_replaced(target):
            raise UsageError(f"{folder}: already exists; remove it, or name a new folder")
        holder = tempfile.TemporaryDirectory(prefix=".fastwc-", dir=os.path.dirname(target))
    with holder:
        draft = os.path.join(holder.name, "draft")
        os.mkdir(draft)  # `holder` is private to the user; this gets the usual permissions.
        yield draft
        with writing_to(folder):
            os.rename(draft, target)


@contextmanager
def writing_to(folder: FilePath) -> Iterator[None]:
    """Blame the output folder, and not the temporary one, for a full disk or the like."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{folder}: cannot be written: {error.strerror}") from error


def _can_be_replaced(path: str) -> bool:
    in_use = os.path.ismount(path) or os.path.samefile(path, os.curdir)
    return os.path.isdir(path) and not os.listdir(path) and not in_use
