"""The options of `text` and `records`. They are those of a count, and the same code checks them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fastwc.base.checks import as_list, check_names
from fastwc.counting.backend import read_spec
from fastwc.errors import UsageError
from fastwc.inputs.context import ReadSpec, make_spec
from fastwc.inputs.selection import SelectOptions
from fastwc.options.request import parse
from fastwc.tokens.selectors import parse_column

_SPLITTING = ("delimiter", "quoted")
_NAMES = (*SelectOptions.__annotations__, *_SPLITTING, "kernel")


def for_lines(options: Mapping[str, Any]) -> ReadSpec:
    check_names(options, _NAMES)
    return read_spec(parse({**options, "tokens": "lines"}).query)


def for_dicts(columns: Any, options: Mapping[str, Any]) -> ReadSpec:
    check_names(options, ["columns", *(name for name in _NAMES if name != "column")])
    names = as_list(columns)
    are_valid = names and all(isinstance(name, str | int) and name != "" for name in names)
    if columns is not None and not are_valid:
        raise UsageError(f"columns must be one name or more, not {columns!r}")
    picking = {name: value for name, value in options.items() if name not in _SPLITTING}
    query = parse({**picking, "tokens": "lines"}).query
    selection = query.selection.split_by(options.get("delimiter"), options.get("quoted"))
    keys = tuple(map(parse_column, dict.fromkeys(map(str, names))))
    return make_spec(selection, query.rule, read_spec(query).scanner, keys)
