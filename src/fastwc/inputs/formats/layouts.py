"""What a layout calls for: its grammar, and the way to cut its text between records."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fastwc.errors import InputError, UsageError
from fastwc.inputs import blocks
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import detection, json_columns
from fastwc.inputs.formats.access import AccessGrammar
from fastwc.inputs.formats.csv import CsvGrammar
from fastwc.inputs.formats.grammar import HEAD_BYTES, Grammar, Layout
from fastwc.inputs.formats.logfmt import LogfmtGrammar
from fastwc.inputs.formats.pattern import PatternGrammar
from fastwc.inputs.formats.quotes import RowCuts
from fastwc.inputs.records.binding import Binding, Verbatim, known_spelling, spellings
from fastwc.inputs.sources import Source
from fastwc.inputs.streams import peek
from fastwc.tokens.selectors import Ranges, Selector, Slice
from fastwc.tokens.text import Bytes, encode


class BoundGrammar(NamedTuple):
    grammar: Grammar
    binding: Binding[Any]
    field_lists: list[Ranges]  # the binding's last keys, which are fields of each record's line


def cut_stream(
    source: Source, pieces: Iterable[bytes], spec: ReadSpec, step: int = blocks.BLOCK
) -> tuple[Layout, Iterator[Bytes]]:
    """Return the layout of a text, and all of it as blocks of whole records."""
    layout, rest = detection.without_head(source, spec), iter(pieces)
    if layout is None:
        head, rest = peek(rest, HEAD_BYTES)
        layout = detection.from_head(source, head[:HEAD_BYTES], spec)
    return layout, cut(source.name, layout, rest, spec, step)


def cut_whole(source: Source, text: bytes, spec: ReadSpec) -> tuple[Layout, list[bytes]]:
    """The same for a text that is no larger than a block."""
    layout = detection.without_head(source, spec) or detection.from_head(source, text, spec)
    if layout.format in (None, "json", "csv"):
        return layout, [*map(bytes, cut(source.name, layout, [text], spec, blocks.BLOCK))]
    return layout, [blocks.whole(text)]


def cut(
    name: str, layout: Layout, text: Iterable[bytes], spec: ReadSpec, step: int
) -> Iterator[Bytes]:
    if layout.format is None:
        return iter(())
    if layout.format == "json":
        return json_columns.cut(name, layout, blocks.sliced(text, step), spec)
    lines = blocks.from_pieces(blocks.sliced(text, step), spec.cuts, name)
    if layout.format == "csv":
        return RowCuts(layout.dialect, spec.scanner.records.has_odd_run).whole_rows(lines)
    return lines


def bind(name: str, layout: Layout, spec: ReadSpec) -> BoundGrammar:
    """Make the grammar that reads the spec's selectors from one file."""
    selectors = spec.all_selectors
    if layout.format in ("csv", "json"):
        spec.refuse_lines(name, "CSV" if layout.format == "csv" else "a JSON document")
    if layout.format == "csv":
        cells = Binding([_cells(name, selector, layout) for selector in selectors])
        header, joint = [*map(encode, layout.columns)], encode(spec.delimiter or " ")
        return BoundGrammar(CsvGrammar(layout.dialect, header, cells.keys, joint), cells, [])

    grammar: Grammar
    if layout.format in ("json", "jsonl"):
        grammar, binding = json_columns.bind(layout, spec)
    else:
        if spec.selection.implies_column:  # A person reads such a file by its lines.
            selectors[0] = Selector()
        binding = Binding[Any]([_names_or_fields(selector, layout) for selector in selectors])
        grammar = _grammar(layout, [key for key in binding.keys if isinstance(key, str)], spec)
    field_lists = [key for key in binding.keys if not isinstance(key, str | Verbatim)]
    if field_lists and layout.format == "json":
        raise UsageError(f"{name}: is a JSON document, so name a column, not a field number")
    return BoundGrammar(grammar, binding, field_lists)


def _grammar(layout: Layout, names: list[Any], spec: ReadSpec) -> Grammar:
    if layout.format == "logfmt":
        return LogfmtGrammar(names)
    if layout.format == "access":
        return AccessGrammar(names)
    return (
        Grammar() if spec.selection.parse is None else PatternGrammar(spec.selection.parse, names)
    )


def _names_or_fields(selector: Selector, layout: Layout) -> list[tuple[Any, Slice | None]]:
    if selector.name is None:
        return [(selector.fields, selector.characters)]
    spell = known_spelling if layout.has_all_columns else spellings
    return [*spell(selector, layout.columns)]


def _cells(name: str, selector: Selector, layout: Layout) -> list[tuple[Ranges, Slice | None]]:
    for column, characters in known_spelling(selector, layout.columns):
        if layout.columns.count(column) > 1:
            raise InputError(f"{name}: several columns are called '{column}'; give one's number")
        number = layout.columns.index(column) + 1
        return [(((number, number),), characters)]
    return [(selector.fields, selector.characters)] if selector.fields else []
