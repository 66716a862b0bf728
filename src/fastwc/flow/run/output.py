"""Folders of output, with a file for each partition, and items as the lines of such a file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from fastwc.errors import UsageError
from fastwc.flow.plan.step import Step, brief
from fastwc.flow.run.frames import batches
from fastwc.flow.run.side_files import FilePath
from fastwc.runtime import atomic
from fastwc.tokens.text import decode, encode


def part_name(number: int) -> str:
    return f"part-{number:05}"


def new_folder(folder: FilePath) -> AbstractContextManager[str]:
    """Yield a hidden path for a draft folder, which is renamed to `folder` on success."""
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
    for number, path in enumerate(parts):  # This runs the flow, whose errors are not reworded.
        with atomic.blaming(os.fspath(folder)):
            shutil.move(path, os.path.join(draft, part_name(number) + suffix))


def _can_be_replaced(path: str) -> bool:
    in_use = os.path.ismount(path) or os.path.samefile(path, os.curdir)
    return os.path.isdir(path) and not os.listdir(path) and not in_use


def write_lines(path: str, items: Iterable[Any], step: Step) -> None:
    with open(path, "wb") as file:
        for batch, _ in batches(items):
            text = "\n".join([*(_line(item, step) for item in batch), ""])
            try:
                file.write(encode(text))
            except UnicodeEncodeError as error:
                half = text[error.start]
                raise UsageError(f"{step}: an item holds {half!r}, half a surrogate pair") from None


def _line(item: Any, step: Step) -> str:
    """Return an item as one line, with tabs between the members of a tuple."""
    line = "\t".join(map(_field, item)) if isinstance(item, tuple) else _field(item)
    if "\n" in line or "\r" in line:
        raise UsageError(
            f"{step}: {brief(line)} would not be one line; strip the line end, or use json.dumps"
        )
    return line


def _field(value: object) -> str:
    return decode(value) if isinstance(value, bytes) else str(value)
