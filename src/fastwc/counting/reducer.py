"""Reduce tasks: each merges one partition's runs, then refines or ranks what that gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fastwc._native.rows import total
from fastwc.counting import finishing, rows
from fastwc.counting.hashes import partitions
from fastwc.counting.mapper import Layout, Spiller
from fastwc.counting.query import Query
from fastwc.counting.rows import Rows
from fastwc.runtime.task import Context


def refine(
    query: Query, spans: Layout, tokens: Layout, partition: int, context: Context
) -> dict[str, Any]:
    """Turn distinct spans into tokens. Those belong to any partition, so they are runs again."""
    spiller = Spiller(tokens._replace(budget=tokens.budget // 2), context)
    distinct = _merged(spans._replace(budget=spans.budget // 2), partition, context)
    spiller.add(finishing.refined(query.rule, distinct))
    return spiller.finish()


def reduce(query: Query, layout: Layout, partition: int, context: Context) -> int:
    """Write a partition as ranked pieces, and return how many tokens it stands for."""
    totals = []

    def pieces() -> Iterator[Rows]:
        for tokens in _merged(layout, partition, context):
            totals.append(total(tokens))
            yield finishing.ranked_piece(query, tokens)

    rows.write(context.new_part(), pieces())
    return sum(totals)


def _merged(layout: Layout, partition: int, context: Context) -> Iterator[Rows]:
    # The caller imports this module only to name its tasks, and is spared NumPy and pyarrow.
    from fastwc.counting import merging

    hashes = partitions(layout.reduces)[partition]
    return merging.merged(context, hashes, layout.seed, layout.budget)
