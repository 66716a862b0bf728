"""What the first files of an input settle for all of them, before any task runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from fastwc.inputs.chunks import FileRange
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.formats import detection
from fastwc.inputs.formats.grammar import HEAD_BYTES
from fastwc.inputs.records.parts import SettledSteps
from fastwc.inputs.records.steps import reading_in
from fastwc.inputs.sources import Source, unbundled
from fastwc.inputs.streams import Stream

_MOST_FILES = 100


def steps_of_files(sources: Sequence[Source], spec: ReadSpec) -> Iterator[SettledSteps]:
    """Yield the steps of each of the first files."""
    for source in islice(unbundled(sources), _MOST_FILES):
        if source.table_format:
            from fastwc.inputs.records.table_parts import TablePart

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
