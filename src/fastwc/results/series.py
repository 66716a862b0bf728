"""A summary by `--per` as a series in time: its empty spans, and its lines in a plot."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.ranked import Ranked
from fastwc.results.table import Table
from fastwc.rows import Rows
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 10


def completed(ranked: Ranked, breakdown: Breakdown, span: Any, is_pruned: bool) -> Ranked:
    """Refuse too many spans. Where records are counted, give an empty span its row of 0."""
    layout, batches = breakdown.layout, [*filter(len, ranked.batches())]
    if not batches or breakdown.by_file:
        return ranked
    ends = batches[0][:1], batches[-1][len(batches[-1]) - 1 :]
    first, last = (decode(next(layout.decode(rows))[0]) for rows in ends)
    if span.zone is None:  # Every span then has the offset of the input's first time.
        offset = datetime.fromisoformat(first).utcoffset() or timedelta()
        span = span._replace(zone=int(offset.total_seconds()))
    span.check_range(first, last)
    if breakdown.has_tokens or is_pruned:
        return ranked
    filled = {stored[0] for rows in batches for stored in layout.decode(rows)}
    rest = [*[None] * (breakdown.groups - 1), *breakdown.empty_figures()]
    starts = (start for start in map(encode, span.between(first, last)) if start not in filled)
    if not (empty := [layout.encode([start, *rest]) for start in starts]):
        return ranked
    held = [rows.token(row) for rows in batches for row in range(len(rows))]
    return Ranked([Rows.from_pairs([(row, 1) for row in sorted([*held, *empty])])])


def plot(table: Table, ax: Axes | None) -> Axes:
    """Draw a line for each of the keys whose ranking figures add up to most."""
    from fastwc.results.display import plots

    layout = table.layout
    time = next(n for n, column in enumerate(layout.columns) if column.style == "time")
    keys = [n for n, column in enumerate(layout.columns) if column.type == "text" and n != time]
    figure = layout.names.index(layout.ranking)
    lines: dict[str, dict[str, float]] = {}
    for row in table:
        if row[figure] is not None:
            label = " · ".join("null" if row[n] is None else row[n] for n in keys)
            lines.setdefault(label, {})[row[time]] = float(row[figure])
    sizes = Counter[Any]({label: sum(map(abs, line.values())) for label, line in lines.items()})
    times = sorted({row[time] for row in table}, key=datetime.fromisoformat)
    # A key with no row in a span has a count of 0 there, but no mean or percentile.
    gap = 0.0 if layout.ranking.startswith(("count", "sum", "distinct")) else float("nan")
    shown = {
        label: [lines[label].get(start, gap) for start in times]
        for label, size in sizes.most_common(_MOST_LINES)
        if size or not keys
    }
    return plots.over_time(ax, [*map(datetime.fromisoformat, times)], shown, layout.ranking)
