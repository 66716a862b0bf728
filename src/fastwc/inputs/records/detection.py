"""Settles a text file's layout from the options, or else its first bytes, or else its name."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import FORMATS, TEXT, format_by_name, suffix_of
from fastwc.inputs.read import blocks
from fastwc.inputs.read.streams import peek, without_start
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import HEAD_BYTES, Head
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.records.layouts import Layout, reader_of
from fastwc.inputs.records.stats import NO_FORMAT, no_text
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.files import File
from fastwc.tokens.selectors import TEXT_COLUMN
from fastwc.tokens.text import Bytes

_DOCUMENTATION = r"(?i)(?:^|/)(?:readme|licen[cs]e)(?:\.txt|\.rst)?\Z|\.md\Z"
_DATASET_METADATA = r"(?:^|/)(?:dataset_infos?|state)\.json\Z"  # of Hugging Face
_BRACKET = rb"\s*[{\[]"
_NO_RECORDS = Layout("")


def layout_of(source: Source, head: Head, spec: ReadSpec) -> Layout:
    """Settle how a source is read. Its head is asked for only if that depends on it."""
    layout = _fixed_layout(source, spec) or _from_head(source, head(HEAD_BYTES), spec)
    if not layout.format or not spec.has_steps:
        return layout
    from fastwc.inputs.records.values import samples

    return samples.settled(source, layout, head, spec)


def of_file(file: File, spec: ReadSpec) -> Layout:
    """Return the layout of a file of UTF-8."""

    def head(size: int) -> bytes:
        start = file.read(0, min(len(codecs.BOM_UTF8) + size, file.source.size))
        return start.removeprefix(codecs.BOM_UTF8)[:size]

    return layout_of(file.source, head, spec)


def of_text(source: Source, text: bytes, spec: ReadSpec) -> Layout:
    """Return the layout of a source whose text starts so."""
    return layout_of(source, lambda size: text[:size], spec)


def of_pieces(
    source: Source, pieces: Iterable[bytes], spec: ReadSpec
) -> tuple[Layout, Iterator[bytes]]:
    """Return the layout of a text, and all of its pieces."""
    rest = iter(pieces)
    if spec.selection.is_verbatim:  # The start of the file is no part of a record's text.
        rest = without_start(rest, spec.selection)

    @cache
    def start() -> bytes:
        nonlocal rest
        head, rest = peek(rest, HEAD_BYTES)
        return head

    return layout_of(source, lambda size: start()[:size], spec), rest


def cut_stream(
    source: Source, pieces: Iterable[bytes], spec: ReadSpec
) -> tuple[Layout, Iterator[Bytes]]:
    """Return the layout of a text, and all of it as blocks of whole records."""
    layout, rest = of_pieces(source, pieces, spec)
    if not layout.format:
        return layout, iter(())
    return layout, layout.reader.cut(source.name, layout, blocks.sliced(rest, blocks.BLOCK), spec)


def shared(
    folder: Source, paths: Sequence[str], texts: list[bytes], spec: ReadSpec
) -> Layout | None:
    """Return a layout under which some files of a folder can be read as one, if that is plain."""
    from fastwc.inputs.records.json.grammar import opens_with
    from fastwc.inputs.records.values import samples

    if any(re.search(_DOCUMENTATION, path) or folder_columns(path) for path in paths):
        return None
    layout = _fixed_layout(folder._replace(name=folder.name + paths[0], below=""), spec)
    if not layout and _named_format(spec) in (None, "jsonl"):
        columns = tuple(s.name for s in spec.all_selectors if s.name is not None)
        if columns and all(opens_with(text, columns) for text in texts if text):
            layout = Layout("jsonl", columns)
    if not layout and _named_format(spec) in (None, "csv"):
        layout = _shared_table(folder, paths, texts, spec)
    if layout and spec.has_steps:
        return samples.shared(folder, layout, b"".join(texts), spec)
    return layout


def _shared_table(
    folder: Source, paths: Sequence[str], texts: list[bytes], spec: ReadSpec
) -> Layout | None:
    """Files of CSV with one header can be joined, since a row that repeats it is no record."""
    from fastwc.inputs.records.csv import header

    suffixes, selectors = set(map(suffix_of, paths)), spec.all_selectors
    if suffixes not in ({"csv"}, {"tsv"}) or re.match(_BRACKET, texts[0]):
        return None
    with suppress(InputError, UsageError):  # Each file's own reading will raise this.
        layout = reader_of("csv").layout(folder.name + paths[0], texts[0], spec)
        is_named = all(not s.fields and known_spelling(s, layout.columns) for s in selectors)
        if selectors and is_named and header.is_shared(layout, texts):
            return layout
    return None


def visible(head: bytes, spec: ReadSpec) -> bytes:
    """Return a text's head as its reader will see it."""
    found, cleaning = spec.scanner.survey(head), spec.scanner.cleaning
    if found.may_have_padding and not spec.selection.keeps_bytes:
        head = cleaning.drop_padding(head, True)
    strips = found.has_escapes and spec.selection.strip_ansi
    return bytes(cleaning.strip_lines(head)) if strips else head


