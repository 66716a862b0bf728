"""Draws a plan as SVG for notebooks, with no need of Graphviz."""

from __future__ import annotations

from collections import defaultdict
from html import escape
from typing import NamedTuple

from fastwc.flow.plan.explain import stage_lines
from fastwc.flow.plan.planner import Stage
from fastwc.results.display import terminal

_FONT, _CHARACTER, _LINE, _PADDING, _GAP = 12, 7.3, 17, 10, 30  # in pixels


def as_svg(stages: list[Stage]) -> str:
    boxes = _lay_out(stages)
    width = max(box.x + box.width for box in boxes.values()) + 1
    height = max(box.y + box.height for box in boxes.values()) + 1
    arrows = [_arrow(boxes[before], boxes[stage]) for stage in stages for before in stage.inputs]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="{_FONT}">'
        f"{''.join(arrows)}{''.join(map(_drawn, boxes.values()))}</svg>"
    )


class _Box(NamedTuple):
    lines: list[str]
    x: float = 1
    y: float = 1

    @property
    def width(self) -> float:
        return max(map(terminal.width, self.lines)) * _CHARACTER + 2 * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + 2 * _PADDING


def _lay_out(stages: list[Stage]) -> dict[Stage, _Box]:
    """Put each stage in the row above the highest that reads it, and centre the rows."""
    level = dict.fromkeys(stages, 0)
    for stage in reversed(stages):
        for before in stage.inputs:
            level[before] = max(level[before], level[stage] + 1)
    rows = defaultdict[int, dict[Stage, _Box]](dict)
    for stage in stages:
        rows[level[stage]][stage] = _Box(stage_lines(stage))
    widths = {n: sum(box.width + _GAP for box in row.values()) for n, row in rows.items()}

    placed, y = {}, 1.0
    for n, row in sorted(rows.items(), reverse=True):
        x = 1 + (max(widths.values()) - widths[n]) / 2
        y += max(box.height for box in row.values())
        for stage, box in row.items():
            placed[stage] = box._replace(x=x, y=y - box.height)
            x += box.width + _GAP
        y += _GAP
    return placed


def _drawn(box: _Box) -> str:
    texts = [
        f'<text x="{box.x + _PADDING:.0f}" y="{box.y + _PADDING + _FONT + n * _LINE:.0f}" '
        f'fill="#1c2b3a" font-weight="{"normal" if n else "bold"}">'
        f"{escape(line).replace(' ', '&#160;')}</text>"
        for n, line in enumerate(box.lines)
    ]
    return (
        f'<rect x="{box.x:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" height="{box.height:.0f}" '
        f'rx="6" fill="#eef3f8" stroke="#6b87a3"/>{"".join(texts)}'
    )


def _arrow(start: _Box, end: _Box) -> str:
    x1, y1 = start.x + start.width / 2, start.y + start.height
    x2, y2 = min(max(x1, end.x + 2 * _PADDING), end.x + end.width - 2 * _PADDING), end.y
    middle = y2 - _GAP * 0.6
    return (
        f'<path d="M{x1:.0f} {y1:.0f}V{middle:.0f}H{x2:.0f}V{y2:.0f}m-4 -7l4 7l4 -7" '
        'fill="none" stroke="#6b87a3" stroke-width="1.5"/>'
    )
