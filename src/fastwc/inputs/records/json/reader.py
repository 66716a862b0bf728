"""The reader of JSON: a file's layout, and the names that it has for selectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from json import JSONDecoder
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import format_by_name
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import (
    ORIGIN,
    Binding,
    Verbatim,
    first_columns,
    known_spelling,
    shared_places,
    spellings,
)
from fastwc.inputs.records.grammar import HEAD_BYTES, Grammar, filled_lines
from fastwc.inputs.records.json.framing import SEPARATOR, Framer, whole_records
from fastwc.inputs.records.json.grammar import (
    JOURNAL_KEY,
    JsonGrammar,
    is_valid,
    may_wrap_records,
    names_in,
    splits,
)
from fastwc.inputs.records.json.wrappers import Path, Unwrapper
from fastwc.inputs.records.layouts import WHOLE_RECORD, Layout, Reader, reader_of
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.tokens.selectors import Selector, Slice
from fastwc.tokens.text import Bytes, decode

_ARRAY_START = rb"\s*\[\s*(?:[{\[\]]|\Z)"
_FIRST_KEY = rb'[\s\[]*(\{)\s*"(?:[^"\\\n]|\\.)*"\s*:'
_FIRST_LINES, _PIECE = 100, 4096
_LONG_BLOCK = 1 << 20
_VALUE_BYTES, _STEP_COPIES, _ROW_COPIES = 12, 4, 3  # of an item in a native batch


class Wrapper(NamedTuple):
    """The dialect of a document that is one object around one array of records."""

    path: Path
    is_unwrapped: bool  # If not, a selector needs the object, so all of it is one record.

    @property
    def prefix(self) -> str:
        return ".".join(self.path) + "."


class JsonReader(Reader):
    """Reads JSON Lines, and documents whose records may have several lines or share one."""

    has_text_column = True
    grammar_type = JsonGrammar

    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        """Some logs of JSON Lines open with a banner."""
        lines = [*islice(filled_lines(head), _FIRST_LINES)]
        if any(line.lstrip().startswith(b"{") and is_valid(line) for line in lines):
            return True
        return len(head) < HEAD_BYTES and all(map(is_valid, lines))

    def fixed_layout(self, name: str, spec: ReadSpec) -> None:
        return None

    def layout(self, name: str, head: bytes, spec: ReadSpec) -> Layout:
        """A wrapper that is on one line seems to be JSON Lines, but is a document."""
        if _may_be_wrapper(name, self.format, head, spec) and (found := _wrapped(name, head, spec)):
            return found
        is_framed, prefixed = self.format == "json", reader_of("prefixed")
        if not is_framed and not format_at_start(head) and prefixed.recognises(head, spec):
            return prefixed.layout(name, head, spec)
        records = _records(head, spec.scanner.records.framer()) if is_framed else filled_lines(head)
        return Layout(self.format, first_columns(records, names_in, spec.all_selectors))

    def describe(self, layout: Layout) -> str:
        wrapper = layout.dialect
        return f"the records in {'.'.join(wrapper.path)}" if wrapper else layout.row.title

    def cut(
        self, name: str, layout: Layout, text: Iterable[bytes], spec: ReadSpec
    ) -> Iterator[Bytes]:
        if layout.has_lines:
            return super().cut(name, layout, text, spec)
        framer, cure = spec.scanner.records.framer(), ""
        if (wrapper := layout.dialect) and wrapper.is_unwrapped:
            are_prefixed = [s.text.startswith(wrapper.prefix) for s in spec.all_selectors]
            is_only = spec.reads_all_columns or not all(are_prefixed)
            framer = Unwrapper(framer, name, wrapper.path, is_only)
        elif wrapper:
            each = f"{wrapper.prefix}NAME"
            cure = f"; its records are read one by one if each column is named as {each}"
        return whole_records(text, framer, name, cure)

    def list_bytes(self, block: Bytes, spec: ReadSpec) -> int:
        """Each comma may start an item. Steps copy an item, and paired lists make a row of it."""
        if len(block) <= _LONG_BLOCK:
            return 0
        view, selectors = memoryview(block), spec.all_selectors
        pieces = (bytes(view[at : at + _LONG_BLOCK]) for at in range(0, len(view), _LONG_BLOCK))
        commas = sum(piece.count(b",") for piece in pieces)
        copies = 1 + (not spec.scanner.survey(block).is_ascii)
        copies += sum(bool(s.characters) + _STEP_COPIES * len(s.later_steps) for s in selectors)
        if sum("." in selector.text for selector in selectors) > 1:
            copies += _ROW_COPIES * (len(selectors) + 2)
        return max(commas * copies * _VALUE_BYTES - len(block), 0)

    def bind(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Grammar, Binding[Any]]:
        if is_framed := not layout.has_lines:
            spec.refuse_lines(name, layout.row)
        places = [
            _places(selector, layout, spec.keeps_type(number))
            for number, selector in enumerate(spec.all_selectors)
        ]
        lists = shared_places([*map(_passed, places)], spec)
        binding = Binding[Any](places if all(lists.values()) else [*places, [(ORIGIN, None)]])
        if is_framed and binding.field_lists:
            raise UsageError(f"{name}: is a JSON document, so name a column, not a field number")
        names = [key for key in binding.keys if isinstance(key, str | Verbatim)]
        return self.grammar_type(names, is_framed, lists, JOURNAL_KEY in layout.columns), binding

    def all_columns(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Selector, ...]:
        return WHOLE_RECORD

    def prefix_of_names(self, layout: Layout) -> str:
        return layout.dialect.prefix if layout.dialect and layout.dialect.is_unwrapped else ""

    def columns_in(self, name: str, layout: Layout, head: bytes, spec: ReadSpec) -> list[Selector]:
        """A key that has only objects and nulls is no column, but its members are."""
        grammar, has_values = self.grammar_type([], not layout.has_lines), dict[str, bool]()
        with suppress(InputError):
            for block in self.cut(name, layout, [head], spec):
                for start, end in grammar.spans(block):
                    with suppress(InvalidRecord):
                        for key, leaf in grammar.leaves(bytes(block[start:end])):
                            if leaf != {} and not has_values.get(key):
                                has_values[key] = leaf not in (None, [])
        objects = {outer for key in has_values for outer, rest in splits(key) if rest}
        prefix = self.prefix_of_names(layout)
        names = (prefix + key for key, has in has_values.items() if has or key not in objects)
        return [Selector(key, key) for key in names]

    def dicts(self, batch: Batch, spec: ReadSpec) -> Iterable[dict[str, Any]]:
        keys = None if spec.selectors == WHOLE_RECORD else [s.text for s in spec.selectors]
        are_json = [spec.keeps_type(number) for number in range(len(spec.selectors))]
        return spec.scanner.records.dicts(batch, keys, are_json)


def format_at_start(head: bytes) -> str | None:
    """Return "jsonl" or "json", if the text starts as one of them does."""
    first, second = [*islice(filled_lines(head), 2), b"", b""][:2]
    if re.match(_ARRAY_START, head):
        return "jsonl" if second and is_valid(first) else "json"
    if not re.match(rb'\s*\{\s*["}]', head):
        return None
    if not second or is_valid(first):
        return "jsonl"
    # The first record goes on in the next line, unless that is a record and the first is damaged.
    return "jsonl" if second.startswith(b"{") and is_valid(second) else "json"


def starts_with_records(head: bytes) -> bool:
    """Whether a text is plainly JSON records, although no option and no name says so."""
    if not (start := re.match(_FIRST_KEY, head)):
        return False
    if format_at_start(head) == "jsonl":
        lines = [line.lstrip() for line in islice(filled_lines(head), _FIRST_LINES)]
        are_most = 2 * sum(line.startswith((b"{", b"[")) for line in lines) > len(lines)
        return are_most and (len(head) == HEAD_BYTES or any(map(is_valid, lines[:2])))
    text = decode(head[start.start(1) :])
    try:
        _, end = JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return len(head) == HEAD_BYTES  # The first record goes on beyond the head.
    return text[end:].lstrip()[:1] in ",]{["


def _records(head: bytes, framer: Framer) -> Iterator[bytes]:
    pieces = (head[start : start + _PIECE] for start in range(0, len(head), _PIECE))
    for block in whole_records(pieces, framer, "the head"):
        yield from _frames(block)


def _frames(framed: bytes) -> Iterator[bytes]:
    return filter(None, framed.split(SEPARATOR))


def _may_be_wrapper(name: str, format: str, head: bytes, spec: ReadSpec) -> bool:
    if format == "jsonl":
        selection = spec.selection
        is_named = "jsonl" in (selection.records, format_by_name(name).name)
        picks_lines = selection.record_tests
        has_names = all(s.name is not None for s in spec.all_selectors)
        if is_named or picks_lines or not has_names or not (spec.selectors or spec.gives_dicts):
            return False
    return may_wrap_records(head, on_one_line=format == "jsonl")


def _wrapped(name: str, head: bytes, spec: ReadSpec) -> Layout | None:
    unwrapper = Unwrapper(spec.scanner.records.framer(), name, None, is_only=True)
    try:
        framed = unwrapper.frame(head)
    except InputError:
        return None
    if unwrapper.wrappers != 1 or not unwrapper.path or not is_valid(unwrapper.outline):
        return None
    wrapper = Wrapper(unwrapper.path, is_unwrapped=True)
    named = [selector for selector in spec.all_selectors if selector.name is not None]
    inner = first_columns(_frames(framed), names_in, [_without(wrapper.prefix, s) for s in named])
    outer, prefix = names_in(unwrapper.outline), wrapper.prefix
    for selector in (s for s in named if not s.text.startswith(prefix)):
        if selector.text.startswith(".") or not _is_among(selector, inner):
            wrapper = wrapper._replace(is_unwrapped=False)
        elif _is_among(selector, outer):
            raise InputError(
                f"{name}: both the object and its records have '{selector.name}'; "
                f"name {prefix}{selector.text} for the records, or .{selector.text} for the object"
            )
    columns = inner if wrapper.is_unwrapped else (*outer, *(prefix + column for column in inner))
    return Layout("json", columns, dialect=wrapper)


def _is_among(selector: Selector, columns: Iterable[str]) -> bool:
    """Whether a selector names one of some columns, or an object around one."""
    return bool(known_spelling(selector, {key for c in columns for key, _ in splits(c)}))


def _without(prefix: str, selector: Selector) -> Selector:
    name = selector.name and selector.name.removeprefix(prefix)
    return selector._replace(text=selector.text.removeprefix(prefix), name=name)


def _places(selector: Selector, layout: Layout, keeps_type: bool) -> list[tuple[Any, Slice | None]]:
    if (wrapper := layout.dialect) and selector.name is not None:
        text, name = wrapper.prefix + selector.text, wrapper.prefix + selector.name
        if wrapper.is_unwrapped:
            selector = _without(wrapper.prefix, selector)
        elif _is_among(inner := selector._replace(text=text, name=name), layout.columns):
            selector = selector if selector.text.startswith(wrapper.prefix) else inner
    names = spellings(selector, layout.columns)
    if keeps_type:
        return [(Verbatim(name), None) for name, _ in names or [("", None)]]
    return [*names] or [(selector.fields, selector.characters)]


def _passed(places: list[tuple[Any, Slice | None]]) -> set[str]:
    names = [key for key, _ in places if isinstance(key, str)]
    return {start for name in names for start, rest in splits(name) if rest}
