"""The output formats, and the text ones that programs read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fastwc.counting.rows import Rows, pairs
from fastwc.errors import UsageError, check_names
from fastwc.tokens.text import Bytes, as_text, encode

TEXT_FORMATS = ("table", "tsv", "csv", "jsonl", "vocab")
SAVED_FORMATS = ("arrow", "parquet")
_EXTENSIONS = {".txt": "tsv"} | {f".{name}": name for name in (*TEXT_FORMATS[1:], *SAVED_FORMATS)}
_FORMULA_STARTS = b"=+-@\t\r"
_CSV_SPECIAL = b'",;\t\r\n'  # A spreadsheet may split at semicolons or tabs as well.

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


def _csv_text(token: bytes) -> bytes:
    cell = as_text(token).encode()
    if cell and cell.lstrip(b" ")[:1] in _FORMULA_STARTS and cell.strip(b" "):
        cell = b"'" + cell
    quoted = any(byte in cell for byte in _CSV_SPECIAL)
    return b'"%s"' % cell.replace(b'"', b'""') if quoted else cell


def _json_text(token: bytes) -> bytes:
    import json

    return json.dumps(as_text(token), ensure_ascii=False)[1:-1].encode()


class _Line(NamedTuple):
    """The arguments of `format_rows`."""

    joints: tuple[bytes, bytes, bytes]
    count_first: bool = False
    escape: Callable[[bytes], bytes] | None = None
    special: bytes = b""
    special_first: bytes = b""


_LINES = {
    "tsv": _Line((b"", b"\t", b"\n"), count_first=True),
    "vocab": _Line((b"", b" ", b"\n")),
    "csv": _Line((b"", b",", b"\n"), False, _csv_text, _CSV_SPECIAL, _FORMULA_STARTS + b" "),
    "jsonl": _Line(
        (b'{"token": "', b'", "count": ', b"}\n"), False, _json_text, b'"\\' + bytes(range(32))
    ),
}


def count_lines(format: str, batches: Iterable[Rows], native: bool = True) -> Iterator[Bytes]:
    """Yield counts in any text format but the table."""
    if not native:
        step = -1 if _LINES[format].count_first else 1
        records = (pair[::step] for batch in batches for pair in pairs(batch))
        yield from record_lines(format, ("token", "count"), records)
        return
    from fastwc._native.lines import format_rows

    if format == "csv":
        yield b"token,count\n"
    for batch in batches:
        yield format_rows(batch, *_LINES[format])


def record_lines(
    format: str, names: Sequence[str], records: Iterable[Sequence[Cell]]
) -> Iterator[bytes]:
    """Yield other results, such as a comparison, in any text format but the table."""

    def cell(value: Cell) -> bytes:
        if not isinstance(value, str):
            return str(value).encode()
        if format == "jsonl":
            return b'"%s"' % _json_text(encode(value))
        return _csv_text(encode(value)) if format == "csv" else encode(value)

    if format == "csv":
        yield ",".join(names).encode() + b"\n"
    for record in records:
        if format == "jsonl":
            fields = [cell(name) + b": " + cell(v) for name, v in zip(names, record, strict=True)]
            yield b"{%s}\n" % b", ".join(fields)
        else:
            yield _LINES[format].joints[1].join(map(cell, record)) + b"\n"
