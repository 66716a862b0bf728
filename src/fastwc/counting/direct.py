"""Small inputs are counted in the caller: a pool would take longer to start."""

from __future__ import annotations

from collections.abc import Iterable

from fastwc.counting.query import Answer, Counted, Query
from fastwc.inputs.chunks import Excerpt, FileRange
from fastwc.inputs.context import ReadContext
from fastwc.inputs.reader import read as read_blocks

_NATIVE_BYTES = 12 << 20
_PYTHON_BYTES = 1 << 20


def limit_for(query: Query) -> int:
    """The most text that is counted here. It is less where Python handles each line or token."""
    rule, selection = query.rule, query.selection
    slow = query.kernel == "python" or rule.pattern or rule.replace or selection.filters_lines
    return (_PYTHON_BYTES if slow else _NATIVE_BYTES) // rule.ngram


def count(query: Query, chunk: Iterable[FileRange | Excerpt], counted: Counted) -> Answer:
    reader = ReadContext(query.reading)
    if query.kernel == "python":
        from fastwc.counting import reference

        counter, _ = reference.count_blocks(query, read_blocks(chunk, reader))
        return Answer(*reference.finish_here(query, counter, counted.batches), reader.stats)

    from fastwc._native.table import Table
    from fastwc.counting import finishing, mapper, plan

    table = Table(plan.new_seed(), query.kernel)
    mapper.count_blocks(query, read_blocks(chunk, reader), table)
    return Answer(*finishing.finish_here(query, table, counted.batches), reader.stats)
