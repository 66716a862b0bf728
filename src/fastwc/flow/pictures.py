"""A plan for people: as text, for Graphviz, and as SVG. Each shows a stage as the same lines."""

from __future__ import annotations

from collections import defaultdict
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

from fastwc.flow.planner import DEFAULT, Branch, Stage
from fastwc.flow.sources import ItemSource
from fastwc.runtime.report import printable

_EXITS = {
    "by key": "shuffle by key",
    "by range": "shuffle by range",
    "in turn": "shuffle evenly",
    "sample": "sample the sort keys",
    "keep": "keep for reuse",
    "cache": "cache",
}
_FONT, _CHARACTER, _LINE, _PADDING, _GAP = 12, 7.3, 17, 10, 30  # in pixels


class _Printed(str):
    """Text that a prompt or a notebook shows as `print` would."""

    __slots__ = ()
    __repr__ = str.__str__


def as_text(stages: list[Stage]) -> str:
    return _Printed("\n".join("\n  ".join(_lines(stage)) for stage in stages))


def as_dot(stages: list[Stage]) -> str:
    statements = ['node [shape=box, style=rounded, fontname="monospace"]']
    for stage in stages:
        label = "".join(_for_dot(line) + r"\l" for line in _lines(stage))
        statements.append(f'{stage.number} [label="{label}"]')
        statements += [f"{before.number} -> {stage.number}" for before in stage.inputs]
    return _Printed("digraph flow {\n" + "".join(f"  {each};\n" for each in statements) + "}\n")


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


def _lines(stage: Stage) -> list[str]:
    lines = [f"stage {stage.number}"]
    for number, branch in enumerate(stage.branches, 1):
        own = _branch_lines(branch)
        lines += _under(f"part {number} of a union:", own) if len(stage.branches) > 1 else own
    if stage.exit in _EXITS:
        count = "" if stage.count == DEFAULT else f" into {stage.count}"
        lines.append(_EXITS[stage.exit] + count)
    return list(map(printable, lines))


def _branch_lines(branch: Branch) -> list[str]:
    match branch.head:
        case (left, right):
            head = _under("left:", _branch_lines(left)) + _under("right:", _branch_lines(right))
        case Stage(number=number):
            head = [f"from stage {number}"]
        case ItemSource(label=label):
            head = [label]
        case _:
            head = ["from the cache"]
    return head + [step.label for step in branch.steps if step.shown]


def _under(title: str, lines: list[str]) -> list[str]:
    return [title, *(f"  {line}" for line in lines)]


def _for_dot(line: str) -> str:
    return line.replace("\\", "\\\\").replace('"', r"\"").replace("&", "&amp;")


class _Box(NamedTuple):
    lines: list[str]
    x: float = 1
    y: float = 1

    @property
    def width(self) -> float:
        cells = (sum(1 + (east_asian_width(char) in "WF") for char in line) for line in self.lines)
        return max(cells) * _CHARACTER + 2 * _PADDING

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
        rows[level[stage]][stage] = _Box(_lines(stage))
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
