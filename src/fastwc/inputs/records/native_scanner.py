"""The loops over records in native code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.formats import quotes
from fastwc._ext.formats.arrays import fill_column
from fastwc._ext.formats.framer import Framer
from fastwc._ext.records.batch import Batch
from fastwc._ext.records.comparison import ValueFilter
from fastwc._ext.records.linefields import LineFields
from fastwc.inputs.formats.framing import SEPARATOR
from fastwc.inputs.formats.grammar import Grammar
from fastwc.inputs.records.conditions import Condition
from fastwc.inputs.records.scanner import FillFields, Keep, OwnBatch, Parse, RecordScanner
from fastwc.inputs.records.values import Number, text_bytes
from fastwc.tokens.selectors import Ranges
from fastwc.tokens.text import encode


class NativeRecordScanner(RecordScanner):
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def new_batch(self) -> Batch:
        return Batch(Number)

    def parser(self, grammar: Grammar) -> Parse:
        native = grammar.native_parser(self._kernel)
        return native.parse if native else super().parser(grammar)

    def field_filler(self, lists: Sequence[Ranges], delimiter: str, quoted: bool) -> FillFields:
        return LineFields(self._kernel, lists, encode(delimiter), quoted).fill

    def filter(self, condition: Condition) -> Keep:
        operand = text_bytes(condition.operand)
        return ValueFilter(condition.operator, operand, condition.element_test()).keep

    def fill_column(
        self, batch: OwnBatch, column: int, texts: Any, owners: Any, are_numbers: bool
    ) -> None:
        from fastwc.inputs.formats.arrays import is_wide

        fill_column(batch, column, texts, is_wide(texts), owners, are_numbers)

    def dicts(
        self, batch: OwnBatch, keys: Sequence[str] | None, are_json: Sequence[bool]
    ) -> Iterator[dict[str, Any]]:
        from fastwc._ext.records.dicts import Dicts

        return Dicts(batch, keys, are_json)

    def framer(self) -> Framer:
        return Framer(self._kernel, SEPARATOR)

    def has_odd_run(self, text: bytes) -> bool:
        return quotes.has_odd_run(self._kernel, text)
