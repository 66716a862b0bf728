"""Describes a plan as text, or in Graphviz's language."""

from __future__ import annotations

from fastwc.flow.plan.planner import DEFAULT, Branch, Stage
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


class _Printed(str):
    """Text that a prompt or a notebook shows as `print` would."""

    __slots__ = ()
    __repr__ = str.__str__


def as_text(stages: list[Stage]) -> str:
    return _Printed("\n".join("\n  ".join(stage_lines(stage)) for stage in stages))


def as_dot(stages: list[Stage]) -> str:
    statements = ['node [shape=box, style=rounded, fontname="monospace"]']
    for stage in stages:
        label = "".join(_for_dot(line) + r"\l" for line in stage_lines(stage))
        statements.append(f'{stage.number} [label="{label}"]')
        statements += [f"{before.number} -> {stage.number}" for before in stage.inputs]
    return _Printed("digraph flow {\n" + "".join(f"  {each};\n" for each in statements) + "}\n")


def stage_lines(stage: Stage) -> list[str]:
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
