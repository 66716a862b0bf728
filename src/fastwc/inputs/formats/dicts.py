"""What a layout calls for when its records are to be Python dicts."""

from collections.abc import Iterable
from typing import Any

from fastwc.errors import UsageError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import logfmt
from fastwc.inputs.formats.grammar import Layout
from fastwc.inputs.records.batch import Batch
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import split_lines

_WHOLE_RECORD = (Selector(),)


def all_columns(name: str, layout: Layout, has_header: bool | None) -> tuple[Selector, ...]:
    """Return the selectors that read all of a record. A column with no name has its number."""
    if layout.format in ("json", "jsonl", "logfmt"):
        return _WHOLE_RECORD
    if has_header is False:
        raise UsageError(f"{name}: has no header, so give the numbers of its cells in columns=")
    return tuple(
        Selector(column, column) if column else Selector(str(number), None, ((number, number),))
        for number, column in enumerate(layout.columns, 1)
    )


def of_batch(batch: Batch, layout: Layout, spec: ReadSpec) -> Iterable[dict[str, Any]]:
    is_whole = spec.selectors == _WHOLE_RECORD
    if is_whole and layout.format == "logfmt":
        return map(logfmt.as_dict, split_lines(batch.lines()))
    keys = None if is_whole else [selector.text for selector in spec.selectors]
    is_json = layout.format in ("json", "jsonl")
    are_json = [is_json and spec.keeps_type(number) for number in range(len(spec.selectors))]
    return spec.scanner.records.dicts(batch, keys, are_json)
