"""Byte-level BPE in plain Python. This is the specification of the native trainer."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from itertools import pairwise

from fastwc.rows import Rows

Pair = tuple[int, int]


class Trainer:
    """A byte's id is its value, and each merge makes the next id.

    >>> trainer = Trainer()
    >>> trainer.add(Rows.from_pairs([(b"aaab", 2), (b"ab", 1)]))
    >>> trainer.merges(2)
    [(97, 97, 4), (97, 98, 3)]
    """

    def __init__(self) -> None:
        self._words: list[tuple[list[int], int]] = []
        self._counts = Counter[Pair]()
        self._holders = defaultdict[Pair, set[int]](set)

    def add(self, rows: Rows) -> None:
        for row, count in enumerate(rows.counts):
            self._words.append(([*rows.token(row)], count))
            self._tally(len(self._words) - 1, 1)

    def merges(self, most: int) -> list[tuple[int, int, int]]:
        """Return up to so many merges: the ids of each pair, and its count.

        The commonest pair is merged first, and of several the one whose ids are lowest.
        """
        found: list[tuple[int, int, int]] = []
        queue = sorted((-count, pair) for pair, count in self._counts.items())
        while queue and len(found) < most:
            queued, pair = heapq.heappop(queue)
            if (count := self._counts[pair]) == -queued:
                for new in self._merge(pair, 256 + len(found)):
                    heapq.heappush(queue, (-self._counts[new], new))
                found.append((*pair, count))
            elif count:
                heapq.heappush(queue, (-count, pair))
        return found

    def _merge(self, pair: Pair, token: int) -> set[Pair]:
        """Replace a pair in each word, from the left. Return the pairs that this makes."""
        made = set[Pair]()
        for number in self._holders.pop(pair):
            self._tally(number, -1)
            word, at = self._words[number][0], 0
            while at < len(word) - 1:
                if (word[at], word[at + 1]) == pair:
                    word[at : at + 2] = [token]
                at += 1
            self._tally(number, 1)
            made.update(new for new in pairwise(word) if token in new)
        return made

    def _tally(self, number: int, sign: int) -> None:
        word, count = self._words[number]
        for pair in pairwise(word):
            self._counts[pair] += sign * count
            if sign > 0:
                self._holders[pair].add(number)
