"""The reference back end: the same count with `str.split` and `Counter`, and no Cython or NumPy."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from fastwc.counting.job import CountJob, Mapped, as_rows
from fastwc.counting.line_formats import LineFormat, TableFormat
from fastwc.counting.measures.association import PythonMargins, contrasts
from fastwc.counting.measures.layout import Layout
from fastwc.counting.plan import Plan, SearchPlan
from fastwc.counting.query import Answer, Key, Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.seams import row_block_of
from fastwc.counting.shortlist import Entries
from fastwc.inputs.records.values.types import elements
from fastwc.inputs.scanner import Scanner
from fastwc.rows import Rows
from fastwc.runtime.task import Context
from fastwc.tokens import steps
from fastwc.tokens.models.merges import Trainer
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, encode, split_lines

if TYPE_CHECKING:
    from fastwc.counting.reference.examples import PythonMatcher


class ReferenceBackend:
    scanner = Scanner()
    contrasts = staticmethod(contrasts)

    def preload(self, plan: Plan) -> None:
        """Its stages are all in this module."""

    def count(self, job: CountJob) -> Answer:
        if job.query.profile:
            from fastwc.counting.profile import reference

            return reference.count(job, job.query.profile)
        if not (breakdown := job.query.breakdown):
            counter = _count(job)
            return Answer(
                _ranked(job.query, _shortlisted(job.query, counter)), counter.total(), job.stats
            )
        from fastwc.counting.reference import summary

        if job.query.selection.keeps_records_apart:
            return Answer(summary.of_records(job, breakdown), 0, job.stats)
        total = (counter := _count(job)).total()
        counter = _shortlisted(job.query, counter)
        ranked = summary.of_counts(job.query, breakdown, counter)
        return Answer(ranked, total, job.stats)

    def shortlist(self, entries: Entries, seed: int) -> frozenset[str]:
        tokens = set[str]()
        for entry in entries:
            if isinstance(entry, Rows):
                tokens.update(token for token, _ in entry.pairs())
            else:
                tokens.update(filter(None, map(str.strip, decode(entry).split("\n"))))
        return frozenset(tokens)

    def lines(self, format: LineFormat, batches: Iterable[Rows]) -> Iterator[Bytes]:
        for rows in batches:
            yield b"".join([format.line(rows.token(n), rows.counts[n]) for n in range(len(rows))])

    def table_lines(
        self, format: TableFormat, layout: Layout, batches: Iterable[Rows]
    ) -> Iterator[Bytes]:
        return (format.lines(layout, rows) for rows in batches)

    def margins(self, joint: bytes, total: int, seed: int) -> PythonMargins:
        return PythonMargins(joint, total)

    def trainer(self) -> Trainer:
        return Trainer()

    def matcher(self, plan: SearchPlan, keys: Sequence[Key]) -> PythonMatcher:
        from fastwc.counting.reference.examples import PythonMatcher

        return PythonMatcher(plan, keys)

    def dropper(self, rule: Rule) -> Callable[[Rows], Rows]:
        refine = steps.refiner(Rule(stop_words=rule.stop_words, min_length=rule.min_length))
        return lambda rows: Rows.from_pairs(
            [(encode(token), count) for token, count in rows.pairs() if refine(token) != [None]]
        )


def _count(job: CountJob) -> Counter[str]:
    query, counter = job.query, Counter[str]()
    if not job.plan.tokens.in_order and not query.rule.is_of_model:
        count_chunk = _count_values if job.corpus.spec.gives_values else _count_spans
        for outcome in job.map("map", partial(count_chunk, query.rule)):
            counter.update(outcome.value)  # into an empty counter, this is a plain copy
        if query.rule.refines:
            counter = _refined(query.rule, counter)
    else:
        counter = _count_documents(job)
    for token, count in chain.from_iterable(map(Rows.pairs, job.final_tokens())):
        counter[token] += count
    if job.running:
        job.running.totals = Ranked([as_rows(counter)])
    return counter


def _count_documents(job: CountJob) -> Counter[str]:
    query, counter, held = job.query, Counter[str](), defaultdict[int, set[str]](set)
    keeps_apart = query.rule.doc_freq or query.wants_matrix
    for documents, _ in job.map("map", partial(_count_in_order, query.rule, keeps_apart)):
        for number, counts in enumerate(documents):
            if query.rule.doc_freq:
                held[job.documents.number_of(number)].update(counts)
            else:
                counter.update(counts)
        if query.wants_matrix:
            job.documents.add_row_blocks([row_block_of(documents)])
    for number, ngrams in job.seams_of_documents.items():
        held[number].update(ngrams)
    counter.update(chain.from_iterable(held.values()))
    return counter


def _count_in_order(
    rule: Rule, keeps_documents_apart: bool, blocks: Iterable[Any], context: Context
) -> Mapped:
    from fastwc.counting.reference.documents import TextCounter
    from fastwc.inputs.read.passages import Passage

    counter = TextCounter(rule, keeps_documents_apart)
    for block in blocks:
        counter.read(block if isinstance(block, Passage) else Passage(block))
    return Mapped(counter.counts, counter.ends() if rule.ngram > 1 else None, counter.edges())


def _shortlisted(query: Query, counter: Counter[str]) -> Counter[str]:
    if not query.only:
        return counter
    return Counter({token: n for token, n in counter.items() if token in query.only.content})


def _count_values(rule: Rule, blocks: Iterable[Any], context: Context) -> Mapped:
    values = (value for records in blocks for [value] in records.batch.rows())
    return Mapped(Counter(decode(text) for value in values for text in elements(value)))


def _count_spans(rule: Rule, blocks: Iterable[Any], context: Context) -> Mapped:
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
