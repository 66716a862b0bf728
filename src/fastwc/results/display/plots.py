"""Plots, by matplotlib. Each draws on the axes that it is given, or else in a new figure."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.counting.ranked import Ranked
from fastwc.errors import UsageError, require
from fastwc.results.display.grid import shortened
from fastwc.runtime import atomic

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 100
_MOST_CHARACTERS = 40
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


class Bar(NamedTuple):
    label: str
    length: float
    mark: str  # the text at its end


def check_path(path: str) -> str:
    """Return the format that `save` would write, or say why it could not."""
    extension = os.path.splitext(path)[1].lower()
    if extension not in (".png", ".svg"):
        raise UsageError(f"{path}: a plot's name must end in .png or .svg")
    require("matplotlib", "plot")
    return extension[1:]


def save(draw: Callable[[Axes], object], bars: int | None, path: str) -> None:
    """Write what `draw` draws, with room for so many bars, or for a curve.

    This goes without pyplot, so it opens no window and needs no display.
    """
    format = check_path(path)
    from matplotlib.figure import Figure

    figure = Figure(**_layout(bars))
    draw(figure.subplots())
    with atomic.replacing(path) as draft:
        # By this mark, `--plot` knows a file that it may replace.
        maker = {"Software" if format == "png" else "Creator": "fastwc"}
        figure.savefig(draft, format=format, dpi=150, bbox_inches="tight", metadata=maker)


def zipf(ranked: Ranked, ax: Axes | None = None) -> Axes:
    ax = _axes(ax, "Count against rank")
    ranks, counts = _steps(ranked)
    if not ranks:
        return _empty(ax)
    from matplotlib.ticker import EngFormatter, LogFormatter

    ax.loglog(ranks, counts, marker="." if len(ranked) <= MOST_BARS else "", label="tokens")
    if (last := min(ranks[-1], counts[0])) > 1:
        ideal = ([1, last], [counts[0], counts[0] / last])
        ax.loglog(*ideal, color="0.6", linestyle="--", linewidth=1, scaley=False, label="1 / rank")
        ax.legend(frameon=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set(major_formatter=EngFormatter(sep=""), minor_formatter=LogFormatter())
    ax.set(xlabel="rank", ylabel="count")
    return ax


def _steps(ranked: Ranked) -> tuple[list[int], list[int]]:
    """Return the corners of the curve. Millions of tokens have only thousands of counts."""
    import numpy as np

    tokens_with = Counter[int]()
    for rows in ranked.batches():
        descending = np.asarray(rows.counts)
        firsts = np.flatnonzero(np.append(True, descending[1:] != descending[:-1]))
        lengths = np.diff(firsts, append=len(descending))
        tokens_with.update(dict(zip(descending[firsts].tolist(), lengths.tolist(), strict=True)))
    ranks, counts, before = [], [], 0
    for count, tokens in sorted(tokens_with.items(), reverse=True):
        ranks += [before + 1, before := before + tokens]
        counts += [count, count]
    return ranks, counts


def bars(ax: Axes | None, shown: Sequence[Bar], title: str, unit: str) -> Axes:
    """Draw bars from the top down."""
    ax = _axes(ax, title, len(shown))
    if not shown:
        return _empty(ax)
    from matplotlib.ticker import EngFormatter, MaxNLocator

    from fastwc.results.display.fonts import drawable

    texts, lengths, marks = zip(*shown, strict=True)
    labels, families = drawable([shortened(text, _MOST_CHARACTERS) for text in texts])
    # Escapes may have made a label too long again.
    labels = [shortened(label, _MOST_CHARACTERS) for label in labels]
    # Bars are placed by number, since two tokens may be shortened to one label.
    places = range(len(shown))
    ax.bar_label(ax.barh(places, lengths, height=0.72), marks, padding=3, fontsize="small")
    ax.set_yticks(places, labels, fontfamily=families, **_AS_TEXT)
    ax.tick_params(axis="y", length=0)
    room = 1.04 + 0.016 * max(map(len, marks))
    least, most = min(*lengths, 0), max(*lengths, 0)
    margin = (room - 1) * (most - least)  # for the marks
    ends = (least - margin if least else 0, most + margin or 1)
    ax.set(xlim=ends, ylim=(len(shown) - 0.4, -0.6), xlabel=unit)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if max(most, -least) >= 1e4 else "{x:,g}")
    return ax


def over_time(
    ax: Axes | None, times: Sequence[Any], lines: Mapping[str, Sequence[float]], unit: str
) -> Axes:
    """Draw a line for each label. The axis is in the offset of the first time."""
    ax = _axes(ax, f"{len(times):,} spans")
    if not lines:
        return _empty(ax)
    from matplotlib import dates

    from fastwc.results.display.fonts import drawable

    marker = "." if len(times) <= MOST_BARS else ""
    drawn = [ax.plot(times, figures, marker=marker)[0] for figures in lines.values()]
    if any(lines):
        labels, families = drawable([shortened(label, _MOST_CHARACTERS) for label in lines])
        for text in ax.legend(drawn, [""] * len(drawn), frameon=False).texts[::-1]:
            text.set(text=labels.pop(), fontfamily=families, **_AS_TEXT)
    ticks = dates.AutoDateLocator(times[0].tzinfo)  # type: ignore[no-untyped-call]
    clock = dates.ConciseDateFormatter(ticks, times[0].tzinfo)  # type: ignore[no-untyped-call]
    ax.xaxis.set(major_locator=ticks, major_formatter=clock)
    ax.set(xlabel=f"time ({times[0].tzname()})")
    ax.set_ylabel(unit, **_AS_TEXT)
    return ax


def _axes(ax: Axes | None, title: str, bars: int | None = None) -> Axes:
    if ax is None:
        require("matplotlib", "plot")
        from matplotlib import pyplot

        ax = pyplot.figure(**_layout(bars)).subplots()
    ax.set_title(title, loc="left", fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _layout(bars: int | None = None) -> dict[str, Any]:
    height = 4 if bars is None else 1.1 + 0.22 * min(max(bars, 5), MOST_BARS)
    return {"figsize": (7, height), "layout": "constrained"}


def _empty(ax: Axes) -> Axes:
    ax.text(0.5, 0.5, "no tokens", ha="center", va="center", transform=ax.transAxes)
    ax.set_title("", loc="left")
    ax.set_axis_off()
    return ax
