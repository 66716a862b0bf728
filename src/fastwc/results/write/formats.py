"""The output formats: their names, and results other than counts as text."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence

from fastwc.checks import check_names
from fastwc.counting.line_formats import LINE_FORMATS, csv_text, json_text, one_line, tsv_text
from fastwc.errors import UsageError
from fastwc.tokens.text import encode

TEXT_FORMATS = ("table", *LINE_FORMATS)
SAVED_FORMATS = ("arrow", "parquet")
CSV_FORMATS = ("csv", "excel")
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
            f"use one of {' '.join(_EXTENSIONS)}, or give `--format`"
        )
    return _EXTENSIONS.get(extension, "tsv")


def record_lines(
    format: str,
    names: Sequence[str],
    records: Iterable[Sequence[Cell]],
    allows_line_ends: bool = False,
) -> Iterator[bytes]:
    """Yield other results, such as a comparison, in any text format but the table."""

    def cell(value: Cell) -> bytes:
        if not isinstance(value, str):
            return str(value).encode()
        is_escaped = allows_line_ends and LINE_FORMATS[format].between == b"\t"
        return tsv_text(encode(value)) if is_escaped else text_cell(format, encode(value))

    return lines_of_cells(format, [*map(cell, names)], (map(cell, record) for record in records))


def text_cell(format: str, text: bytes) -> bytes:
    if format == "jsonl":
        return b'"%b"' % json_text(text)
    return csv_text(text) if format in CSV_FORMATS else one_line(text)


def lines_of_cells(
    format: str, names: Sequence[bytes], rows: Iterable[Iterable[bytes]]
) -> Iterator[bytes]:
    """Yield any heading, and a line for each row. The names and the cells are escaped already."""
    between = LINE_FORMATS[format].between
    if format in CSV_FORMATS:
        yield (codecs.BOM_UTF8 if format == "excel" else b"") + between.join(names) + b"\n"
    for cells in rows:
        if format == "jsonl":
            yield b"{%b}\n" % b", ".join(map(b": ".join, zip(names, cells, strict=True)))
        else:
            yield between.join(cells) + b"\n"
