"""A summary in the text formats that have a line for each row."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from fastwc.counting import summary_rows, sums
from fastwc.counting.breakdown import Breakdown
from fastwc.counting.summary_rows import Text
from fastwc.errors import UsageError
from fastwc.line_formats import LINE_FORMATS, csv_text, json_text, one_line, warn_of_blank
from fastwc.rows import Rows
from fastwc.tokens.text import Bytes, encode


def check_format(format: str, breakdown: Breakdown) -> None:
    options = breakdown.record_options
    if format in ("vocab", "token-tsv", "word2vec") and options:
        raise UsageError(f"the format {format} has only a token and a count, so not {options[0]}")
    if format == "word2vec":
        raise UsageError("--sort and the format word2vec conflict: word2vec sorts by count")


def lines(
    format: str, breakdown: Breakdown, batches: Iterable[Rows], kernel: str
) -> Iterator[Bytes]:
    check_format(format, breakdown)
    if format == "tsv" and kernel != "python" and not breakdown.g2:
        from fastwc._ext.summary.summarycolumns import tsv

        yield from (tsv(rows, breakdown) for rows in batches)
        return
    if format == "excel":
        yield codecs.BOM_UTF8
        format = "csv"
    blanks = LINE_FORMATS[format].blanks
    cell, has_sum = partial(_cell, format), bool(breakdown.sum)
    names = [cell(encode(name)) for name in breakdown.columns]
    if format == "csv":
        yield _line(format, names, names)
    for rows in batches:
        for texts, figures in summary_rows.decode(breakdown, rows):
            numbers = [b"%d" % figure for figure in figures]
            if blanks and (token := texts[0] or b"").translate(None, blanks) != token:
                warn_of_blank(token)
                blanks = b""
            if has_sum:
                numbers[1] = sums.as_text(figures[1]).encode()
            elif breakdown.g2:
                numbers[1] = b"%r" % summary_rows.figure_as_float(figures[1])
            yield _line(format, names, [*map(cell, texts), *numbers])


def _line(format: str, names: Sequence[bytes], cells: Sequence[bytes]) -> bytes:
    if format == "jsonl":
        return b"{%b}\n" % b", ".join(map(b": ".join, zip(names, cells, strict=True)))
    return LINE_FORMATS[format].between.join(cells) + b"\n"


def _cell(format: str, text: Text) -> bytes:
    if text is None:
        return b"null" if format == "jsonl" else b""
    if format == "jsonl":
        return b'"%b"' % json_text(text)
    if format == "csv":
        return csv_text(text) or b'""'  # This tells an empty text from null.
    if format == "tsv":
        text = text.replace(b"\\", b"\\\\").replace(b"\t", b"\\t")
    return one_line(text)
