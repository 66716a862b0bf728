"""The top k without holding the vocabulary: proved exact, or not given at all.

A sample chooses candidates. One pass counts them exactly, and adds every other token to the *rest*
of its slot. No other token can have a count above the largest rest, so if the k-th candidate's
count is greater still, the top k candidates are the top k tokens.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fastwc._native.heap import top
from fastwc._native.rank import rank
from fastwc._native.rows import total
from fastwc._native.sieve import MOST_CANDIDATES, Sieve, slots_for
from fastwc._native.table import Table
from fastwc.counting import corpus, cutters, rows
from fastwc.counting.mapper import count_blocks
from fastwc.counting.query import Answer, Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.errors import InputError
from fastwc.inputs.chunks import Chunk, is_stream
from fastwc.inputs.context import ReadContext
from fastwc.inputs.reader import read as read_blocks
from fastwc.inputs.sample import sample
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import InputStats
from fastwc.runtime.task import Context, Outcome
from fastwc.tokens.text import encode

if TYPE_CHECKING:
    from fastwc.runtime.engine import Engine

_SAMPLE_BYTES = 1 << 20
_CANDIDATES = (512, 2048, MOST_CANDIDATES)  # The fewer, the nearer the CPU their table stays.
_MARGIN = 4  # how far the sample's k-th count must exceed its typical rest


def _applies(query: Query, sources: Sequence[Source]) -> bool:
    """The proof needs spans that are final tokens, and the fallback needs to read again."""
    rule = query.rule
    # Tokens dropped for their length would be missing from the total that shares are taken of.
    spans_are_tokens = not rule.rewrites and rule.ngram == 1 and rule.min_length < 1
    plain = all(s.kind == "text" and not is_stream(s, query.selection) for s in sources)
    return bool(sources) and spans_are_tokens and plain


def choose_candidates(query: Query, sources: Sequence[Source], seed: int) -> list[str]:
    """Return the stop words and the sample's commonest tokens, or none if a proof is unlikely."""
    if not query.k or not _applies(query, sources):
        return []
    table, stop_words = Table(seed), query.rule.stop_words
    try:
        chunk = sample(sources, query.reading.cuts, _SAMPLE_BYTES)
        count_blocks(query, read_blocks(chunk, ReadContext(query.reading)), table)
    except InputError:
        return []  # The full count will meet it too, and knows where in the file it is.
    _, sampled = table.export()
    tokens = total(sampled)
    for room in _CANDIDATES:
        common = [pair for pair in rows.pairs(top(sampled, room)) if pair[0] not in stop_words]
        common = common[: max(room - len(stop_words), 0)]
        if len(common) >= query.k:
            # A token seen once stands for those that the sample has missed.
            others = tokens - sum(count for _, count in common if count > 1)
            next_best = common[-1][1] if rows.length(sampled) > room else 1
            if common[query.k - 1][1] > _MARGIN * (others / slots_for(room) + next_best):
                return [*sorted(stop_words), *(token for token, _ in common)]
    return []


def sift(
    query: Query, seed: int, candidates: list[str], chunk: Chunk, context: Context
) -> dict[str, Any]:
    """A task: pass a chunk through the sieve."""
    reader, blocks = corpus.read(query.reading, chunk, context)
    sieve, cut = Sieve(seed, _as_rows(candidates), query.kernel), cutters.cutter(query)
    for block in blocks:
        cut(block, sieve)
    with open(context.new_part(), "wb") as file:
        file.write(sieve.tallies())
    return reader.stats.to_json()


def conclude(
    query: Query, seed: int, candidates: list[str], outcomes: Iterator[Outcome], engine: Engine
) -> tuple[Answer | None, str]:
    """Add up the tasks' tallies. Return the answer if it is proved, and the verdict in words."""
    assert query.k
    sieve, tally = Sieve(seed, _as_rows(candidates)), InputStats()
    for value, parts in outcomes:
        tally.add(value)
        with open(engine.fetch(parts[0]), "rb") as file:
            sieve.add(file.read())
        engine.release(parts)
    counts, largest_rest, tokens = sieve.result()
    stopped = len(query.rule.stop_words)
    found = zip(map(encode, candidates[stopped:]), counts[stopped:], strict=True)
    ranked = rank(rows.from_pairs([(token, count) for token, count in found if count]))
    last = ranked[0][query.k - 1] if rows.length(ranked) >= query.k else 0
    evidence = f"place {query.k} has {last:,}; any token not counted has at most {largest_rest:,}"
    if last <= largest_rest:
        return None, f"not proved: {evidence}"
    tokens -= sum(counts[:stopped])
    answer = Answer(Ranked([ranked]).pruned(query.k, query.min_count), tokens, tally)
    return answer, f"proved exact: {evidence}"


def _as_rows(candidates: list[str]) -> Rows:
    return rows.from_pairs([(encode(token), 0) for token in candidates])
