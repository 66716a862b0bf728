"""A summary in the text formats that have a line for each row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from fastwc.counting.backend import backend_for, choose_kernel
from fastwc.counting.line_formats import LINE_FORMATS
from fastwc.counting.measures import summary_rows, sums
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.measures.summary_rows import Text
from fastwc.counting.ranked import Ranked
from fastwc.errors import UsageError
from fastwc.results.write import formats
from fastwc.rows import Rows
from fastwc.tokens.text import Bytes, encode


def check_format(format: str, breakdown: Breakdown) -> None:
    options = breakdown.record_options
    if format in ("vocab", "token-tsv", "word2vec") and options:
        raise UsageError(f"the format {format} has only a token and a count, so not {options[0]}")
    if format == "word2vec":
        raise UsageError("`--sort` and the format word2vec conflict: word2vec sorts by count")


def lines(format: str, breakdown: Breakdown, ranked: Ranked, kernel: str) -> Iterator[Bytes]:
    check_format(format, breakdown)
    if LINE_FORMATS[format].blanks:
        for rows in ranked.batches():
            for texts, _ in summary_rows.decode(breakdown, rows):
                LINE_FORMATS[format].check_token(texts[0] or b"")
    batches = ranked.batches()
    if format == "tsv" and (write := backend_for(choose_kernel(kernel)).summary_tsv(breakdown)):
        return map(write, batches)
    names = [_cell(format, encode(name)) for name in breakdown.columns]
    return formats.lines_of_cells(format, names, _cells(format, breakdown, batches))


def _cells(format: str, breakdown: Breakdown, batches: Iterable[Rows]) -> Iterator[list[bytes]]:
    cell = partial(_cell, format)
    for rows in batches:
        for texts, figures in summary_rows.decode(breakdown, rows):
            numbers = [b"%d" % figure for figure in figures]
            if breakdown.sum:
                numbers[1] = sums.as_text(figures[1]).encode()
            elif breakdown.g2:
                numbers[1] = b"%r" % summary_rows.figure_as_float(figures[1])
            yield [*map(cell, texts), *numbers]


def _cell(format: str, text: Text) -> bytes:
    if text is None:
        return b"null" if format == "jsonl" else b""
    if not text and format in formats.CSV_FORMATS:
        return b'""'  # This tells an empty text from null.
    if format == "tsv":
        text = text.replace(b"\\", b"\\\\").replace(b"\t", b"\\t")
    return formats.text_cell(format, text)
