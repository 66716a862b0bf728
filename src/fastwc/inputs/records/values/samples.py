"""The values in the head of a text file, which settle how its columns write numbers and times."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from fastwc.errors import InputError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read import blocks
from fastwc.inputs.records.grammar import Head
from fastwc.inputs.records.layouts import BlockParser, Layout
from fastwc.inputs.records.values import steps, totals
from fastwc.inputs.records.values.spellings import Sample, is_evident
from fastwc.inputs.sources import Source


def settled(source: Source, layout: Layout, head: Head, spec: ReadSpec) -> Layout:
    """Give a file's layout the steps of the spec's selectors."""
    return _settled(source, layout, _sampler(source.name, layout, head, spec), spec)


def shared(source: Source, layout: Layout, whole: bytes, spec: ReadSpec) -> Layout | None:
    """Settle the steps of small files that are joined, if each alone would be read the same."""
    sample = _sampler(source.name, layout, lambda size: whole, spec, whole=True)
    try:
        layout = _settled(source, layout, sample, spec)
    except InputError:
        return None
    for column in range(len(layout.steps)):
        if reading := steps.reading_in(layout.steps, column):
            count, values = spec.scanner.records.count_misfits, sample(column, 0)
            if not is_evident(reading.spelling, values, steps.clues_of(spec.selection), count):
                return None
            keys = (sample(key, 0).texts for key in range(len(spec.selectors)) if key != column)
            if reading.is_summed and totals.may_be_among(keys):
                return None
    return layout


def _settled(source: Source, layout: Layout, sample: steps.Sampler, spec: ReadSpec) -> Layout:
    is_csv = layout.format == "csv"
    has_commas = layout.dialect.delimiter == b"," if is_csv else spec.selection.delimiter == ","
    mixed = [selector.name is None and not is_csv for selector in spec.all_selectors]
    mark = "." if has_commas else ""
    return layout._replace(steps=steps.settle(source, sample, spec, mark, mixed))


def _sampler(
    name: str, layout: Layout, head: Head, spec: ReadSpec, whole: bool = False
) -> steps.Sampler:
    """A record that is invalid gives no values, and nor does one that the head cuts short."""
    parser, batch = BlockParser(name, layout, spec), spec.scanner.records.new_batch()
    columns = [n for n, selector in enumerate(spec.all_selectors) if whole or selector.later_steps]

    @cache
    def samples(size: int) -> dict[int, Sample]:
        text, found = head(size), dict.fromkeys(columns, Sample())
        if len(text) == size and layout.row.division != "none":
            text = text[: max(text.rfind(b"\n"), text.rfind(b"\r")) + 1]
        preamble = layout.preamble
        with suppress(InputError):
            for block in layout.reader.cut(name, layout, blocks.sliced([text], blocks.BLOCK), spec):
                kept, preamble = block[preamble:], max(preamble - len(block), 0)
                if spec.selection.strip_ansi and layout.has_lines:
                    kept = spec.scanner.cleaning.strip_lines(kept)
                parser.parse(kept, batch)
                if spec.selection.strip_ansi:
                    spec.scanner.cleaning.strip_values(batch)
                batch.select(parser.binding.choices)
                found = {n: before.plus(*batch.sample(n)) for n, before in found.items()}
        return found

    @cache
    def is_short(size: int) -> bool:
        return whole or len(head(size)) < size

    def sample(column: int, size: int) -> Sample:
        first = steps.SAMPLE_SIZES[0]
        return samples(0 if whole else first if is_short(first) else size)[column]

    return sample
