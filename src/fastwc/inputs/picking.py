"""Which files of a folder or an archive are read: `--include`, `--exclude` and `--gitignore`."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from fastwc.inputs.doubts import some
from fastwc.inputs.formats.table import suffixes_of

if TYPE_CHECKING:
    from fastwc.inputs.gitignore import Patterns
else:  # A NamedTuple would compile a quoted name, which slows the start.
    Patterns = object

IGNORE_FILE = ".gitignore"
_ARCHIVE_SUFFIXES = suffixes_of("zip", "tar")


class FileChoice(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    gitignore: bool = False
    skip_binary: bool = False

    def advice_on_exclude(self, inputs: Sequence[str]) -> str | None:
        """For patterns that left out nothing: one may be a path as the shell completes it."""
        for pattern, name in product(self.exclude, inputs):
            folder = os.path.join(os.path.normpath(name), "").lstrip("/")
            path = pattern.lstrip("/")
            if folder and path.startswith(folder) and (rest := path.removeprefix(folder)):
                return (
                    f"--exclude '{pattern}' left out nothing: "
                    f"a pattern starts inside the input, so write '/{rest}'"
                )
        return None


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

    def __init__(self, choice: FileChoice, left_out: LeftOut) -> None:
        self.left_out, self.reads_ignore_files = left_out, choice.gitignore
        self.takes_all = not (choice.include or choice.exclude or choice.gitignore)
        self._include, self._exclude = _patterns(choice.include), _patterns(choice.exclude)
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
        self.left_out.by_option["--include"] += 1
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
            self.left_out.by_option["--exclude"] += 1
            return True
        for start, patterns in around.ignore_files:
            if verdict := patterns.verdict(path[start:]):
                self.left_out.by_option["--gitignore"] += 1
            if verdict is not None:
                return verdict
        return False

    def _includes(self, path: str, around: _Folder) -> bool:
        verdict = self._include.verdict(path) if self._include else None
        return around.is_included if verdict is None else verdict


def is_named_as_archive(path: str) -> bool:
    name = path.lower()
    return name.endswith(_ARCHIVE_SUFFIXES) or name.rpartition(".")[0].endswith(".tar")


def _patterns(lines: tuple[str, ...]) -> Patterns | None:
    if not lines:
        return None
    from fastwc.inputs import gitignore

    return gitignore.Patterns(lines)


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
