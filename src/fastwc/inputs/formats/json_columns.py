"""The layout of a JSON file, and the names that it has for selectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fastwc.errors import InputError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import json
from fastwc.inputs.formats.framing import Framer, whole_records
from fastwc.inputs.formats.grammar import Grammar, Layout
from fastwc.inputs.formats.wrappers import Path, Unwrapper
from fastwc.inputs.records.binding import (
    Binding,
    Verbatim,
    first_columns,
    known_spelling,
    spellings,
)
from fastwc.inputs.records.pairing import ORIGIN, shared_places
from fastwc.tokens.selectors import Selector, Slice

_NAMED_AS_LINES = re.compile(r"(?i)\.(?:jsonl|ndjson)(?:\.\w+)?\Z")
_PIECE = 4096


class Wrapper(NamedTuple):
    """The dialect of a document that is one object around one array of records."""

    path: Path
    is_unwrapped: bool  # If not, a selector needs the object, so all of it is one record.

    @property
    def prefix(self) -> str:
        return ".".join(self.path) + "."


def layout_of(name: str, format: str, head: bytes, spec: ReadSpec) -> Layout:
    """`format` is "json" or "jsonl". A wrapper that is on one line seems to be the latter."""
    if _may_be_wrapper(name, format, head, spec) and (layout := _wrapped(name, head, spec)):
        return layout
    if format == "json":
        records = _records(head, spec.scanner.records.framer())
    else:
        records = (head[start:end] for start, end in Grammar().spans(head))
    return Layout(format, first_columns(records, json.names_in, spec.all_selectors))


def cut(name: str, layout: Layout, pieces: Iterable[bytes], spec: ReadSpec) -> Iterator[bytes]:
    """Yield a document as blocks of whole records."""
    framer, cure = spec.scanner.records.framer(), ""
    if (wrapper := layout.dialect) and wrapper.is_unwrapped:
        are_prefixed = [s.text.startswith(wrapper.prefix) for s in spec.all_selectors]
        is_only = spec.reads_all_columns or not all(are_prefixed)
        framer = Unwrapper(framer, name, wrapper.path, is_only)
    elif wrapper:
        cure = f"; its records are read one by one if each column is named as {wrapper.prefix}NAME"
    return whole_records(pieces, framer, name, cure)


def bind(layout: Layout, spec: ReadSpec) -> tuple[json.JsonGrammar, Binding[Any]]:
    """The keys of the binding are names, and then the lists of fields of a record's line."""
    places = [
        _places(selector, layout, spec.keeps_type(number))
        for number, selector in enumerate(spec.all_selectors)
    ]
    lists = shared_places([*map(_passed, places)], spec)
    binding = Binding[Any](places if all(lists.values()) else [*places, [(ORIGIN, None)]])
    names = [key for key in binding.keys if isinstance(key, str | Verbatim)]
    is_framed, is_journal = layout.format == "json", json.JOURNAL_KEY in layout.columns
    return json.JsonGrammar(names, is_framed, lists, is_journal), binding


def _records(head: bytes, framer: Framer) -> Iterator[bytes]:
    pieces = (head[start : start + _PIECE] for start in range(0, len(head), _PIECE))
    for block in whole_records(pieces, framer, "the head"):
        yield from (block[start:end] for start, end in json.JsonGrammar([], True).spans(block))


def _may_be_wrapper(name: str, format: str, head: bytes, spec: ReadSpec) -> bool:
    if format == "jsonl":
        selection = spec.selection
        is_named = selection.records == "jsonl" or _NAMED_AS_LINES.search(name)
        picks_lines = selection.filters_lines and not selection.columns
        has_names = all(s.name is not None for s in spec.all_selectors)
        if is_named or picks_lines or not has_names or not (spec.selectors or spec.gives_dicts):
            return False
    return json.may_wrap_records(head, on_one_line=format == "jsonl")


def _wrapped(name: str, head: bytes, spec: ReadSpec) -> Layout | None:
    unwrapper = Unwrapper(spec.scanner.records.framer(), name, None, is_only=True)
    try:
        framed = unwrapper.frame(head)
    except InputError:
        return None
    if unwrapper.wrappers != 1 or not unwrapper.path or not json.is_valid(unwrapper.outline):
        return None
    wrapper = Wrapper(unwrapper.path, is_unwrapped=True)
    records = (framed[start:end] for start, end in json.JsonGrammar([], True).spans(framed))
    named = [selector for selector in spec.all_selectors if selector.name is not None]
    inner = first_columns(records, json.names_in, [_without(wrapper.prefix, s) for s in named])
    outer, prefix = json.names_in(unwrapper.outline), wrapper.prefix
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
    return bool(known_spelling(selector, {key for c in columns for key, _ in json.splits(c)}))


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
    return {start for name in names for start, rest in json.splits(name) if rest}
