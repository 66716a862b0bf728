"""The loops over records in native code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from _fastwc.cut.scan import Kernel
from _fastwc.formats import arrays, quotes
from _fastwc.formats.framer import Framer
from _fastwc.records.batch import Batch
from _fastwc.records.comparison import ValueFilter
from _fastwc.records.linefields import LineFields
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.json.framing import SEPARATOR
from fastwc.inputs.records.scanner import FillFields, OnColumn, OwnBatch, Parse, RecordScanner
from fastwc.inputs.records.values.types import Number
from fastwc.tokens.selectors import Ranges, Step
from fastwc.tokens.text import Bytes, encode

if TYPE_CHECKING:
    from fastwc.inputs.records.values.spellings import Form
    from fastwc.inputs.records.values.zones import Zone
    from fastwc.inputs.records.where.comparison import Comparison


class NativeRecordScanner(RecordScanner):
    is_native = True

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def new_batch(self) -> Batch:
        return Batch(Number)

    def parser(self, grammar: Grammar) -> Parse:
        return grammar.native_parser(self._kernel).parse

    def field_filler(self, lists: Sequence[Ranges], delimiter: str, quoted: bool) -> FillFields:
        return LineFields(self._kernel, lists, encode(delimiter), quoted).fill

    def step(self, step: Step) -> OnColumn:
        apply: OnColumn = step.native().apply
        return apply

    def filter(self, comparison: Comparison) -> OnColumn:
        keep = ValueFilter(comparison).keep
        if not comparison.pattern:
            return keep
        from fastwc.regex.columns import value_filter

        is_negated = comparison.operator.startswith("!")
        return value_filter(comparison.pattern.pattern, is_negated, self._kernel, keep)

    def count_misfits(self, forms: tuple[Form, ...], lines: bytes) -> int:
        from _fastwc.values.form import Forms

        return Forms([form.native() for form in forms]).misfits(lines) if lines else 0

    def fill_amounts(
        self, batch: OwnBatch, column: int, array: Any, places: int | None, zone: Zone | None
    ) -> None:
        from _fastwc.values.arrays import fill_counts, fill_floats
        from fastwc.inputs.records.values.times import native_zone

        if places is None:
            fill_floats(batch, column, array)
        else:
            fill_counts(batch, column, array, places, None if zone is None else native_zone(zone))

    def fill_column(
        self, batch: OwnBatch, column: int, texts: Any, owners: Any, are_numbers: bool
    ) -> None:
        arrays.fill_column(batch, column, texts, _is_wide(texts), owners, are_numbers)

    def fill_from_dictionary(
        self, batch: OwnBatch, column: int, texts: Any, indices: Any, are_numbers: bool
    ) -> None:
        arrays.fill_from_dictionary(batch, column, texts, _is_wide(texts), indices, are_numbers)

    def add_weighted(self, batch: OwnBatch, texts: Any, indices: Any, are_numbers: bool) -> None:
        arrays.add_weighted(batch, texts, _is_wide(texts), indices, are_numbers)

    def dicts(
        self, batch: OwnBatch, keys: Sequence[str] | None, are_json: Sequence[bool]
    ) -> Iterator[dict[str, Any]]:
        from _fastwc.records.dicts import Dicts

        return Dicts(batch, keys, are_json)

    def framer(self) -> Framer:
        return Framer(self._kernel, SEPARATOR)

    def has_odd_run(self, text: Bytes) -> bool:
        return quotes.has_odd_run(self._kernel, text)


def _is_wide(texts: Any) -> bool:
    from fastwc.inputs.records.arrow.arrays import is_wide

    return is_wide(texts)