def _named_format(spec: ReadSpec) -> str | None:
    selection = spec.selection
    if selection.parse is not None:
        return "pattern"
    return "csv" if selection.is_quoted_table else selection.records


def _fixed_layout(source: Source, spec: ReadSpec) -> Layout | None:
    if source.is_plain or not spec.reads_records:
        return Layout(TEXT.name)
    if re.search(_DOCUMENTATION, source.below):
        return _NO_RECORDS
    format, claimed = _named_format(spec), format_by_name(source.name)
    if claimed.kind == "table" and source.size and not format:
        raise InputError(f"{source.name}: is named as {claimed.title}, but is none or is damaged")
    if format and FORMATS[format].kind == "table":
        return _refuse(source, f"is not in the format of `--records {format}`")
    return reader_of(format).fixed_layout(source.name, spec) if format else None


def _from_head(source: Source, head: bytes, spec: ReadSpec) -> Layout:
    name, seen = source.name, visible(head, spec)
    if not (format := _named_format(spec) or _format_of(name, seen, spec)):
        return _refuse(source, NO_FORMAT)
    if format == "json" and re.search(_DATASET_METADATA, source.below):
        return _NO_RECORDS
    # A preamble is measured in the file's own bytes, and only rows have one.
    reader, text = reader_of(format), head if FORMATS[format].division == "rows" else seen
    layout = reader.fixed_layout(name, spec) or reader.layout(name, text, spec)
    needs_text = spec.selection.implies_column and reader.has_text_column and not source.below
    if needs_text and layout.columns and not known_spelling(TEXT_COLUMN, layout.columns):
        raise no_text(name, layout.row, layout.columns)
    return layout


def _format_of(name: str, head: bytes, spec: ReadSpec) -> str | None:
    """The surest signs come first: JSON's own start, a table's name, and then the other lines."""
    claimed = format_by_name(name)
    if re.match(_BRACKET, head):
        from fastwc.inputs.records.json.reader import format_at_start

        if format := format_at_start(head):
            return format
    if claimed.name == "csv" or spec.selection.header is not None:
        return "csv"
    formats = [row.name for row in FORMATS.values() if row.kind == "text" and row.reader]
    known = (format for format in formats if reader_of(format).recognises(head, spec))
    return next(known, claimed.name if claimed.name in formats and claimed is not TEXT else None)


def _refuse(source: Source, reason: str) -> Layout:
    """A folder may hold other files. One that is named, or is named as records, may not be one."""
    claimed = format_by_name(source.name)
    if source.below and claimed.kind != "table" and claimed.name not in ("json", "jsonl"):
        return _NO_RECORDS
    raise InputError(f"{source.name}: {reason}")
