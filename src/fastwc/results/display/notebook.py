"""Tables for a notebook, in HTML.

Text takes the page's colour and bars are translucent, so one table suits light and dark themes.
Styles are inline, since a notebook that is not trusted loses its `<style>` elements.
"""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from fastwc.errors import for_python
from fastwc.results.display.grid import Grid, shortened
from fastwc.results.provenance import Provenance

MOST_ROWS = 100
_MOST_CHARACTERS = 200
_LEAST_WRAPPED = 24  # characters; many figures would otherwise squeeze a token to nothing
_BAR_PIXELS = 140

_CELL = "padding:2px 10px;vertical-align:middle"
_LEFT = f"{_CELL};text-align:left"
_TEXT = f"{_LEFT};max-width:40em"
_FIGURE = f"{_CELL};text-align:right;white-space:nowrap"
_FAINT = "opacity:0.7"
_TOKEN = "white-space:pre-wrap;overflow-wrap:anywhere;color:inherit;background:none;padding:0"
_BAR = "height:10px;border-radius:2px;background-color:rgba(66,139,214,0.85)"


def table(grid: Grid, notes: Sequence[str], most_rows: int = MOST_ROWS) -> str:
    """Lay out the first lines of a grid, each with its bar."""
    headings = [escape(shortened(name.strip() or name, _MOST_CHARACTERS)) for name in grid.headings]
    styles = [_TEXT if n in grid.texts else _FIGURE for n in range(len(headings))]
    head = [_tag("th", style, name) for style, name in zip(styles, headings, strict=True)]
    is_ranked = headings[0] == "rank" and 0 not in grid.texts
    styles[0] += f";{_FAINT}" if is_ranked else ""
    shown = [*grid.first(most_rows).lines]
    lines, longest = [], max((abs(line.amount) for line in shown), default=0)
    below = iter(grid.below)
    for cells, bar in shown:
        row = (_tag("td", styles[n], _cell(cell, n in grid.texts)) for n, cell in enumerate(cells))
        lines.append(f"<tr>{''.join(row)}{_bar(abs(bar) / longest) if longest else ''}</tr>")
        if texts := "<br>".join(map(escape, next(below, ()))):
            cell = f'<td colspan="{len(headings) + 1}" style="{_LEFT};{_FAINT};padding-left:3em">'
            lines.append(f"<tr>{cell}{_tag('code', _TOKEN, texts)}</td></tr>")
    if not lines or grid.length > len(lines):
        rest = f"… {grid.length - len(lines):,} more" if lines else "no tokens"
        cell = f'<td colspan="{len(headings)}" style="{_LEFT};{_FAINT}">{rest}</td>'
        lines.append(f"<tr>{'<td></td>' * is_ranked}{cell}</tr>")
    return _page(head, lines, notes)


def totals(provenance: Provenance, distinct: int) -> str:
    """Return the note below a table of counts."""
    _, size, lines, tokens, *_ = provenance
    shown_size = amount(size, "byte") if size < 1e6 else f"{size / 1e6:,.1f} MB"
    held = f"kept by {for_python(provenance.pruning)}" if provenance.pruning else "distinct"
    notes = [amount(tokens, "token"), f"{distinct:,} {held}", amount(lines, "line"), shown_size]
    if provenance.rule.doc_freq:
        notes[0] = amount(provenance.whole, "document")
    return " · ".join(notes)


def amount(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _page(head: Sequence[str], lines: Sequence[str], notes: Sequence[str]) -> str:
    content = f"<thead><tr>{''.join(head)}<th></th></tr></thead><tbody>{''.join(lines)}</tbody>"
    layout = "border-collapse:collapse;table-layout:auto;margin:0;font-variant-numeric:tabular-nums"
    below = _tag(
        "div", f"padding:4px 10px;font-size:0.9em;{_FAINT}", "<br>".join(map(escape, notes))
    )
    # MathJax 2 and 3 would read `$x$` in a token as a formula, but for these classes.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{_tag("table", layout, content)}{below}</div>'
    )


def _bar(share: float) -> str:
    return _tag("td", _LEFT, _tag("div", f"{_BAR};width:{max(_BAR_PIXELS * share, 1):.0f}px"))


def _cell(text: str | None, is_token: bool) -> str:
    if not text:
        return _tag("i", _FAINT, "null" if text is None else "empty")
    shown = escape(shortened(text, _MOST_CHARACTERS))
    least = f"display:inline-block;min-width:{min(len(text), _LEAST_WRAPPED)}ch"
    return _tag("code", f"{_TOKEN};{least}", shown) if is_token else shown


def _tag(name: str, style: str, content: str = "") -> str:
    return f'<{name} style="{style}">{content}</{name}>'
