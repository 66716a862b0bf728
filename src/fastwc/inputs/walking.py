"""The files below a local folder, and the matches of a glob, at any depth and past any link."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from operator import attrgetter

from fastwc.errors import InputError, unreadable
from fastwc.inputs.picking import IGNORE_FILE, Picker

WILDCARD = re.compile(r"[*?[]")


def files_below(name: str, picker: Picker, start: str = "") -> Iterator[str]:
    """Yield the path of each file within a folder, without hidden entries and linked folders.

    `name` ends in a slash. `start` is the folder's own path, as the picker knows it.
    """
    stack = [("", _enter(name, start, picker))]
    while stack:
        folder, entries = stack[-1]
        for entry in entries:
            if entry.name[0] == ".":
                continue
            path = folder + entry.name
            try:
                if picker.takes_all and entry.is_file():
                    yield path
                elif entry.is_dir(follow_symlinks=False):
                    if picker.enters(f"{start}{path}/"):
                        path += "/"
                        stack.append((path, _enter(name + path, start + path, picker)))
                        break
                elif entry.is_symlink() and os.path.isdir(entry):
                    if picker.enters(f"{start}{path}/"):
                        picker.left_out.links.append(name + path)
                elif picker.takes_all or picker.opens(start + path):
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
    """Return what a glob matches, in order. From a `**` on, it passes over linked folders."""
    root = fixed_folder(pattern)
    found, follows_links = [root], True

    def children(folder: str, part: str) -> Iterator[os.DirEntry[str]]:
        for entry in _enter(folder, folder[len(root) :], picker):
            if part.startswith(".") or not entry.name.startswith("."):
                yield entry

    def descend(folder: str) -> Iterator[str]:
        waiting = [folder]
        while waiting:
            yield (folder := waiting.pop())
            for entry in children(folder, "*"):
                path = f"{folder}{entry.name}/"
                if not os.path.isdir(entry) or not picker.enters(path[len(root) :]):
                    continue
                if entry.is_symlink():
                    picker.left_out.links.append(path[:-1])
                else:
                    waiting.append(path)

    def step(folder: str, part: str) -> Iterator[str]:
        if not WILDCARD.search(part):
            _read_ignore_file(folder, folder[len(root) :], picker)
            yield from filter(os.path.lexists, [folder + part])
            return
        for entry in children(folder, part):
            is_passed = not follows_links and entry.is_symlink() and os.path.isdir(entry)
            if fnmatchcase(entry.name, part) and not is_passed:
                yield folder + entry.name

    for part in filter(None, pattern[len(root) :].split("/")):
        folders = [os.path.join(name, "") for name in found if os.path.isdir(name or ".")]
        if part == "**":
            follows_links = False
            found = list(dict.fromkeys(below for folder in folders for below in descend(folder)))
        else:
            found = [name for folder in folders for name in step(folder, part)]
    return sorted(filter(os.path.isdir, found) if pattern.endswith("/") else found)
