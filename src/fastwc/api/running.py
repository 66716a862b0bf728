"""A count that goes on as its input does, of all of it or of the newest span of `--last`.

Under `--last` each key also has its record's second. The keys of older seconds are dropped, and
the others are added up without it, as saved counts would be.

A plain top of a large vocabulary sets its rare tokens aside, so that a refresh need not add them
up. They come back when one of them might reach the top, or when many new tokens have come.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

from fastwc.counting import defaults, pipeline
from fastwc.counting.backend import backend_for
from fastwc.counting.corpus import Corpus, Files
from fastwc.counting.plan import RefreshPlan, plan_refresh
from fastwc.counting.query import Answer, Counted, PriorCounts, Query, RunningCount
from fastwc.counting.ranked import Ranked
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings
from fastwc.tokens.rule import Rule


class _Aside(NamedTuple):
    totals: Ranked  # the whole vocabulary, as it was
    common: frozenset[str]  # the tokens that were not set aside
    most: int  # no other token had a greater count
    tokens: int  # the sum of the counts that were set aside


class Running:
    def __init__(self, query: Query, settings: Settings, corpus: Corpus) -> None:
        self.query = self._mapped = defaults.settled(query, settings, corpus)
        self._settings, self._corpus = settings, corpus
        if query.last:
            self._mapped = defaults.with_seconds(self.query, corpus)
        self._so_far = RunningCount(self.query.rule, is_ranked=not query.last)
        self._start = ""  # the latest second that is too old
        self._aside: _Aside | None = None

    def count(self) -> Counted:
        """Add the text that the corpus has now, and return the answer so far."""
        if plan := plan_refresh(self.query):
            return Counted(self.query, self._top(plan))
        answer = self._add(self._mapped)
        return self._of_span() if self.query.last else Counted(self.query, answer)

    def _add(self, query: Query, more: Iterable[Rows] = (), size: int = 0) -> Answer:
        so_far = self._so_far
        prior = PriorCounts(chain(self._kept(), more), so_far.totals.nbytes + size, running=so_far)
        return pipeline.count_settled(query, self._settings, self._corpus, prior).answer

    def _top(self, plan: RefreshPlan) -> Answer:
        k, so_far = self.query.k or 0, self._so_far
        answer = self._add(wide := self.query._replace(k=plan.common, min_count=1))
        if aside := self._aside:
            has_grown = len(so_far.totals) > plan.most_held(len(aside.totals))
            if has_grown or not _is_proved(answer.ranked, k, aside.common, aside.most):
                drop = backend_for(wide.kernel).dropper(Rule(stop_words=aside.common))
                rare = map(drop, aside.totals.batches())
                answer, self._aside = self._add(wide, rare, aside.totals.nbytes), None
            else:
                answer = answer._replace(tokens=answer.tokens + aside.tokens)
        if not self._aside and len(so_far.totals) > plan.most_held(0):
            counts = dict(chain.from_iterable(map(Rows.pairs, answer.ranked.batches())))
            common, most = frozenset(counts), min(counts.values(), default=0)
            if _is_proved(answer.ranked, k, common, 2 * most):  # The proof is likely to last.
                tokens = answer.tokens - so_far.passed_over - sum(counts.values())
                self._aside = _Aside(so_far.totals, common, most, tokens)
                so_far.totals = answer.ranked
        return answer._replace(ranked=answer.ranked.pruned(k, self.query.min_count))

    def _of_span(self) -> Counted:
        so_far, query = self._so_far, self.query
        if newest := so_far.stats.records.newest:
            end = datetime.fromisoformat(newest)
            reach = end.replace(tzinfo=None) - datetime.min
            self._start = (end - min(timedelta(seconds=query.last), reach)).isoformat()
        if query.is_native:
            prior = PriorCounts(self._kept(drops_second=True), so_far.totals.nbytes)
        else:
            from fastwc.counting.reference.summary import newest_totals

            prior = newest_totals(so_far, self._mapped, query, self._start)
        nothing = Files([])
        nothing.spec = self._corpus.spec
        settings = self._settings._replace(checkpoint=None)
        _, answer = pipeline.count_settled(query, settings, nothing, prior)
        return Counted(query, answer._replace(stats=so_far.stats))

    def _kept(self, drops_second: bool = False) -> Iterator[Rows]:
        batches = self._so_far.totals.batches()
        if not (self.query.last and self.query.is_native):
            return batches
        from _fastwc.summary.keys import after_second

        breakdown = self._mapped.breakdown
        assert breakdown
        has_value = breakdown.measures() != breakdown.measures(with_distinct=False)
        cell, start = has_value + breakdown.groups - 1, self._start.encode()
        return (after_second(rows, cell, start, drops_second) for rows in batches)


def _is_proved(ranked: Ranked, k: int, common: frozenset[str], most: int) -> bool:
    """Whether the first k stay there, though each token that is not common may lack `most`."""
    pairs = [*chain.from_iterable(map(Rows.pairs, ranked.batches()))]
    if len(pairs) <= k:
        return False
    best = next((count for token, count in pairs if token not in common), pairs[-1][1])
    return best + most < pairs[k - 1][1]
