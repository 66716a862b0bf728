"""The loops over records in plain Python, which are also the specification of the native ones."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from fastwc.inputs.records.batch import Batch, PythonBatch
from fastwc.inputs.records.csv import row_ends
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.json.framing import Framer, PythonFramer
from fastwc.inputs.records.values.types import Amount, Number, Value, elements
from fastwc.tokens import fields
from fastwc.tokens.selectors import Ranges, Step
from fastwc.tokens.text import Bytes, decode, encode

if TYPE_CHECKING:
    from fastwc.inputs.records.values.spellings import Form
    from fastwc.inputs.records.values.zones import Zone
    from fastwc.inputs.records.where.comparison import Comparison

# A scanner's functions take the batches that the same scanner made.
OwnBatch: TypeAlias = Any
# Adds a block's records to a batch. It leaves any that it likes to the function of (start, end),
# and returns how many of the other lines `--parse` did not match.
Parse = Callable[[Bytes, OwnBatch, Callable[[int, int], None]], int | None]
FillFields = Callable[[Bytes, OwnBatch], None]
OnColumn = Callable[[OwnBatch, int], None]


class RecordScanner:
    is_native = False

    def new_batch(self) -> Batch:
        return PythonBatch()

    def parser(self, grammar: Grammar) -> Parse:
        def parse(block: Bytes, _: OwnBatch, by_grammar: Callable[[int, int], None]) -> None:
            for start, end in grammar.spans(block):
                by_grammar(start, end)

        return parse

    def field_filler(self, lists: Sequence[Ranges], delimiter: str, quoted: bool) -> FillFields:
        """Make the function that fills a batch's last columns with fields of its records' lines.

        An empty list of fields is the whole line.
        """
        pickers = [fields.picker(ranges, delimiter, quoted) if ranges else None for ranges in lists]

        def fill(block: Bytes, batch: PythonBatch) -> None:
            lines = {start: decode(block[start:end]) for start, end in Grammar().spans(block)}
            for record, row in enumerate(batch.rows()):
                line = lines[batch.position(record)]
                for column, pick in enumerate(pickers, batch.width - len(pickers)):
                    for text in pick(line) if pick else [line]:
                        row[column] = encode(text)

        return fill

    def step(self, step: Step) -> OnColumn:
        """Make the function that does a step to each value in some column."""
        return lambda batch, column: batch.apply(column, step.apply)

    def filter(self, comparison: Comparison) -> OnColumn:
        """Make the function that keeps the records whose value in some column passes."""
        return lambda batch, column: batch.keep(column, comparison.passes)

    def count_misfits(self, forms: tuple[Form, ...], lines: bytes) -> int:
        from fastwc.inputs.records.values.spellings import count_misfits

        return count_misfits(forms, lines)

    def fill_amounts(
        self, batch: OwnBatch, column: int, array: Any, places: int | None, zone: Zone | None
    ) -> None:
        """Give each record its value of an Arrow array of doubles, or of counts of 10**-places.

        A double counts as its shortest text. With a zone, the counts are of its local time.
        """
        from decimal import Decimal

        from fastwc.inputs.records.values import numbers, zones

        for row, value in zip(batch.rows(), array.to_pylist(), strict=False):
            if value is None or value != value:
                continue
            if places is None:
                row[column] = Amount(json.dumps(value).encode(), Decimal(repr(value)))
            else:
                offset = 0 if zone is None else zones.offset_at(zone, value // 10**places)
                count = value - offset * 10**places
                row[column] = Amount(b"", numbers.exactly(count * 10 ** (numbers.PLACES - places)))

    def fill_column(
        self, batch: OwnBatch, column: int, texts: Any, owners: Any, are_numbers: bool
    ) -> None:
        """Give each record its value of an Arrow `binary` or `large_binary` array.

        If there are `owners`, the values are items of lists, and those are their records' numbers.
        """
        rows = batch.rows()
        for number, text in enumerate(texts.to_pylist()):
            if text is None:
                continue
            value = Number(text) if are_numbers else text
            if owners is None:
                rows[number][column] = value
            else:
                row = rows[owners[number]]
                row[column] = elements(row[column])
                row[column].append(value)

    def fill_from_dictionary(
        self, batch: OwnBatch, column: int, texts: Any, indices: Any, are_numbers: bool
    ) -> None:
        """Give each record the one of some texts that its value of an `int32` array names."""
        self.fill_column(batch, column, texts.take(indices), None, are_numbers)

    def add_weighted(self, batch: OwnBatch, texts: Any, indices: Any, are_numbers: bool) -> None:
        """Add a record of one such value for each index.

        A native batch holds only the first of equal records, and `give` counts it for them all.
        """
        batch.add_empty(len(indices))
        self.fill_from_dictionary(batch, 0, texts, indices, are_numbers)

    def dicts(
        self, batch: OwnBatch, keys: Sequence[str] | None, are_json: Sequence[bool]
    ) -> Iterator[dict[str, Any]]:
        """Yield each record as a dict. With no `keys`, the one column holds the whole of it."""
        for row in batch.rows():
            values = [*map(_as_python, row, are_json)]
            yield values[0] if keys is None else dict(zip(keys, values, strict=True))

    def framer(self) -> Framer:
        return PythonFramer()

    def has_odd_run(self, text: Bytes) -> bool:
        return row_ends.has_odd_run(text)


def _as_python(value: Value, is_json: bool) -> Any:
    if isinstance(value, bytes):
        return json.loads(decode(value)) if is_json else decode(value)
    return None if value is None else [*map(decode, value)]
