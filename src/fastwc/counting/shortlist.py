"""The tokens of `--only`, in the form that the back end looks them up in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from fastwc.rows import Rows
from fastwc.runtime.shared import SharedFile, mapped
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes

# Lines that are folded but not yet stripped, each ended by LF; or tokens as they are.
Entries = Iterable[Bytes | Rows]


class Shortlist:
    """`content` is a set of `str` for the reference back end, and a buffer for the native one."""

    def __init__(self, entries: Callable[[Rule], Entries] | None, content: Any = None) -> None:
        """The entries wait for the rule, which saved counts among the inputs may decide."""
        self.entries, self.content = entries, content
        self._file: SharedFile | None = None

    def under(self, rule: Rule) -> Shortlist:
        """Fix the rule that folds the entries."""
        entries = self.entries
        return Shortlist(lambda _: entries(rule)) if entries else self

    def share(self, path: str) -> None:
        """Put a buffer in a file, so that it is not sent with each task."""
        if isinstance(self.content, memoryview):
            with open(path, "wb") as file:
                file.write(self.content)
            self.content, self._file = mapped(path), SharedFile(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shortlist, (None, self._file or self.content)

    def digest(self) -> str:
        import hashlib

        if isinstance(self.content, frozenset):
            return hashlib.sha256(ascii(sorted(self.content)).encode()).hexdigest()
        from _fastwc.count.shortlist import tokens_in

        return hashlib.sha256(tokens_in(self.content)).hexdigest()
