"""The output formats: their names, and results other than counts as text."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence

from fastwc.errors import UsageError, check_names
from fastwc.line_formats import LINE_FORMATS, csv_text, json_text, one_line
from fastwc.tokens.text import encode

TEXT_FORMATS = ("table", *LINE_FORMATS)
SAVED_FORMATS = ("arrow", "parquet")
_EXTENSIONS = {".txt": "tsv"} | {
    f".{name}": name for name in ("tsv", "csv", "jsonl", "vocab", *SAVED_FORMATS)
}

Cell = str | int | float


def choose(path: str | os.PathLike[str], format: str | None = None) -> str:
    """Return the format for a file: the one named, or else that of its extension."""
    if format is not None:
        check_names([format], TEXT_FORMATS + SAVED_FORMATS, "format")
        return format
    extension = os.path.splitext(path)[1].lower()
    if extension and extension not in _EXTENSIONS:
        raise UsageError(
            f"{os.fspath(path)}: no format has the extension {extension}; "
            f"use one of {' '.join(_EXTENSIONS)}, or give --format"
        )
    return _EXTENSIONS.get(extension, "tsv")


def record_lines(
    format: str, names: Sequence[str], records: Iterable[Sequence[Cell]]
) -> Iterator[bytes]:
    """Yield other results, such as a comparison, in any text format but the table."""
    if format == "excel":
        yield codecs.BOM_UTF8
        format = "csv"

    def cell(value: Cell) -> bytes:
        if not isinstance(value, str):
            return str(value).encode()
        if format == "jsonl":
            return b'"%s"' % json_text(encode(value))
        return csv_text(encode(value)) if format == "csv" else one_line(encode(value))

    if format == "csv":
        yield ",".join(names).encode() + b"\n"
    for record in records:
        if format == "jsonl":
            fields = [cell(name) + b": " + cell(v) for name, v in zip(names, record, strict=True)]
            yield b"{%s}\n" % b", ".join(fields)
        else:
            yield LINE_FORMATS[format].between.join(map(cell, record)) + b"\n"
