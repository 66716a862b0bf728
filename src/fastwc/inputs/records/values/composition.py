"""A column's value is in NFC wherever it is a token, a group or the subject of a condition.

It is composed before it is sliced. Text that is to be cut, and the values of dicts, stay as read.
"""

from fastwc.inputs.records.batch import Batch, Choice
from fastwc.inputs.records.parts import RecordPart
from fastwc.inputs.records.values.steps import reading_in
from fastwc.tokens.normal_forms import nfc
from fastwc.tokens.text import decode, encode

_MOST_BYTES = 1 << 21
_ENTRY_BYTES = 128


class Composed(dict[bytes, bytes]):
    """The NFC of each value that was looked up lately. Stray bytes stay as they are."""

    _size = 0

    def __missing__(self, value: bytes) -> bytes:
        if self._size > _MOST_BYTES:
            self.clear()
            self._size = 0
        self._size += 2 * len(value) + _ENTRY_BYTES
        composed = self[value] = encode(nfc(decode(value)))
        return composed


class Composer:
    """Selects the values of a part's batches, and composes those that must be in NFC."""

    def __init__(self, part: RecordPart, composed: Composed) -> None:
        spec, self._composed = part.spec, composed
        has_columns = bool(part.columns) or part.declared is not None
        as_read = {
            number
            for number, selector in enumerate(spec.selectors)
            if spec.gives_dicts
            or (number < spec.text_columns and not spec.gives_values)
            or (selector.name is None and not has_columns)
            or spec.selection.encoding == "utf-8"
        }
        # A number or a time has no accents.
        readings = ((n, reading_in(part.steps, n)) for n in range(len(part.steps)))
        as_read |= {number for number, step in readings if step and not step.is_tolerant}
        self._choices, self._as_read = part.choices, as_read
        kept = {choice.column for number in as_read for choice in part.choices[number]}
        others = (places for number, places in enumerate(part.choices) if number not in as_read)
        self._columns = sorted({choice.column for places in others for choice in places})
        self._needs_copies = not kept.isdisjoint(self._columns)

    def select(self, batch: Batch) -> None:
        shift, choices = 0, self._choices
        if self._needs_copies:  # A column is wanted both ways, so a second set of them is composed.
            shift = batch.width
            batch.select([[Choice(column)] for column in range(shift)] * 2)
            choices = [
                [
                    Choice(column + shift * (number not in self._as_read), cut)
                    for column, cut in places
                ]
                for number, places in enumerate(choices)
            ]
        batch.compose([column + shift for column in self._columns], self._composed)
        batch.select(choices)
