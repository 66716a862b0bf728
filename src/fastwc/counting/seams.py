"""The n-grams that no map task sees, because a long line was cut between their tokens."""

from __future__ import annotations

from collections import Counter

from fastwc.counting import rows
from fastwc.counting.rows import Rows
from fastwc.tokens.text import encode

# A chunk's tokens before its first break and after its last, at most n - 1 of each; and whether
# it has a break at all. A break is a line end or a dropped token.
Ends = tuple[list[str], list[str], bool]


class Seams:
    def __init__(self, n: int) -> None:
        self._ngrams = Counter[str]()
        self._n = n
        self._carried: list[str] = []

    def join(self, ends: Ends | None) -> None:
        """Take the ends of the next chunk."""
        if ends:
            head, tail, broken = ends
            window, n = self._carried + head, self._n
            self._ngrams.update(" ".join(window[i : i + n]) for i in range(len(window) - n + 1))
            self._carried = tail if broken else (self._carried + tail)[1 - n :]

    def batches(self) -> list[Rows]:
        return [rows.from_pairs([(encode(ngram), count) for ngram, count in self._ngrams.items()])]
