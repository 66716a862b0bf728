"""What the first files of an input settle for all of them, before any task runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.records import detection
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.parts import SettledSteps
from fastwc.inputs.records.values.order import KINDS, Order, make_order
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.spellings import Spelling
from fastwc.inputs.records.values.steps import clues_of, reading_in
from fastwc.inputs.records.where.conditions import Condition
from fastwc.inputs.sources import Source, unbundled
from fastwc.tokens.selectors import Selector

_MOST_FILES = 100
_FILES_FOR_ORDER = 4


def steps_of_files(sources: Sequence[Source], spec: ReadSpec) -> Iterator[SettledSteps]:
    """Yield the steps of each of the first files."""
    for source in islice(unbundled(sources), _MOST_FILES):
        if source.table_format:
            from fastwc.inputs.records.arrow.parts import TablePart

            yield TablePart(FileRange(source, 0, source.size), ReadContext(spec)).steps
        else:
            head = (source.stream or Stream(source, spec.selection)).head(HEAD_BYTES)
            yield steps_of_text(source, head, spec)


def steps_of_text(source: Source, head: bytes, spec: ReadSpec) -> SettledSteps:
    return detection.of_text(source, head, spec).steps


def with_zone(spec: ReadSpec, sources: Sequence[Source]) -> ReadSpec:
    """Give a spec the default of `--time-zone`: the offset of the input's first time, or UTC."""
    files = steps_of_files(sources, spec)
    readings = (reading_in(steps, column) for steps in files for column in range(len(steps)))
    spellings = (reading.spelling for reading in readings if reading and reading.share)
    zone = next((spelling.zone for spelling in spellings if spelling.kind == "time"), 0)
    return spec._replace(selection=spec.selection._replace(time_zone=zone))


def orders(
    columns: Sequence[Selector | None],
    spec: ReadSpec,
    steps_of: Callable[[ReadSpec], Iterator[SettledSteps]],
) -> tuple[Order, ...]:
    """Return the order of each column. Its own spelling is one that most values of a head have."""
    asked = [number for number, selector in enumerate(columns) if selector is not None]
    reading, found = Reading(KINDS, is_tolerant=True), dict[int, Spelling]()
    # The selectors are those of conditions, so that the files have the layouts of the count.
    tests = [Condition(selector.then(reading), "=", ()) for selector in columns if selector]
    selection = spec.selection._replace(where=(*spec.selection.where, *tests))
    asking = spec._replace(selection=selection, selectors=spec.selectors or (Selector(),))
    files = steps_of(asking) if tests else iter(())
    for steps in islice(files, _FILES_FOR_ORDER):
        for place, number in zip(asking.tested_columns[-len(asked) :], asked, strict=True):
            if (own := reading_in(steps, place)) and own.share > 0.5:
                found.setdefault(number, own.spelling)
        if len(found) == len(asked):
            break
    clues = clues_of(spec.selection)
    return tuple(make_order(clues, found.get(number)) for number in range(len(columns)))
