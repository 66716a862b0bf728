"""Which columns an input has, as the heads of its first files show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from fastwc.errors import InputError, UsageError, warn
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.records import detection
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.records.layouts import Layout
from fastwc.inputs.records.stats import MOST_KEYS
from fastwc.inputs.sources import Source, unbundled
from fastwc.tokens.selectors import Selector

_MOST_READ = 8 * HEAD_BYTES
_LEAST_OF_A_FILE = 1 << 13
_MOST_COLUMNS = 1 << 16


def columns_of(sources: Sequence[Source], spec: ReadSpec) -> tuple[Selector, ...]:
    """Return a selector for each column, in the order in which they first appear."""
    found: dict[Selector, None] = {}
    spec, left, most = spec._replace(selectors=(), gives="dicts"), _MOST_READ, _MOST_COLUMNS
    for source in unbundled(sources):
        if source.table_format:
            head, own = b"", _of_table(source, spec)
        else:
            head = Stream.of(source, spec.selection).head(HEAD_BYTES)
            if not head.strip() or not (layout := _layout(source, head, spec)).format:
                continue
            own = layout.reader.columns_in(source.name, layout, detection.visible(head, spec), spec)
            most = most if layout.format == "csv" else MOST_KEYS
        found |= dict.fromkeys([*own, *_named(folder_columns(source.name))])
        if len(found) > most:
            raise InputError(f"{source.name}: has over {most:,} columns; pick some with `--field`")
        if (left := left - max(len(head), _LEAST_OF_A_FILE)) <= 0:
            break
    if not found:
        raise InputError("the input has no records, and so no columns")
    return tuple(found)


def _named(names: Iterable[str]) -> list[Selector]:
    return [Selector(name, name) for name in names]


def _of_table(source: Source, spec: ReadSpec) -> list[Selector]:
    from fastwc.inputs.records.arrow.parts import TablePart

    table = TablePart(FileRange(source, 0, source.size), ReadContext(spec))
    names = dict.fromkeys(table.column_names())
    if others := [name for name in table.columns if name not in names]:
        warn(f"left out the columns whose values have no text: {', '.join(others)}")
    return _named(names)


def _layout(source: Source, head: bytes, spec: ReadSpec) -> Layout:
    try:
        layout = detection.of_text(source, head, spec)
    except InputError:
        if spec.selection.records or spec.selection.parse:
            raise
        return detection.of_text(source, head, _with_header_names(source, head, spec))
    if layout.format == "csv" and spec.selection.header is None:
        # A first row that has a number is data. One that leaves it open is taken for a header.
        with suppress(UsageError):
            return detection.of_text(source, head, spec._replace(gives="values"))
    return layout


def _with_header_names(source: Source, head: bytes, spec: ReadSpec) -> ReadSpec:
    """CSV is known by its content only if a column is named, so name those that it would have."""
    as_csv = spec._replace(selection=spec.selection._replace(records="csv"))
    with suppress(InputError, UsageError):
        if len(names := _layout(source, head, as_csv).columns) > 1:
            return spec._replace(selectors=tuple(_named(names)))
    return spec
