"""The reference back end: the same count with `str.split` and `Counter`, and no Cython or NumPy."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain, takewhile
from operator import itemgetter
from typing import Any

from fastwc.counting.job import CountJob, Mapped
from fastwc.counting.query import Answer, Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.seams import Ends
from fastwc.inputs.records.values import elements
from fastwc.inputs.scanner import Scanner
from fastwc.line_formats import LineFormat
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens import steps
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, encode, split_lines


class ReferenceBackend:
    scanner = Scanner()

    def count(self, job: CountJob) -> Answer:
        if not (breakdown := job.query.breakdown):
            counter = _count(job)
            return Answer(_ranked(job.query, counter), counter.total(), job.stats)
        from fastwc.counting import reference_summary

        if job.query.selection.keeps_records_apart:
            return Answer(reference_summary.of_records(job, breakdown), 0, job.stats)
        return Answer(reference_summary.of_counts(job.query, breakdown, _count(job)), 0, job.stats)

    def lines(self, format: LineFormat, batches: Iterable[Rows]) -> Iterator[Bytes]:
        for rows in batches:
            yield b"".join([format.line(rows.token(n), rows.counts[n]) for n in range(len(rows))])

    def dropper(self, rule: Rule) -> Callable[[Rows], Rows]:
        refine = steps.refiner(Rule(stop_words=rule.stop_words, min_length=rule.min_length))
        return lambda rows: Rows.from_pairs(
            [(encode(token), count) for token, count in rows.pairs() if refine(token) != [None]]
        )


def _count(job: CountJob) -> Counter[str]:
    counter = Counter[str]()
    count_chunk = _count_values if job.corpus.spec.gives_values else _count_text
    for outcome in job.map("map", partial(count_chunk, job.query.rule)):
        counter.update(outcome.value)  # into an empty counter, this is a plain copy
    if job.query.rule.refines and job.query.rule.ngram == 1:
        counter = _refined(job.query.rule, counter)
    for token, count in chain.from_iterable(map(Rows.pairs, job.final_tokens())):
        counter[token] += count
    return counter


def _count_values(rule: Rule, blocks: Iterable[Any], context: Context) -> Mapped:
    values = (value for records in blocks for [value] in records.batch.rows())
    return Mapped(Counter(decode(text) for value in values for text in elements(value)))


def _count_text(rule: Rule, blocks: Iterable[Any], context: Context) -> Mapped:
    """Count spans, or n-grams of tokens."""
    if rule.ngram > 1:
        return Mapped(*_count_ngrams(rule, blocks))
    counter, cut = Counter[str](), steps.cutter(rule)
    for block in blocks:
        if rule.needs_lines:
            counter.update(chain.from_iterable(map(cut, split_lines(block))))
        else:
            counter.update(decode(block).split())
    return Mapped(counter)


def _refined(rule: Rule, spans: Counter[str]) -> Counter[str]:
    counter, refine = Counter[str](), steps.refiner(rule)
    for span, count in spans.items():
        for token in refine(span):
            if token is not None:
                counter[token] += count
    return counter


def _ranked(query: Query, counter: Counter[str]) -> Ranked:
    least = query.min_count
    if query.k and len(counter) > query.k:
        least = max(least, heapq.nlargest(query.k, counter.values())[-1])
    pairs = sorted((encode(token), count) for token, count in counter.items() if count >= least)
    pairs.sort(key=itemgetter(1), reverse=True)
    return Ranked([Rows.from_pairs(pairs[: query.k])])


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
    return counter, Ends(_up_to_break(first), _up_to_break(reversed(last))[::-1], broken)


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
