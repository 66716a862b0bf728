"""The n-grams that no map task sees, because a chunk ended between their tokens."""

from collections import Counter
from typing import NamedTuple


class Ends(NamedTuple):
    """The edges of a chunk. A *break* is a dropped token, or a place that n-grams do not cross."""

    head: list[str]  # the tokens before the first break, at most n - 1
    tail: list[str]  # those after the last
    has_break: bool


class Seams:
    def __init__(self, lengths: range, joint: str) -> None:
        self._lengths, self._joint = lengths, joint
        self._carried: list[str] = []

    def join(self, ends: Ends) -> Counter[str]:
        """Take the ends of the next chunk, and return the n-grams that lead into it."""
        seam, window = len(self._carried), self._carried + ends.head
        ngrams = Counter(
            self._joint.join(window[start : start + n])
            for n in self._lengths
            for start in range(max(seam - n + 1, 0), min(seam, len(window) - n + 1))
        )
        overlap = self._lengths[-1] - 1
        self._carried = ends.tail if ends.has_break else (self._carried + ends.tail)[-overlap:]
        return ngrams
