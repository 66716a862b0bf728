"""Tables for a notebook, in HTML.

Text takes the page's colour and bars are translucent, so one table suits light and dark themes.
Styles are inline, since a notebook that is not trusted loses its `<style>` elements.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from fastwc.results import terminal

if TYPE_CHECKING:
    from fastwc.results.facts import Facts
    from fastwc.results.ranking import Ranking

MOST_ROWS = 100
_MOST_CHARACTERS = 200
_BAR_PIXELS = 140

_CELL = "padding:2px 10px;vertical-align:middle"
_LEFT = f"{_CELL};text-align:left"
_FIGURE = f"{_CELL};text-align:right;white-space:nowrap"
_FAINT = "opacity:0.7"
_TOKEN = "white-space:pre-wrap;overflow-wrap:anywhere;color:inherit;background:none;padding:0"
_BAR = "height:10px;border-radius:2px;background-color:rgba(66,139,214,0.85)"


def ranking(top: Ranking) -> str:
    share = f"{top._share(sum(count for _, count in top)):.1%}"
    return _ranked(top, len(top), f"Together {share} of {_amount(top.tokens, 'token')}")


def counts(top: Ranking, distinct: int, facts: Facts) -> str:
    size = _amount(facts.bytes, "byte") if facts.bytes < 1e6 else f"{facts.bytes / 1e6:,.1f} MB"
    held = f"{distinct:,} kept by {facts.pruning}" if facts.pruning else f"{distinct:,} distinct"
    totals = [_amount(facts.tokens, "token"), held, _amount(facts.lines, "line"), size]
    return _ranked(top, distinct, " · ".join(totals))


def _ranked(top: Ranking, length: int, note: str) -> str:
    shown = top[:MOST_ROWS]
    records = ([token, f"{count:,}", f"{top._share(count):.2%}"] for token, count in shown)
    bars = [count for _, count in shown]
    return table(("token", "count", "share"), records, bars, [note] * bool(top.tokens), length)


def table(
    headings: Sequence[str],
    records: Iterable[Sequence[str]],
    bars: Sequence[float],
    notes: Sequence[str],
    length: int = 0,
    ranked: bool = True,
) -> str:
    """Lay out records of a text and some figures, each with a bar, as the first of `length`.

    In a `ranked` table the rows are numbered, and their texts are tokens.
    """
    head = [_tag("th", _FIGURE, "rank")] * ranked + _cells("th", *headings)
    lines, longest = [], max(bars, default=0) or 1
    for rank, ((text, *figures), amount) in enumerate(zip(records, bars, strict=True), 1):
        bar = _tag("div", f"{_BAR};width:{max(_BAR_PIXELS * amount / longest, 1):.0f}px")
        cells = [_tag("td", f"{_FIGURE};{_FAINT}", str(rank))] * ranked
        cells += _cells("td", _token(text) if ranked else escape(text), *figures)
        lines.append(f"<tr>{''.join(cells)}{_tag('td', _LEFT, bar)}</tr>")
    if not lines or length > len(lines):
        rest = f"… {length - len(lines):,} more" if lines else "no tokens"
        cell = f'<td colspan="{len(headings) + 1}" style="{_LEFT};{_FAINT}">{rest}</td>'
        lines.append(f"<tr>{'<td></td>' * ranked}{cell}</tr>")
    content = f"<thead><tr>{''.join(head)}<th></th></tr></thead><tbody>{''.join(lines)}</tbody>"
    layout = "border-collapse:collapse;table-layout:auto;margin:0;font-variant-numeric:tabular-nums"
    below = _tag(
        "div", f"padding:4px 10px;font-size:0.9em;{_FAINT}", "<br>".join(map(escape, notes))
    )
    # MathJax 2 and 3 would read `$x$` in a token as a formula, but for these classes.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{_tag("table", layout, content)}{below}</div>'
    )


def plain(first_rows: Sequence[object], length: int) -> str:
    """The text that IPython keeps beside a table. Like the table, it stays small."""
    lines = [
        terminal.shortened(line, 2 * _MOST_CHARACTERS) for line in repr(first_rows).split("\n")
    ]
    left_out = length - len(first_rows)
    return "\n".join(lines + [f"... {left_out:,} more"] * bool(left_out))


def _cells(name: str, text: str, *figures: str) -> list[str]:
    first = _tag(name, f"{_LEFT};max-width:40em", text)
    return [first, *(_tag(name, _FIGURE, figure) for figure in figures)]


def _token(token: str) -> str:
    if not token:
        return _tag("i", _FAINT, "empty")
    return _tag("code", _TOKEN, escape(terminal.shortened(token, _MOST_CHARACTERS)))


def _tag(name: str, style: str, content: str = "") -> str:
    return f'<{name} style="{style}">{content}</{name}>'


def _amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
