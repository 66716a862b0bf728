"""The names of the output formats, and a table in those that have a line for each row."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain

from fastwc.base.checks import check_names
from fastwc.counting.backend import backend_for, choose_kernel
from fastwc.counting.line_formats import LINE_FORMATS, SENTENCE_END, table_format
from fastwc.errors import UsageError
from fastwc.results.table import Table
from fastwc.tokens.text import Bytes

TEXT_FORMATS = ("table", *LINE_FORMATS)
SAVED_FORMATS = ("arrow", "parquet")
_EXTENSIONS = {".txt": "tsv"} | {
    f".{name}": name for name in ("tsv", "csv", "jsonl", "vocab", *SAVED_FORMATS)
}


def choose(path: str | os.PathLike[str], format: str | None = None) -> str:
    """Return the format for a file: the one named, or else that of its extension."""
    if format is not None:
        check_names([format], TEXT_FORMATS + SAVED_FORMATS, "format")
        return format
    extension = os.path.splitext(path)[1].lower()
    if extension and extension not in _EXTENSIONS:
        raise UsageError(
            f"{os.fspath(path)}: no format has the extension {extension}; "
            f"use one of {' '.join(_EXTENSIONS)}, or give `--format`"
        )
    return _EXTENSIONS.get(extension, "tsv")


def check_tokenizer_path(path: str | os.PathLike[str]) -> None:
    """Refuse a name that would pass a tokenizer.json off as a table."""
    if (extension := os.path.splitext(path)[1].lower()) in _EXTENSIONS:
        raise UsageError(
            f"{os.fspath(path)}: a tokenizer is JSON; end it in .json, not {extension}"
        )


def check_holds(format: str, options: list[str]) -> None:
    """Refuse a format that cannot hold a summary. `options` are those that add columns to it."""
    if format in ("vocab", "token-tsv", "word2vec") and options:
        raise UsageError(f"the format {format} has only a token and a count, so not {options[0]}")
    if format == "word2vec":
        raise UsageError("`--sort` and the format word2vec conflict: word2vec sorts by count")


def lines(format: str, table: Table, kernel: str) -> Iterator[Bytes]:
    backend, layout, corpus = backend_for(choose_kernel(kernel)), table.layout, table.corpus
    if not corpus:
        cells = table_format(format, layout.names, table.allows_line_ends)
        return chain([cells.heading], backend.table_lines(cells, layout, table.ranked.batches()))
    pairs = LINE_FORMATS[format].escaping() if table.allows_line_ends else LINE_FORMATS[format]
    if pairs.blanks and corpus.allows_blanks:
        pairs.check_rows(table.pairs())
    heading = pairs.heading
    if format == "word2vec":
        if corpus.lines is None:
            raise UsageError("the format word2vec needs the input's lines; save its Counts instead")
        heading = pairs.line(SENTENCE_END, corpus.lines)
    return chain([heading], backend.lines(pairs, table.pairs()))
