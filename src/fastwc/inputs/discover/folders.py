"""The files below a local folder, and the matches of a glob, at any depth and past any link."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from operator import attrgetter

from fastwc.errors import InputError, unreadable
from fastwc.inputs.discover.file_filter import IGNORE_FILE, Picker

WILDCARD = re.compile(r"[*?[]")


def files_below(name: str, picker: Picker, start: str = "", folders: bool = False) -> Iterator[str]:
    """Yield the path of each file within a folder, or else of each folder. None is hidden.

    `name` ends in a slash. `start` is the folder's own path, as the picker knows it.
    A link is followed once, and never into a folder that is still being walked.
    """
    stack = [("", os.path.realpath(name), _enter(name, start, picker))]
    links: set[str] = set()
    while stack:
        folder, real_folder, entries = stack[-1]
        for entry in entries:
            if entry.name[0] == ".":
                continue
            path = folder + entry.name
            try:
                if picker.takes_all and not folders and entry.is_file():
                    yield path
                elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                    real, path = os.path.join(real_folder, entry.name), f"{path}/"
                    if real in links or not picker.enters(start + path):
                        continue
                    if entry.is_symlink():
                        links.add(real)
                        real = os.path.realpath(real)
                    if not links or all(real != walked for _, walked, _ in stack):
                        yield from [path] if folders else ()
                        stack.append((path, real, _enter(name + path, start + path, picker)))
                        break
                elif not folders and picker.opens(start + path):
                    if entry.is_file():
                        yield path
                    else:
                        entry.stat()  # A broken link is a missing file.
            except InputError:
                raise
            except OSError as error:
                raise unreadable(name + path, error) from error
        else:
            stack.pop()


def _enter(name: str, path: str, picker: Picker) -> Iterator[os.DirEntry[str]]:
    _read_ignore_file(name, path, picker)
    try:
        return iter(sorted(os.scandir(name or os.curdir), key=attrgetter("name")))
    except OSError as error:
        raise unreadable(name.rstrip("/") or name, error) from error


def _read_ignore_file(folder: str, path: str, picker: Picker) -> None:
    if picker.reads_ignore_files and os.path.isfile(folder + IGNORE_FILE):
        try:
            with open(folder + IGNORE_FILE, "rb") as file:
                picker.add_ignore_file(path, file.read())
        except OSError as error:
            raise unreadable(folder + IGNORE_FILE, error) from error


def fixed_folder(pattern: str) -> str:
    """Return the folders of a glob that come before its first wildcard, with their slash."""
    return pattern[: WILDCARD.split(pattern, 1)[0].rfind("/") + 1]


def matches(pattern: str, picker: Picker) -> list[str]:
    """Return what a glob matches, in order."""
    root = fixed_folder(pattern)
    found = [root]

    def step(folder: str, part: str) -> Iterator[str]:
        start = folder[len(root) :]
        if part == "**":
            yield folder
            yield from (folder + path for path in files_below(folder, picker, start, folders=True))
        elif WILDCARD.search(part):
            for entry in _enter(folder, start, picker):
                if (part[0] == "." or entry.name[0] != ".") and fnmatchcase(entry.name, part):
                    yield folder + entry.name
        else:
            _read_ignore_file(folder, start, picker)
            yield from filter(os.path.lexists, [folder + part])

    for part in filter(None, pattern[len(root) :].split("/")):
        folders = [os.path.join(name, "") for name in found if os.path.isdir(name or ".")]
        found = list(dict.fromkeys(name for folder in folders for name in step(folder, part)))
    return sorted(filter(os.path.isdir, found) if pattern.endswith("/") else found)
