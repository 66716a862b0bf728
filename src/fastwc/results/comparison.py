"""The tokens most typical of one text against another, by the log-likelihood ratio G²."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain
from math import log2
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastwc.counting.backend import backend_for, choose_kernel
from fastwc.results.display import notebook, terminal
from fastwc.rows import Rows
from fastwc.tokens.text import decode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SLICE_ROWS = 1 << 16  # Its arrays stay in the CPU's cache.


class Difference(NamedTuple):
    token: str
    count_a: int
    count_b: int
    g2: float  # how sure it is that the shares differ
    log_ratio: float  # by how much: 1 is twice the share, 2 is four times


COLUMNS = Difference._fields


class Comparison(list[Difference]):
    """A list of `Difference`, the most typical of A first, that shows as a table."""

    _HEADINGS = ("token", "count A", "count B", "G²", "log ratio")
    _unit = "token"  # of the totals

    def __init__(
        self, differences: Iterable[Difference] = (), tokens: tuple[int, int] = (0, 0)
    ) -> None:
        super().__init__(differences)
        self._tokens = tokens

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw G² as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        shown = self[: plots.MOST_BARS]
        bars = [plots.Bar(d.token, d.g2, f"{d.count_a:,} : {d.count_b:,}") for d in shown]
        unit = "G², marked with count in A : count in B"
        return plots.bars(ax, bars, "Most typical of A against B", unit)

    def __repr__(self) -> str:
        return "\n".join(terminal.grid(self._HEADINGS, map(_cells, self)))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(notebook.plain(Comparison(self[: notebook.MOST_ROWS]), len(self)))

    def _repr_html_(self) -> str:
        shown = self[: notebook.MOST_ROWS]
        a, b = self._tokens
        notes = [f"Most typical of A ({a:,} {self._unit}s) against B ({b:,}); the bars are G²"]
        bars = [difference.g2 for difference in shown]
        return notebook.table(self._HEADINGS, map(_cells, shown), bars, notes, length=len(self))


def _cells(difference: Difference) -> list[str]:
    token, count_a, count_b, g2, log_ratio = difference
    return [token, f"{count_a:,}", f"{count_b:,}", f"{g2:,.1f}", f"{log_ratio:+.2f}"]


def compare(
    joined: Iterable[tuple[Rows, memoryview]], totals: tuple[int, int], k: int, unit: str
) -> Comparison:
    """Of the tokens with a greater share in A, return the first `k`.

    `joined` has A in ranked batches, each with its counts in B. The result is ordered by G²,
    descending; ties keep the order that they have in A.
    """
    total_a, total_b = totals
    leaders = (
        _leaders(rows[at : at + _SLICE_ROWS], in_b[at : at + _SLICE_ROWS], totals, k)
        for rows, in_b in joined
        for at in range(0, len(rows), _SLICE_ROWS)
    )
    differences = (
        Difference(
            decode(token),
            -minus_a,
            in_b,
            -minus_g2,
            log2(-minus_a / total_a * total_b / (in_b or 0.5)),
        )
        for minus_g2, minus_a, token, in_b in heapq.nsmallest(k, chain.from_iterable(leaders))
    )
    found = Comparison(differences, totals)
    found._unit = unit
    return found


def _leaders(
    batch: Rows, counts_b: memoryview, totals: tuple[int, int], k: int
) -> Iterator[tuple[float, int, bytes, int]]:
    """Yield a ranked batch's first `k` as `(-g2, -count_a, token, count_b)`, which sorts right."""
    scores = np.asarray(backend_for(choose_kernel("auto")).contrasts(batch, counts_b, totals))
    typical = np.flatnonzero(scores >= 0)
    for row in typical[np.argsort(-scores[typical], kind="stable")[:k]].tolist():
        yield -float(scores[row]), -batch.counts[row], batch.token(row), counts_b[row]
