"""What a glob matches, on a local disk or on a server."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any, Generic, TypeVar

WILDCARD = re.compile(r"[*?[]")

Entry = TypeVar("Entry", bound=Any)  # a file or a folder; entries sort as their paths do


class Tree(ABC, Generic[Entry]):
    """The folders that a glob walks through."""

    @abstractmethod
    def is_folder(self, entry: Entry) -> bool: ...

    @abstractmethod
    def children(self, folder: Entry) -> Iterable[tuple[str, Entry]]:
        """Give each entry of a folder after its name."""

    @abstractmethod
    def with_subfolders(self, folder: Entry) -> Iterable[Entry]:
        """Give a folder, and those at any depth below it that are not hidden."""

    def named(self, folder: Entry, name: str) -> Iterable[Entry]:
        return (child for own, child in self.children(folder) if own == name)


def fixed_folder(pattern: str) -> str:
    """Return the folders of a glob that come before its first wildcard, with their slash."""
    return pattern[: WILDCARD.split(pattern, 1)[0].rfind("/") + 1]


def matches(root: Entry, pattern: str, tree: Tree[Entry]) -> list[Entry]:
    """Return what a glob matches from `root` on, in order. A last slash asks for folders."""

    def step(folder: Entry, part: str) -> Iterable[Entry]:
        if part == "**":
            return tree.with_subfolders(folder)
        if not WILDCARD.search(part):
            return tree.named(folder, part)
        shown = (each for each in tree.children(folder) if part[0] == "." or each[0][:1] != ".")
        return (child for name, child in shown if fnmatchcase(name, part))

    found = [root]
    for part in filter(None, pattern.split("/")):
        folders = filter(tree.is_folder, found)
        found = [*dict.fromkeys(entry for folder in folders for entry in step(folder, part))]
    return sorted(filter(tree.is_folder, found) if pattern.endswith("/") else found)
