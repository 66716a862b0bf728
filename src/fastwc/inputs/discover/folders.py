"""The files below a local folder, at any depth and past any link."""

from __future__ import annotations

import os
from collections.abc import Iterator
from operator import attrgetter

from fastwc.errors import InputError, unreadable
from fastwc.inputs.discover.file_filter import IGNORE_FILE, Picker
from fastwc.inputs.discover.globs import Tree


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


class LocalTree(Tree[str]):
    """An entry is a path that starts with `root`, which is where the picker's paths start."""

    def __init__(self, root: str, picker: Picker) -> None:
        self._start, self._picker = len(root), picker

    def is_folder(self, entry: str) -> bool:
        return os.path.isdir(entry or os.curdir)

    def children(self, folder: str) -> Iterator[tuple[str, str]]:
        entries = _enter(name := os.path.join(folder, ""), name[self._start :], self._picker)
        return ((entry.name, name + entry.name) for entry in entries)

    def with_subfolders(self, folder: str) -> list[str]:
        name = os.path.join(folder, "")
        paths = files_below(name, self._picker, name[self._start :], folders=True)
        return [name + path for path in ["", *paths]]

    def named(self, folder: str, name: str) -> Iterator[str]:
        """The folder is not listed, since the user may lack the right to list it."""
        _read_ignore_file(folder := os.path.join(folder, ""), folder[self._start :], self._picker)
        return filter(os.path.lexists, [folder + name])
