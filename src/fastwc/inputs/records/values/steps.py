"""The steps of a file's selectors: settled from its head, and run over its batches."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any, TypeAlias

from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.records.parts import SettledSteps
from fastwc.inputs.records.values.types import text_bytes
from fastwc.inputs.records.where.conditions import Condition
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.tokens.selectors import Selector

if TYPE_CHECKING:
    from fastwc.inputs.records.values.reading import Reading
    from fastwc.inputs.records.values.spellings import Clues, Spelling
    from fastwc.inputs.records.where.comparison import Comparison

# Gives a `Sample` for a selector's number, from so many bytes of a file's head.
Sampler: TypeAlias = Callable[[int, int], Any]

# Most columns are settled by their first few hundred values. Only the others need the whole head.
SAMPLE_SIZES = (1 << 14, HEAD_BYTES)


def settle(
    source: Source, sample: Sampler, spec: ReadSpec, mark: str, mixed: Sequence[bool]
) -> SettledSteps:
    """Give each step that reads numbers or times the spelling of one file.

    `mark` is the decimal mark that the format implies, if any. `mixed` tells of each selector
    whether it is a field of plain lines.
    """
    from fastwc.inputs.records.values import spellings
    from fastwc.inputs.records.values.reading import Reading, shown

    clues = clues_of(spec.selection)._replace(modified=_last_written(source))
    clues, count = clues._replace(mark=clues.mark or mark), spec.scanner.records.count_misfits
    verdict_on = cache(spellings.settle)  # Several selectors may read one column.

    def settled(step: Reading, column: int, selector: Selector) -> Reading:
        nonlocal clues
        its_clues, likely = clues._replace(unit=step.unit), None
        for size in SAMPLE_SIZES:
            values = sample(column, size)
            for earlier in takewhile(lambda other: other is not step, selector.later_steps):
                lines = [earlier.apply(line) + b"\n" for line in values.texts.split(b"\n")]
                values = values._replace(texts=b"".join(lines))
            if not any(values):
                values = values.plus(_in_folders(source.name, selector), b"")
            verdict = verdict_on(step.kinds, values, its_clues, count, mixed[column], likely)
            if verdict.is_firm or (step.is_tolerant and verdict.misfits > verdict.fitting):
                break
            likely = verdict.spelling if verdict.fitting else None
        spelling = verdict.spelling
        share = verdict.fitting / (verdict.fitting + verdict.misfits or 1)
        if verdict.ambiguous and not step.is_tolerant:
            column_name = repr(selector.text) if selector.text else "a line"
            value = f"{column_name} has '{shown(verdict.ambiguous)}'"
            raise InputError(f"{source.name}: {value}, {_cure(spelling)}")
        if spelling.kind == "time" and verdict.fitting:
            clues = clues._replace(zone=spelling.zone)
        return step._replace(
            spelling=spelling._replace(rivals=()) if step.is_tolerant else spelling,
            is_strict=step.is_summed or not (step.is_tolerant or mixed[column]),
            share=0 if verdict.ambiguous else share,
        )

    return tuple(
        tuple(
            settled(step, column, selector) if isinstance(step, Reading) else step
            for step in selector.later_steps
        )
        for column, selector in enumerate(spec.all_selectors)
    )


def _last_written(source: Source) -> int:
    """A member has the time of its archive, and a pipe is being written now."""
    while source.member and not source.modified:
        source = source.member.archive
    return source.modified // 10**9 or int(time.time())


def _in_folders(name: str, selector: Selector) -> bytes:
    """Return the line of the value that a `key=value` folder gives a selector, if one does."""
    folders = folder_columns(name)
    for key, characters in known_spelling(selector, folders):
        return text_bytes((folders[key] or "")[slice(*characters or [None])]) + b"\n"
    return b""


def _cure(spelling: Spelling) -> str:
    if spelling.kind == "number":
        return (
            "whose mark may be decimal or may group thousands; give `--decimal .` or `--decimal ,`"
        )
    formats = " or ".join(
        getattr(rival, "format", "").removesuffix("%~") for rival in spelling.rivals
    )
    return f"whose day or month may come first; give `--time-format` {formats}"


def clues_of(selection: Selection) -> Clues:
    from fastwc.inputs.records.values.spellings import Clues

    return Clues(selection.decimal, selection.time_format, selection.time_zone)


def reading_in(steps: SettledSteps, column: int) -> Reading | None:
    """Return the step that makes amounts of a column, if it has one."""
    if not steps:
        return None
    from fastwc.inputs.records.values.reading import Reading

    return next((step for step in steps[column] if isinstance(step, Reading)), None)


def reused(name: str, settled: SettledSteps, spec: ReadSpec, context: ReadContext) -> BatchSteps:
    key = "steps", len(spec.selectors), settled
    return context.reused(key, lambda: BatchSteps(name, settled, spec))


class BatchSteps:
    """Runs the steps and the conditions over batches that have a column for each selector."""

    def __init__(self, name: str, settled: SettledSteps, spec: ReadSpec) -> None:
        scanner, self._settled, self._selectors = spec.scanner.records, settled, spec.all_selectors
        by_column = [*settled] or [()] * len(self._selectors)
        self._time_steps: list[Callable[[Batch], None]] = []
        self._second: int | None = None  # the column of `--last`
        if spec.selection.period and settled:
            self._take_period(by_column, spec)
        self._steps = [[*map(scanner.step, steps)] for steps in by_column]
        self._given = len(spec.selectors)
        self.comparisons: list[tuple[int, Comparison]] = []  # each after its column
        self._filters: dict[int, list[Callable[[Batch, int], None]]] = {}
        for column, test in zip(spec.tested_columns, spec.selection.where, strict=True):
            comparison = _comparison(name, test, reading_in(settled, column), spec)
            self.comparisons.append((column, comparison))
            self._filters.setdefault(column, []).append(scanner.filter(comparison))

    def _take_period(self, by_column: list[tuple[Any, ...]], spec: ReadSpec) -> None:
        """Take a column's steps up to its period, and leave it only the one that finds spans."""
        from fastwc.inputs.records.time.buckets import Second
        from fastwc.inputs.records.time.periods import Period

        scanner = spec.scanner.records
        for column, steps in enumerate(by_column):
            for place, period in enumerate(steps):
                if isinstance(period, Period):
                    reading, later = steps[place - 1], steps[place + 1 :]
                    tests = period.comparisons(reading, clues_of(spec.selection))
                    made = [*map(scanner.step, steps[:place]), *map(scanner.filter, tests)]
                    self._time_steps = [partial(_on_column, step, column) for step in made]
                    self._finding_steps = place + 1
                    by_column[column] = tuple(s._replace(zone=reading.spelling.zone) for s in later)
        for column, steps in enumerate(by_column):
            if steps and isinstance(steps[-1], Second):
                self._time_steps += [partial(_on_column, scanner.step(s), column) for s in steps]
                self._second, by_column[column] = column, ()

    def keep_period(self, batch: Batch) -> int:
        """Keep the records whose time is in the period. Return how many had no time."""
        before, untimed = len(batch), 0
        for number, step in enumerate(self._time_steps, 1):
            step(batch)
            if number == self._finding_steps:
                untimed = before - len(batch)
        return untimed

    def newest(self, batch: Batch) -> str:
        """Return the latest second of the records that `keep_period` has kept, under `--last`."""
        seconds = [] if self._second is None else batch.sample(self._second)[0].split()
        return max(seconds, default=b"").decode()

    def apply_to_given(self, batch: Batch) -> None:
        """Do the steps of the columns that the reader hands on."""
        for column in range(self._given):
            self._apply(batch, column)

    def _apply(self, batch: Batch, column: int) -> None:
        for step in self._steps[column]:
            step(batch, column)

    def filter(self, batch: Batch, columns: Iterable[int] | None = None) -> None:
        """Keep the records that pass all conditions, or those of some columns."""
        for column in self._filters if columns is None else columns:
            self._apply(batch, column)
            for keep in self._filters[column]:
                keep(batch, column)

    def why_invalid(self, column: int, text: bytes) -> str:
        reading = reading_in(self._settled, column)
        assert reading
        return reading.why_invalid(self._selectors[column].text, text)


def _on_column(step: Callable[[Batch, int], None], column: int, batch: Batch) -> None:
    step(batch, column)


def _comparison(
    name: str, condition: Condition, reading: Reading | None, spec: ReadSpec
) -> Comparison:
    from fastwc.inputs.records.where.comparison import Comparison

    if condition.operator.endswith("~"):
        return Comparison(condition.operator, (), pattern=re.compile(condition.texts[0]))
    comparison = Comparison(condition.operator, tuple(map(text_bytes, condition.texts)))
    if not reading:
        return comparison
    from fastwc.inputs.records.where import operands

    numbers = []
    for operand in condition.values:
        try:
            numbers.append(operands.read(operand, reading.spelling, clues_of(spec.selection)))
        except UsageError as error:
            if reading.share == 1 or not reading.is_tolerant:
                raise UsageError(
                    f"{name}: {reading.option} {condition.selector.text!r}: {error.args[0]}"
                ) from None
    return comparison._replace(numbers=tuple(numbers), reading=reading)
