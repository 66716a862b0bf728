"""Draw the README's chart from saved results: `python benchmarks/chart.py RESULTS.json`."""

import argparse
import statistics
from collections.abc import Iterator
from html import escape
from pathlib import Path

import report
from report import Row

_PANELS = {
    "top-prose": "The top ten: 430 MB of prose",
    "words-prose": "The top 100 words, in lower case: the same",
    "count-dict": "The whole vocabulary: a dictionary of 400 MB",
    "count-source": "The whole vocabulary: 1.3 GB of source code",
}
_PROGRAMS = ("fastwc", "ClickHouse")
_TITLE = "Seconds on two cores, start-up included (shorter is better)"

# The background is the page's own, so each colour has to stand out from both white and black.
_INK, _ACCENT = "#747d87", "#2f7fdb"
_PANEL_WIDTH, _PANEL_HEIGHT, _TOP = 380, 80, 34
_LABEL_WIDTH, _BAR_WIDTH, _ROW_HEIGHT = 88, 220, 20


def draw(jobs: dict[str, list[Row]]) -> str:
    width, height = 2 * _PANEL_WIDTH, _TOP + 2 * _PANEL_HEIGHT - 16
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{_INK}">',
        f"<title>{_TITLE}</title>",
        f'<text y="16" font-size="15">{_TITLE}</text>',
    ]
    for number, (job, title) in enumerate(_PANELS.items()):
        down, across = divmod(number, 2)
        x, y = across * _PANEL_WIDTH, _TOP + down * _PANEL_HEIGHT
        parts += [
            f'<g transform="translate({x} {y})">',
            f'<text y="12" font-weight="bold">{title}</text>',
            *_bars([row for row in jobs[job] if row.program in _PROGRAMS]),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>", ""])


def _bars(rows: list[Row]) -> Iterator[str]:
    """A program has a bar only if its answer was right."""
    medians = {row.program: statistics.median(row.seconds) for row in rows if row.ratio}
    for number, row in enumerate(rows):
        seconds = medians.get(row.program)
        length = max(1, _BAR_WIDTH * seconds / max(medians.values())) if seconds else 0
        figure = f"{seconds:.{2 if seconds < 1 else 1}f}" if seconds else "failed"
        style = f' fill="{_ACCENT}" font-weight="bold"' if row.program == "fastwc" else ""
        yield (
            f'<g transform="translate({_LABEL_WIDTH} {20 + number * _ROW_HEIGHT})"{style}>'
            f'<text x="-8" y="12" text-anchor="end">{escape(row.program)}</text>'
            f'<rect y="1" width="{length:.1f}" height="13"/>'
            f'<text x="{length + 6:.1f}" y="12">{figure}</text></g>'
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="saved by `databases.py --save`")
    default = Path(__file__).parent.parent / "docs" / "benchmark.svg"
    parser.add_argument("-o", type=Path, default=default, metavar="SVG", help="%(default)s")
    args = parser.parse_args()
    jobs = report.load(args.results)
    if missing := [job for job in _PANELS if job not in jobs]:
        parser.error(f"{args.results} lacks {', '.join(missing)}")
    args.o.write_text(draw(jobs), "utf-8")
