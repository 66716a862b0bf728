"""Reads a part of a chunk as batches of records, which it parses, selects and filters."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import Excerpt, FileRange
from fastwc.inputs.records import text_parts
from fastwc.inputs.records.batch import Batch, Choice
from fastwc.inputs.records.hive import Partition, folder_columns
from fastwc.inputs.records.parts import RecordPart
from fastwc.inputs.records.rejections import Rejections
from fastwc.inputs.records.stats import RecordStats, no_text
from fastwc.inputs.records.values.composition import Composed, Composer
from fastwc.inputs.records.values.steps import BatchSteps, reading_in, reused
from fastwc.inputs.records.values.totals import LastRow, put_back
from fastwc.tokens.text import decode


class Records(NamedTuple):
    """The records that passed `--where`. The batch has a column for each of the spec's selectors.

    The batch is refilled, so it is valid only until the next one is asked for.
    """

    batch: Batch
    rejections: Rejections
    lines: int  # the lines or rows that were read for it
    file: str

    def reject(self, reasons: Mapping[int, str]) -> None:
        """Drop some records, by number, as invalid. Without `--skip-invalid` that is an error."""
        for record in sorted(reasons):
            self.rejections.reject(self.batch.position(record), reasons[record])
        if reasons:
            self.batch.drop(reasons)


def read(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Records]:
    if isinstance(part, Excerpt) and part.held:
        yield from _put_back(part, context)
    elif opened := _open(part, context):
        yield from _batches(part, opened, Partition(part.name, opened), context)


def read_dicts(
    part: FileRange | Excerpt, context: ReadContext
) -> Iterator[Iterable[dict[str, Any]]]:
    """Yield each batch as dicts, which must be taken before the next batch is."""
    if opened := _open(part, context):
        partition = Partition(part.name, opened)
        for records in _batches(part, opened, partition, context):
            yield partition.add_to(opened.dicts(records.batch), context.spec.reads_all_columns)


def _batches(
    part: FileRange | Excerpt, opened: RecordPart, partition: Partition, context: ReadContext
) -> Iterator[Records]:
    spec, stats = opened.spec, context.stats.records
    scanner, selectors = spec.scanner.records, spec.all_selectors
    batch = context.reused("batch", scanner.new_batch)
    steps = reused(part.name, opened.steps, spec, context)
    last_row = _watch_sum(part.name, opened, stats)
    composer = Composer(opened, context.reused("composed", Composed))
    wanted = [[Choice(column)] for column in range(len(spec.selectors))]
    named = {number for number, selector in enumerate(selectors) if selector.name is not None}
    lacking = named - (opened.declared or set()) - partition.values.keys()
    has_records, lines_read = opened.declared is not None, 0
    for lines, failed, repeats in opened.fill(batch):
        has_records, lines_read = has_records or len(batch) > 0, lines_read + lines
        lacking = {n for n in lacking if not any(batch.has(c.column) for c in opened.choices[n])}
        if spec.selection.strip_ansi:
            spec.scanner.cleaning.strip_values(batch)
        stats.read, stats.parsed = stats.read + lines, stats.parsed + len(batch) + failed + repeats
        composer.select(batch)
        partition.fill(batch)
        stats.untimed += steps.keep_period(batch)
        stats.newest = max(stats.newest, steps.newest(batch))
        if last_row:  # A total is that of all rows, so the terms are read before any is dropped.
            steps.apply_to_given(batch)
            stats.held += [(part.name, row) for row in filter(None, [last_row.add(batch)])]
        steps.filter(batch)
        if not last_row:
            steps.apply_to_given(batch)
        if len(opened.choices) > len(selectors):
            batch.drop_repeats(len(selectors))
        records = Records(batch, opened.rejections, lines, part.name)
        records.reject(_faults(batch, steps, takes_objects=spec.gives == "columns"))
        if spec.selection.where:
            batch.select(wanted)
        if context.has_stray_bytes:
            _refuse_stray_bytes(records, spec)
        stats.kept += len(batch) + repeats
        if last_row:
            last_row.hold_back(batch)
        yield records
    if last_row:
        stats.saw_sum(part.name, last_row.found)
    if has_records and spec.notes_other_keys:
        read_names = {selector.name for selector in spec.selectors}
        own = (*opened.column_names(), *folder_columns(part.name))
        stats.saw_keys(name for name in own if name not in read_names)
    if has_records:
        names = dict.fromkeys(selectors[number].text for number in sorted(lacking))
        stats.saw_records(part.name, partition.columns, list(names))
    if spec.selection.skip_invalid:
        opened.rejections.report(stats)
        stats.saw_lines(part.name, lines_read)


def _refuse_stray_bytes(records: Records, spec: ReadSpec) -> None:
    """Only the text that is counted matters. Other columns may hold what they like."""
    batch = records.batch
    try:
        str(batch.lines(), "utf-8")
    except UnicodeDecodeError as error:
        position = batch.position(bisect_right(batch.line_ends(), error.start))
        raise records.rejections.error(position, spec.why_not_stray_bytes()) from None


def _watch_sum(name: str, opened: RecordPart, stats: RecordStats) -> LastRow | None:
    """If any columns are added up, note their units and watch for a total."""
    selectors, summed = opened.spec.selectors, []
    for column, selector in enumerate(selectors):
        if (reading := reading_in(opened.steps, column)) and reading.is_summed:
            summed.append(column)
            if reading.share:
                units = stats.units.setdefault(f"{reading.option} {selector.text!r}", {})
                units.setdefault(reading.unit_name, name)
    return LastRow(summed, len(selectors)) if summed and opened.may_end_in_total else None


def _put_back(part: Excerpt, context: ReadContext) -> Iterator[Records]:
    spec = context.spec
    batch, rejections = spec.scanner.records.new_batch(), Rejections(part.name)
    summed = part.held[0][1].summed
    steps = {n: spec.scanner.records.step(spec.selectors[n].later_steps[0]) for n in summed}
    for name, row in part.held:
        put_back(row, batch)
        for column, apply in steps.items():
            apply(batch, column)
        yield Records(batch, rejections, 0, name)


def _faults(batch: Batch, steps: BatchSteps, takes_objects: bool) -> dict[int, str]:
    """Only the first invalid record is ever named, so the other misfits share its reason."""
    reasons: dict[int, str] = {}
    if misfits := batch.misfits():
        reasons = dict.fromkeys(misfits, steps.why_invalid(*misfits[min(misfits)]))
    objects = {} if takes_objects else batch.objects()
    return reasons | {record: _why_not(value) for record, value in objects.items()}


def as_record(text: bytes | None, file: str, batch: Batch, lines: int) -> Records:
    """Make a batch of one record, which holds some text that was read without any check."""
    batch.clear(1)
    batch.add(0, [text])
    return Records(batch, Rejections(file), lines, file)


def _open(part: FileRange | Excerpt, context: ReadContext) -> RecordPart | None:
    if isinstance(part, FileRange) and part.source.table_format:
        table: RecordPart = part.source.row.load_reader()(part, context)
        if context.spec.selection.implies_column and not part.source.below and not table.choices[0]:
            raise no_text(part.name, part.source.row, table.columns)
        return table
    return text_parts.open_part(part, context)


def _why_not(value: dict[bytes, None]) -> str:
    if (key := decode(next(iter(value)))) == "0":
        return "the column holds an object; pandas writes records with to_json(orient='records')"
    return f"the column holds an object; name a field in it, as in NAME.{key}"
