"""Which files of a folder or an archive are read: `--include`, `--exclude` and `--gitignore`."""

from __future__ import annotations

import os
from collections import Counter
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.errors import some
from fastwc.inputs.formats import suffixes_of

if TYPE_CHECKING:
    from fastwc.inputs.discover.gitignore import Patterns

IGNORE_FILE = ".gitignore"
_ARCHIVE_SUFFIXES = suffixes_of("archive")


class FileChoice(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    gitignore: bool = False
    skip_binary: bool = False
    takes_any: bool = False  # whether even a PDF or an office document counts as it is


class LeftOut:
    """What the search for files has passed over."""

    def __init__(self) -> None:
        self.by_option = Counter[str]()  # a folder counts as one
        self.archived_links: list[str] = []

    def warnings(self, is_all: bool) -> list[str]:
        """`is_all` says that no file is left."""
        messages = []
        if links := dict.fromkeys(self.archived_links):
            messages.append(f"{some(links)}: a link to no file of its archive, which was left out")
        if is_all and (dropped := +self.by_option):
            causes = ", ".join(f"{option} left out {n:,}" for option, n in dropped.items())
            messages.append(f"no file is left to count: {causes}")
        return messages


class _Folder(NamedTuple):
    is_open: bool  # false if it, or a folder around it, is left out
    is_included: bool
    ignore_files: tuple[tuple[int, Patterns], ...]  # where each one's paths start; nearest first


class Picker:
    """Judges paths below one named input. A folder's path ends in a slash; the input's is ""."""

    def __init__(self, choice: FileChoice, left_out: LeftOut, folder: str) -> None:
        """`folder` is the input's name, or the part of a glob that has no wildcard."""
        self.choice, self.left_out, self.reads_ignore_files = choice, left_out, choice.gitignore
        self.takes_all = not (choice.include or choice.exclude or choice.gitignore)
        self._include = _patterns(_from_inside(folder, choice.include))
        self._exclude = _patterns(_from_inside(folder, choice.exclude))
        self._folders = {"": _Folder(True, not choice.include, ())}

    def add_ignore_file(self, folder: str, text: bytes) -> None:
        """Call this before anything in the folder is judged."""
        lines = os.fsdecode(text).removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
        state = self._folder(folder)
        if patterns := _patterns(tuple(lines)):
            files = ((len(folder), patterns), *state.ignore_files)
            self._folders[folder] = state._replace(ignore_files=files)

    def enters(self, folder: str) -> bool:
        return self.takes_all or self._folder(folder).is_open

    def opens(self, path: str) -> bool:
        """Whether a file is wanted, or is named as an archive, whose members may be."""
        if self.takes_all:
            return True
        around = self._folder(_parent(path))
        if not around.is_open or self._drops(path, around):
            return False
        return is_named_as_archive(path) or self.includes(path)

    def includes(self, path: str) -> bool:
        if not self._include or self._includes(path, self._folder(_parent(path))):
            return True
        self.left_out.by_option["`--include`"] += 1
        return False

    def enter_archive(self, path: str) -> bool:
        """Go on below a file as below a folder. Patterns may match it as either."""
        if path and not self.takes_all:
            is_included = self._includes(path, self._folder(_parent(path)))
            state = self._folder(f"{path}/")
            self._folders[f"{path}/"] = state._replace(is_included=is_included or state.is_included)
        return not path or self.enters(f"{path}/")

    def _folder(self, path: str) -> _Folder:
        unknown = []
        while path not in self._folders:
            unknown.append(path)
            path = _parent(path)
        state = self._folders[path]
        for path in reversed(unknown):
            is_open = state.is_open and not self._drops(path, state)
            state = _Folder(is_open, self._includes(path, state), state.ignore_files)
            self._folders[path] = state
        return state

    def _drops(self, path: str, around: _Folder) -> bool:
        if self._exclude and self._exclude.verdict(path):
            self.left_out.by_option["`--exclude`"] += 1
            return True
        for start, patterns in around.ignore_files:
            if verdict := patterns.verdict(path[start:]):
                self.left_out.by_option["`--gitignore`"] += 1
            if verdict is not None:
                return verdict
        return False

    def _includes(self, path: str, around: _Folder) -> bool:
        verdict = self._include.verdict(path) if self._include else None
        return around.is_included if verdict is None else verdict


def is_named_as_archive(path: str) -> bool:
    name = path.lower()
    return name.endswith(_ARCHIVE_SUFFIXES) or name.rpartition(".")[0].endswith(".tar")


def _from_inside(folder: str, patterns: tuple[str, ...]) -> tuple[str, ...]:
    """A pattern that starts with the input's own path, as a shell completes it, also means that.

    >>> _from_inside("./e/", ("e/sub", "!e/*.log", "*.txt"))
    ('e/sub', '/sub', '!e/*.log', '!/*.log', '*.txt')
    """
    lines: list[str] = []
    for pattern in patterns:
        lines.append(pattern)
        sign, path = ("!", pattern[1:]) if pattern[0] == "!" else ("", pattern)
        path = os.path.expanduser(path).lstrip("/")
        # The pattern already names an entry inside the folder.
        if os.path.lexists(os.path.join(folder, path)):
            continue
        for name in (folder, os.path.normpath(folder), os.path.abspath(folder)):
            if path.startswith(start := f"{name.strip('/')}/") and path != start:
                lines.append(f"{sign}/{path.removeprefix(start)}")
                break
    return tuple(lines)


def _patterns(lines: tuple[str, ...]) -> Patterns | None:
    if not lines:
        return None
    from fastwc.inputs.discover import gitignore

    return gitignore.Patterns(lines)


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
