"""Selectors to the names that a JSON file has for them."""

from __future__ import annotations

from typing import Any

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats.grammar import Layout
from fastwc.inputs.formats.json import JsonGrammar, splits
from fastwc.inputs.records.binding import Binding, Verbatim, spellings
from fastwc.inputs.records.pairing import ORIGIN, shared_places
from fastwc.tokens.selectors import Selector, Slice


def bind(layout: Layout, spec: ReadSpec) -> tuple[JsonGrammar, Binding[Any]]:
    """The keys of the binding are names, and then the lists of fields of a record's line."""
    places = [
        _places(selector, layout, spec.keeps_type(number))
        for number, selector in enumerate(spec.all_selectors)
    ]
    lists = shared_places([*map(_passed, places)], spec)
    binding = Binding[Any](places if all(lists.values()) else [*places, [(ORIGIN, None)]])
    names = [key for key in binding.keys if isinstance(key, str | Verbatim)]
    return JsonGrammar(names, layout.format == "json", lists), binding


def _places(selector: Selector, layout: Layout, keeps_type: bool) -> list[tuple[Any, Slice | None]]:
    names = spellings(selector, layout.columns)
    if keeps_type:
        return [(Verbatim(name), None) for name, _ in names or [("", None)]]
    return [*names] or [(selector.fields, selector.characters)]


def _passed(places: list[tuple[Any, Slice | None]]) -> set[str]:
    names = [key for key, _ in places if isinstance(key, str)]
    return {start for name in names for start, rest in splits(name) if rest}
