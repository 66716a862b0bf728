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

    def __init__(
        self, entries: Callable[[Rule], Entries] | None, content: Any = None, is_ascii: bool = True
    ) -> None:
        """The entries wait for the rule, which saved counts among the inputs may decide."""
        self.entries, self.content, self.is_ascii = entries, content, is_ascii
        self._file: SharedFile | None = None

    @classmethod
    def of(cls, entries: Entries, make_content: Callable[[Entries], object]) -> Shortlist:
        shortlist = cls(None)

        def noted(some: Bytes | Rows) -> Bytes | Rows:
            shortlist.is_ascii &= bytes(some.data if isinstance(some, Rows) else some).isascii()
            return some

        shortlist.content = make_content(map(noted, entries))
        return shortlist

    def shared(self, path: str) -> Shortlist:
        """Put a buffer in a file, so that it is not sent with each task."""
        if not isinstance(self.content, memoryview):
            return self
        with open(path, "wb") as file:
            file.write(self.content)
        copy = Shortlist(None, mapped(path), self.is_ascii)
        copy._file = SharedFile(path)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return Shortlist, (None, self._file or self.content)

    def digest(self) -> str:
        import hashlib

        if isinstance(self.content, frozenset):
            return hashlib.sha256(ascii(sorted(self.content)).encode()).hexdigest()
        from _fastwc.count.shortlist import tokens_in

        return hashlib.sha256(tokens_in(self.content)).hexdigest()
