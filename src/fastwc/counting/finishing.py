"""From distinct spans to ranked tokens: the last steps, wherever the spans were merged."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from fastwc._native.heap import top
from fastwc._native.rank import rank
from fastwc._native.rows import total
from fastwc._native.table import Table
from fastwc.counting import cutters, rows
from fastwc.counting.hashes import partitions
from fastwc.counting.plan import new_seed
from fastwc.counting.query import Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.tokens.rule import Rule

_SPANS_AT_ONCE = 1 << 13  # A span may make dozens of tokens.
_MOST_HEAP = 1 << 12  # For a larger k, sorting is quicker.
_TOKENS_PER_THREAD = 200_000


def refined(rule: Rule, spans: Iterable[Rows]) -> Iterator[Rows]:
    """Yield the tokens of counted spans. Different spans may give the same token."""
    refiner = cutters.refiner(rule)
    for batch in spans:
        yield from map(refiner.refine_rows, rows.slices(batch, _SPANS_AT_ONCE))


def ranked_piece(query: Query, tokens: Rows) -> Rows:
    """Rank distinct tokens, leaving out those that cannot be in the answer."""
    if query.k is not None and query.k <= _MOST_HEAP:
        tokens = top(tokens, query.k)
    piece = rank(tokens, query.min_count)
    return piece if query.k is None else rows.between(piece, 0, query.k)


def finish_here(
    query: Query, spans: Table, counted: Iterable[Rows], threads: int = 1
) -> tuple[Ranked, int]:
    """Finish a small table in this process. Return the answer, and the number of tokens."""
    table = spans
    if query.refines_later:
        table = Table(new_seed())
        for batch in refined(query.rule, [spans.export()[1]]):
            table.add_rows(batch)
    for batch in counted:
        table.add_rows(batch)

    def finish(hashes: range) -> tuple[Rows, int]:
        _, tokens = table.export(hashes.start, hashes.stop - 1)
        return ranked_piece(query, tokens), total(tokens)

    shares = partitions(min(threads, 1 + len(table) // _TOKENS_PER_THREAD))
    if len(shares) == 1:
        finished = [finish(*shares)]
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(shares)) as pool:
            finished = list(pool.map(finish, shares))
    pieces, totals = zip(*finished, strict=True)
    return Ranked(pieces).pruned(query.k), sum(totals)
