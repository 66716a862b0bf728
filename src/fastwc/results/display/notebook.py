"""Tables for a notebook, in HTML.

Text takes the page's colour and bars are translucent, so one table suits light and dark themes.
Styles are inline, since a notebook that is not trusted loses its `<style>` elements.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from typing import Any

from fastwc.errors import for_python
from fastwc.results.display import terminal
from fastwc.results.provenance import Provenance

MOST_ROWS = 100
_MOST_CHARACTERS = 200
_BAR_PIXELS = 140

_CELL = "padding:2px 10px;vertical-align:middle"
_LEFT = f"{_CELL};text-align:left"
_FIGURE = f"{_CELL};text-align:right;white-space:nowrap"
_FAINT = "opacity:0.7"
_TOKEN = "white-space:pre-wrap;overflow-wrap:anywhere;color:inherit;background:none;padding:0"
_BAR = "height:10px;border-radius:2px;background-color:rgba(66,139,214,0.85)"


def ranking(top: Sequence[tuple[str, int]], tokens: int, unit: str) -> str:
    if unit != "token":  # Shares of the documents do not add up.
        return _ranked(top, len(top), tokens, f"Of {_amount(tokens, unit)}")
    share = terminal.percentage(sum(count for _, count in top), tokens, places=1)
    return _ranked(top, len(top), tokens, f"Together {share} of {_amount(tokens, 'token')}")


def counts(top: Sequence[tuple[str, int]], distinct: int, provenance: Provenance) -> str:
    _, size, lines, tokens, *_ = provenance
    shown_size = _amount(size, "byte") if size < 1e6 else f"{size / 1e6:,.1f} MB"
    held = f"kept by {for_python(provenance.pruning)}" if provenance.pruning else "distinct"
    totals = [_amount(tokens, "token"), f"{distinct:,} {held}", _amount(lines, "line"), shown_size]
    if provenance.rule.doc_freq:
        totals[0] = _amount(provenance.whole, "document")
    return _ranked(top, distinct, provenance.whole, " · ".join(totals))


def _ranked(top: Sequence[tuple[str, int]], length: int, tokens: int, note: str) -> str:
    shown = top[:MOST_ROWS]
    records = ([token, f"{count:,}", terminal.percentage(count, tokens)] for token, count in shown)
    bars = [count for _, count in shown]
    return table(("token", "count", "share"), records, bars, [note] if tokens else [], length)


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
    head = [_tag("th", _FIGURE, "rank")] if ranked else []
    head += _cells("th", *headings)
    lines, longest = [], max(bars, default=0) or 1
    for rank, ((text, *figures), amount) in enumerate(zip(records, bars, strict=True), 1):
        cells = [_tag("td", f"{_FIGURE};{_FAINT}", str(rank))] if ranked else []
        cells += _cells("td", _token(text) if ranked else escape(text), *map(escape, figures))
        lines.append(f"<tr>{''.join(cells)}{_bar(amount / longest)}</tr>")
    if not lines or length > len(lines):
        rest = f"… {length - len(lines):,} more" if lines else "no tokens"
        cell = f'<td colspan="{len(headings) + 1}" style="{_LEFT};{_FAINT}">{rest}</td>'
        lines.append(f"<tr><td></td>{cell}</tr>" if ranked else f"<tr>{cell}</tr>")
    return _page(head, lines, notes)


def summary(
    headings: Sequence[str],
    texts: int,
    records: Iterable[Sequence[Any]],
    bars: Sequence[float],
    length: int,
) -> str:
    """Lay out records of so many `texts` and then some figures, as the first of `length`."""
    styles = [f"{_LEFT};max-width:40em"] * texts + [_FIGURE] * (len(headings) - texts)
    names = [escape(terminal.shortened(name, _MOST_CHARACTERS)) for name in headings]
    lines, longest = [], max(bars, default=0) or 1
    for record, amount in zip(records, bars, strict=True):
        cells = map(partial(_tag, "td"), styles, [*map(_token, record[:texts]), *record[texts:]])
        lines.append(f"<tr>{''.join(cells)}{_bar(amount / longest)}</tr>")
    note = _amount(length, "row") + (
        f", the first {len(lines)} shown" if length > len(lines) else ""
    )
    return _page([*map(partial(_tag, "th"), styles, names)], lines, [note])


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


def plain(first_rows: Sequence[object], length: int) -> str:
    """The text that IPython keeps beside a table. Like the table, it stays small."""
    lines = [
        terminal.shortened(line, 2 * _MOST_CHARACTERS) for line in repr(first_rows).split("\n")
    ]
    if left_out := length - len(first_rows):
        lines.append(f"... {left_out:,} more")
    return "\n".join(lines)


def _cells(name: str, text: str, *figures: str) -> list[str]:
    first = _tag(name, f"{_LEFT};max-width:40em", text)
    return [first, *(_tag(name, _FIGURE, figure) for figure in figures)]


def _bar(share: float) -> str:
    return _tag("td", _LEFT, _tag("div", f"{_BAR};width:{max(_BAR_PIXELS * share, 1):.0f}px"))


def _token(token: str | None) -> str:
    if not token:
        return _tag("i", _FAINT, "null" if token is None else "empty")
    return _tag("code", _TOKEN, escape(terminal.shortened(token, _MOST_CHARACTERS)))


def _tag(name: str, style: str, content: str = "") -> str:
    return f'<{name} style="{style}">{content}</{name}>'


def _amount(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
