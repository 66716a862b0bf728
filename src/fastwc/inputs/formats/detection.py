"""A text file's layout: from the options, or else from its first bytes, or else from its name."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from fastwc.errors import InputError
from fastwc.inputs import doubts
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.files import File
from fastwc.inputs.formats import access, header, json, json_columns, logfmt
from fastwc.inputs.formats.grammar import HEAD_BYTES, HEAD_RECORDS, Grammar, Layout
from fastwc.inputs.records.binding import first_columns, known_spelling
from fastwc.inputs.records.stats import NO_FORMAT

_SUFFIX = re.compile(r"(?i)(?:\.(\w+?))?(?:\.(?:gz|bz2|xz|zst|zstd|lz4))?\Z")
_JSON_SUFFIXES = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json"}
_RECORD_SUFFIXES = (*_JSON_SUFFIXES, "parquet", "arrow", "feather")
_DOCUMENTATION = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)(?:\.txt|\.rst)?\Z|\.md\Z")
_DATASET_METADATA = re.compile(r"(?:^|/)(?:dataset_infos?|state)\.json\Z")  # of Hugging Face
_ARRAY_START = re.compile(rb"\s*\[\s*(?:[{\[\]]|\Z)")
_NO_RECORDS = Layout(None)


def of_file(file: File, spec: ReadSpec) -> Layout:
    """Return the layout of a file of UTF-8."""
    source = file.source
    if layout := without_head(source.name, source.below, spec):
        return layout
    start = file.read(0, min(len(codecs.BOM_UTF8) + HEAD_BYTES, source.size))
    head = start.removeprefix(codecs.BOM_UTF8)[:HEAD_BYTES]
    return from_head(source.name, source.below, head, spec)


def without_head(name: str, below: str, spec: ReadSpec) -> Layout | None:
    """Return the layout, if the text has no say in it. `below` is the path in a named folder."""
    selection = spec.selection
    if not spec.reads_records:
        return Layout("lines")
    if _DOCUMENTATION.search(below):
        return _NO_RECORDS
    if selection.records in ("parquet", "arrow"):
        return _refuse(name, below, f"is not in the format of --records {selection.records}")
    if selection.parse is not None:
        return _fixed("pattern", tuple(re.compile(selection.parse).groupindex), name, spec)
    return _fixed("access", access.COLUMNS, name, spec) if selection.records == "access" else None


def from_head(name: str, below: str, head: bytes, spec: ReadSpec) -> Layout:
    """`head` is the first HEAD_BYTES of the text, without a BOM."""
    selection, suffix = spec.selection, _suffix(name)
    if selection.strip_ansi and selection.records != "csv" and suffix not in ("csv", "tsv"):
        head = bytes(spec.scanner.strip_ansi(head))
    format = selection.records or _json_format(head) or ("csv" if suffix in ("csv", "tsv") else "")
    if not format:
        format = "jsonl" if _has_json_lines(head) else _JSON_SUFFIXES.get(suffix, "")
    if not format:
        doubt = doubts.of_head(head, selection.encoding)
        return _refuse(name, below, NO_FORMAT if doubt in (None, doubts.BINARY) else str(doubt))
    if format == "json" and _DATASET_METADATA.search(below):
        return _NO_RECORDS
    if format == "csv":
        has_header = selection.header is not False if spec.reads_all_columns else selection.header
        choices = spec.delimiter, has_header, suffix == "tsv"
        return header.layout_of(name, head, spec.all_selectors, *choices)
    if format == "logfmt":
        return Layout(format, first_columns(_lines(head), logfmt.names_in, spec.all_selectors))
    return json_columns.layout_of(name, format, head, spec)


def shared(name: str, paths: Sequence[str], texts: list[bytes], spec: ReadSpec) -> Layout | None:
    """Return a layout under which some files of a folder can be read as one, if that is plain."""
    records = spec.selection.records
    if records not in (None, "jsonl", "access") or any(map(_DOCUMENTATION.search, paths)):
        return None
    if layout := without_head(name, "", spec):
        return layout
    columns = tuple(s.name for s in spec.all_selectors if s.name is not None)
    are_alike = all(json.opens_with(text, columns) for text in texts if text)
    return Layout("jsonl", columns) if are_alike else None


def _suffix(name: str) -> str:
    match = _SUFFIX.search(name)
    return match[1].lower() if match and match[1] else ""


def _refuse(name: str, below: str, reason: str) -> Layout:
    """A folder may hold other files. One that is named, or is named as records, may not be one."""
    if below and _suffix(name) not in _RECORD_SUFFIXES:
        return _NO_RECORDS
    raise InputError(f"{name}: {reason}")


def _fixed(format: str, columns: tuple[str, ...], name: str, spec: ReadSpec) -> Layout:
    for selector in spec.all_selectors:
        if selector.name is not None and not known_spelling(selector, columns):
            has = ", ".join(columns)
            raise InputError(f"{name}: no record has the column '{selector.text}'; each has {has}")
    return Layout(format, columns, has_all_columns=True)


def _lines(head: bytes) -> Iterator[bytes]:
    return (head[start:end] for start, end in Grammar().spans(head) if head[start:end].strip())


def _json_format(head: bytes) -> str | None:
    """Return "jsonl" or "json", if the text starts as one of them does."""
    first, second = [*islice(_lines(head), 2), b"", b""][:2]
    if _ARRAY_START.match(head):
        return "jsonl" if second and json.is_valid(first) else "json"
    if not re.match(rb'\s*\{\s*["}]', head):
        return None
    if not second or json.is_valid(first):
        return "jsonl"
    # The first record goes on in the next line, unless that is a record and the first is damaged.
    return "jsonl" if second.startswith(b"{") and json.is_valid(second) else "json"


def _has_json_lines(head: bytes) -> bool:
    """Whether a text that starts otherwise is JSON Lines: some logs open with a banner."""
    lines = list(islice(_lines(head), HEAD_RECORDS))
    if any(line.lstrip().startswith(b"{") and json.is_valid(line) for line in lines):
        return True
    return len(head) < HEAD_BYTES and all(map(json.is_valid, lines))
