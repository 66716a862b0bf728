"""G² of pairs of tokens, and of one text against another. This specifies `margins.pyx`.

A pair's table has four cells: its first token or another, by its second token or another. Its
*margins* are how many pairs start with its first token, and how many end with its second.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log1p
from typing import Protocol

from fastwc.counting.measures.layout import Column, Layout
from fastwc.rows import Rows

G2 = Column("g2", "float", style=",.1f")
SCORED = Layout((Column("token"), Column("count", "count"), G2), ranking="g2", order="descending")


class Margins(Protocol):
    """`PythonMargins` says what each method does."""

    @property
    def nbytes(self) -> int: ...
    def want(self, pairs: Rows) -> None: ...
    def add(self, pairs: Rows) -> None: ...
    def scores(self, pairs: Rows) -> Sequence[float]: ...
    def summary_rows(self, pairs: Rows, least: float) -> Rows: ...


class PythonMargins:
    """Rows are counted pairs, with a `joint` between their tokens.

    For a row with more joints than one, or none, the methods raise `LookupError(its bytes)`.
    """

    nbytes = 0  # --memory does not bind the python kernel.

    def __init__(self, joint: bytes, total: int) -> None:
        self._joint, self._total = joint, total
        self._sides: tuple[dict[bytes, int], dict[bytes, int]] = ({}, {})

    def want(self, pairs: Rows) -> None:
        """Name pairs that are to be scored. Only their margins are kept."""
        for tokens, _ in self._split(pairs):
            for side, token in zip(self._sides, tokens, strict=True):
                side[token] = 0

    def add(self, pairs: Rows) -> None:
        """Add to the margins. Give every pair once, after the last call of `want`."""
        for tokens, count in self._split(pairs):
            for side, token in zip(self._sides, tokens, strict=True):
                if token in side:
                    side[token] += count

    def scores(self, pairs: Rows) -> list[float]:
        """Return the `g2` of wanted pairs, once all pairs are added."""
        firsts, seconds = self._sides
        return [g2(n, firsts[x], seconds[y], self._total) for (x, y), n in self._split(pairs)]

    def summary_rows(self, pairs: Rows, least: float) -> Rows:
        """Return the summary's rows of the wanted pairs whose `g2` is at least `least`.

        Each ends with the size of its first token, which keeps `a b|c` apart from `a|b c`.
        """
        rows = []
        for (tokens, count), score in zip(self._split(pairs), self.scores(pairs), strict=True):
            if score >= least:
                row = SCORED.encode([b" ".join(tokens), count, score])
                rows.append((row + len(tokens[0]).to_bytes(4, "big"), 1))
        return Rows.from_pairs(rows)

    def _split(self, pairs: Rows) -> list[tuple[list[bytes], int]]:
        split = [pairs.token(row).split(self._joint) for row in range(len(pairs))]
        for tokens in split:
            if len(tokens) != 2:
                raise LookupError(self._joint.join(tokens))
        return [*zip(split, pairs.counts, strict=True)]


def contrasts(rows: Rows, counts_b: memoryview, totals: tuple[int, int]) -> list[float]:
    """Return the `g2` of each token of A against B; or -1, unless its share is greater in A."""
    total_a, total_b = totals
    counts = zip(rows.counts, counts_b, strict=True)
    return [g2(a, a + b, total_a, total_a + total_b) for a, b in counts]


def g2(count: int, first: int, second: int, total: int) -> float:
    """Return 2 Σ observed × ln(observed / expected); or -1, unless the pair is above chance.

    Every cell is off its expectation by `excess / total`. Working from that whole number, with
    `log1p`, keeps the digits that a ratio near 1 would lose.

    >>> round(g2(10, 20, 30, 1000), 6), g2(1, 100, 100, 1000)
    (46.496606, -1.0)
    """
    excess = float(count * total - first * second)
    if excess <= 0:
        return -1.0

    def term(observed: int, over: float, row: int, column: int) -> float:
        return observed * log1p(over / (float(row) * column)) if observed else 0.0

    both = term(count, excess, first, second)
    neither = term(total - first - second + count, excess, total - first, total - second)
    only_first = term(first - count, -excess, first, total - second)
    only_second = term(second - count, -excess, total - first, second)
    return max(2 * ((both + neither) + (only_first + only_second)), 0.0)
