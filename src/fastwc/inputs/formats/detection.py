"""A text file's layout: from the options, or else from its first bytes, or else from its name."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from fastwc.errors import InputError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.files import File
from fastwc.inputs.formats import access, header, json, json_columns, logfmt
from fastwc.inputs.formats.grammar import HEAD_BYTES as HEAD_BYTES
from fastwc.inputs.formats.grammar import HEAD_RECORDS, Grammar, Layout
from fastwc.inputs.formats.table import FORMATS, format_by_name, suffix_of
from fastwc.inputs.records.binding import first_columns, known_spelling
from fastwc.inputs.records.partitions import folder_columns
from fastwc.inputs.records.stats import NO_FORMAT, no_text
from fastwc.inputs.sources import TABLES, Source
from fastwc.tokens.selectors import TEXT_COLUMN

_JSON_SUFFIXES = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json"}
_RECORD_SUFFIXES = (*_JSON_SUFFIXES, "parquet", "arrow", "feather")
_DOCUMENTATION = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)(?:\.txt|\.rst)?\Z|\.md\Z")
_DATASET_METADATA = re.compile(r"(?:^|/)(?:dataset_infos?|state)\.json\Z")  # of Hugging Face
_ARRAY_START = re.compile(rb"\s*\[\s*(?:[{\[\]]|\Z)")
_FIRST_KEY = re.compile(rb'[\s\[]*\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_NO_RECORDS = Layout(None)


def of_file(file: File, spec: ReadSpec) -> Layout:
    """Return the layout of a file of UTF-8."""
    source = file.source
    if layout := without_head(source, spec):
        return layout
    start = file.read(0, min(len(codecs.BOM_UTF8) + HEAD_BYTES, source.size))
    head = start.removeprefix(codecs.BOM_UTF8)[:HEAD_BYTES]
    return from_head(source, head, spec)


def without_head(source: Source, spec: ReadSpec) -> Layout | None:
    """Return the layout, if the text has no say in it."""
    name, below, selection = source.name, source.below, spec.selection
    if source.is_plain or not spec.reads_records:
        return Layout("lines")
    if _DOCUMENTATION.search(below):
        return _NO_RECORDS
    claimed = format_by_name(name)
    if claimed.kind in TABLES and source.size and not selection.records:
        raise InputError(f"{name}: is named as {claimed.title}, but is none; it may be damaged")
    if selection.records in ("parquet", "arrow"):
        return _refuse(name, below, f"is not in the format of --records {selection.records}")
    if selection.parse is not None:
        return _fixed("pattern", tuple(re.compile(selection.parse).groupindex), name, spec)
    return _fixed("access", access.COLUMNS, name, spec) if selection.records == "access" else None


def from_head(source: Source, head: bytes, spec: ReadSpec) -> Layout:
    """`head` is the first HEAD_BYTES of the text, without a BOM."""
    layout = _from_head(source, head, spec)
    must_have_text = spec.selection.implies_column and layout.format in ("csv", "json", "jsonl")
    if must_have_text and not source.below and layout.columns and not _has_text(layout):
        raise no_text(source.name, FORMATS[str(layout.format)].title, layout.columns, True)
    return layout


def _has_text(layout: Layout) -> bool:
    return bool(known_spelling(TEXT_COLUMN, layout.columns))


def _from_head(source: Source, head: bytes, spec: ReadSpec) -> Layout:
    name, below, selection, suffix = (
        source.name,
        source.below,
        spec.selection,
        suffix_of(source.name),
    )
    seen = visible(head, spec)
    format = selection.records or _format_of(suffix, seen, spec)
    if not format:
        return _refuse(name, below, NO_FORMAT)
    if format != "csv":
        head = seen
    if format == "json" and _DATASET_METADATA.search(below):
        return _NO_RECORDS
    if format == "access":
        return _fixed("access", access.COLUMNS, name, spec)
    if format == "csv":
        has_header = selection.header is not False if spec.reads_all_columns else selection.header
        choices = spec.delimiter, has_header, suffix == "tsv", selection.quoted
        return header.layout_of(name, head, spec.all_selectors, *choices)
    if format == "logfmt":
        return Layout(format, first_columns(_lines(head), logfmt.names_in, spec.all_selectors))
    return json_columns.layout_of(name, format, head, spec)


def shared(
    folder: Source, paths: Sequence[str], texts: list[bytes], spec: ReadSpec
) -> Layout | None:
    """Return a layout under which some files of a folder can be read as one, if that is plain."""
    records = spec.selection.records
    if records not in (None, "jsonl", "access") or any(map(_DOCUMENTATION.search, paths)):
        return None
    if any(map(folder_columns, paths)):
        return None
    if layout := without_head(folder._replace(name=folder.name + paths[0], below=""), spec):
        return layout
    columns = tuple(s.name for s in spec.all_selectors if s.name is not None)
    are_alike = all(json.opens_with(text, columns) for text in texts if text)
    return Layout("jsonl", columns) if are_alike else None


def visible(head: bytes, spec: ReadSpec) -> bytes:
    """Return a text's head as its reader will see it."""
    found, cleaning = spec.scanner.survey(head), spec.scanner.cleaning
    if found.may_have_padding and not spec.selection.keeps_bytes:
        head = cleaning.drop_padding(head, True)
    strips = found.has_escapes and spec.selection.strip_ansi
    return bytes(cleaning.strip_lines(head)) if strips else head


def is_json(head: bytes) -> bool:
    """Whether a text is plainly JSON records, although no option and no name says so."""
    format = _json_format(head)
    if format == "jsonl":
        return any(map(json.is_valid, islice(_lines(head), 2))) or len(head) == HEAD_BYTES
    return format == "json" and bool(_FIRST_KEY.match(head))


def _format_of(suffix: str, head: bytes, spec: ReadSpec) -> str | None:
    """The surest signs come first: JSON's own start, a table's name, and then the other lines."""
    if spec.selection.is_quoted_table:
        return "csv"
    if format := _json_format(head):
        return format
    if suffix in ("csv", "tsv") or spec.selection.header is not None:
        return "csv"
    if _has_json_lines(head):
        return "jsonl"
    if suffix in _JSON_SUFFIXES:
        return _JSON_SUFFIXES[suffix]
    if access.looks_like(head):
        return "access"
    if logfmt.looks_like(head):
        return "logfmt"
    names = [selector for selector in spec.all_selectors if selector.name is not None]
    return "csv" if header.looks_like_csv(head, names, spec.delimiter) else None


def _refuse(name: str, below: str, reason: str) -> Layout:
    """A folder may hold other files. One that is named, or is named as records, may not be one."""
    if below and suffix_of(name) not in _RECORD_SUFFIXES:
        return _NO_RECORDS
    raise InputError(f"{name}: {reason}")


def _fixed(format: str, columns: tuple[str, ...], name: str, spec: ReadSpec) -> Layout:
    known = [*columns, *folder_columns(name)]
    for selector in spec.all_selectors[spec.selection.implies_column :]:
        if selector.name is not None and not known_spelling(selector, known):
            has = ", ".join(known)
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
