"""Ranges of hashes. Partition p of R holds the p-th R-th of them all."""

from __future__ import annotations

from itertools import pairwise


def divide(hashes: range, parts: int) -> list[range]:
    """Divide a range of hashes evenly."""
    width = hashes.stop - hashes.start
    edges = [hashes.start + width * n // parts for n in range(parts + 1)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def partitions(reduces: int) -> list[range]:
    return divide(range(1 << 64), reduces)
