"""The n-grams that no map task sees, because a long line was cut between their tokens."""

from collections import Counter
from typing import NamedTuple

from fastwc.rows import Rows
from fastwc.tokens.text import encode


class Ends(NamedTuple):
    """The edges of a chunk. A *break* is a line end or a dropped token."""

    head: list[str]  # the tokens before the first break, at most n - 1
    tail: list[str]  # those after the last
    has_break: bool


class Seams:
    def __init__(self, n: int) -> None:
        self._ngrams = Counter[str]()
        self._n = n
        self._carried: list[str] = []

    def join(self, ends: Ends | None) -> None:
        """Take the ends of the next chunk."""
        if ends:
            window, n = self._carried + ends.head, self._n
            self._ngrams.update(" ".join(window[i : i + n]) for i in range(len(window) - n + 1))
            self._carried = ends.tail if ends.has_break else (self._carried + ends.tail)[1 - n :]

    def rows(self) -> Rows:
        return Rows.from_pairs([(encode(ngram), count) for ngram, count in self._ngrams.items()])
