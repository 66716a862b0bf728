"""A chunk to blocks of selected text: the first step of every task that reads input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from fastwc.inputs import raw
from fastwc.inputs.chunks import Excerpt, FileRange
from fastwc.inputs.context import ReadContext
from fastwc.tokens.text import Bytes


def read(
    parts: Iterable[FileRange | Excerpt], context: ReadContext, counts_lines: bool = True
) -> Iterator[Bytes]:
    """Read each part by its format, and keep the lines that the selection asks for."""
    scanner = context.spec.scanner
    filters = scanner.line_filters(context.spec.selection.line_tests)
    for part in parts:
        for block in _by_format(part, context):
            kept = block
            for keep_lines in filters:
                kept = keep_lines(kept)
            yield kept
            if counts_lines:  # Last, when the block is in the CPU's cache.
                context.stats.lines += scanner.count_lines(block)


def _by_format(part: FileRange | Excerpt, context: ReadContext) -> Iterator[Bytes]:
    if isinstance(part, FileRange) and part.source.kind == "parquet":
        from fastwc.inputs.formats import parquet

        return parquet.read(part, context)
    if context.spec.selection.column is not None:
        from fastwc.inputs.formats import jsonl

        return jsonl.read(part, context)
    return raw.blocks_of(part, context)
