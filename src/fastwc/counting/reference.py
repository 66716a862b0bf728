"""The pure-Python path: the same count with `str.split` and `Counter`, and no Cython or NumPy."""

from __future__ import annotations

import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, takewhile
from operator import itemgetter
from typing import Any

from fastwc.counting import corpus, rows
from fastwc.counting.query import Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.counting.seams import Ends
from fastwc.inputs.chunks import Chunk
from fastwc.runtime.task import Context
from fastwc.tokens import steps
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, encode, split_lines


def count_blocks(query: Query, blocks: Iterable[Bytes]) -> tuple[Counter[str], Ends | None]:
    """Count spans, or n-grams of tokens."""
    rule = query.rule
    if rule.ngram > 1:
        return _count_ngrams(rule, blocks)
    counter, cut = Counter[str](), steps.cutter(rule)
    for block in blocks:
        if rule.needs_lines:
            counter.update(chain.from_iterable(map(cut, split_lines(block))))
        else:
            counter.update(decode(block).split())
    return counter, None


def map_text(query: Query, chunk: Chunk, context: Context) -> dict[str, Any]:
    """A task: count a chunk, and write its counter as JSON."""
    reader, blocks = corpus.read(query.reading, chunk, context)
    counter, ends = count_blocks(query, blocks)
    with open(context.new_part(), "w", encoding="ascii") as file:
        file.write(json.dumps(counter))
    return {"tally": reader.stats.to_json(), "ends": ends}


def read_part(path: str) -> dict[str, int]:
    with open(path, encoding="ascii") as file:
        return dict(json.load(file))


def finish_here(query: Query, spans: Counter[str], counted: Iterable[Rows]) -> tuple[Ranked, int]:
    """Refine, add what was counted before, and rank. Return that, and the number of tokens."""
    counter = spans
    if query.refines_later:
        counter, refine = Counter(), steps.refiner(query.rule)
        for span, count in spans.items():
            for token in refine(span):
                if token is not None:
                    counter[token] += count
    for token, count in chain.from_iterable(map(rows.pairs, counted)):
        counter[token] += count

    least = query.min_count
    if query.k and len(counter) > query.k:
        least = max(least, heapq.nlargest(query.k, counter.values())[-1])
    pairs = sorted((encode(token), count) for token, count in counter.items() if count >= least)
    pairs.sort(key=itemgetter(1), reverse=True)
    return Ranked([rows.from_pairs(pairs[: query.k])]), counter.total()


def _count_ngrams(rule: Rule, blocks: Iterable[Bytes]) -> tuple[Counter[str], Ends]:
    windows, overlap, broken = Counter[tuple[Any, ...]](), rule.ngram - 1, False
    first: list[str | None] = []
    last: list[str | None] = []
    for tokens in _tokens_and_breaks(rule, blocks):
        first += tokens[: overlap - len(first)]
        broken = broken or None in tokens
        tokens = last + tokens
        windows.update(zip(*(tokens[n:] for n in range(rule.ngram)), strict=False))
        last = tokens[-overlap:]
    counter = Counter[str]()
    for window, count in windows.items():
        if None not in window:
            counter[" ".join(window)] += count
    return counter, (_up_to_break(first), _up_to_break(reversed(last))[::-1], broken)


def _tokens_and_breaks(rule: Rule, blocks: Iterable[Bytes]) -> Iterator[list[str | None]]:
    """Yield each block's tokens, with None for a line end or a dropped token."""
    cut, refine = steps.cutter(rule), cache(steps.refiner(rule))
    for block in filter(None, blocks):
        tokens: list[str | None] = []
        for line in split_lines(block):
            tokens += chain.from_iterable(map(refine, cut(line))) if rule.refines else cut(line)
            tokens.append(None)
        yield tokens if block[-1] in b"\r\n" else tokens[:-1]


def _up_to_break(tokens: Iterable[Any]) -> list[str]:
    return list(takewhile(lambda token: token is not None, tokens))
