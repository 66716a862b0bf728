"""A count that goes on as its input does, of all of it or of the newest span of `--last`.

Under `--last` each key also has its record's second. The keys of older seconds are dropped, and
the others are added up without it, as saved counts would be.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from fastwc.counting import defaults, pipeline
from fastwc.counting.corpus import Corpus, Files
from fastwc.counting.query import Counted, PriorCounts, Query, RunningCount
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings


class Running:
    def __init__(self, query: Query, settings: Settings, corpus: Corpus) -> None:
        self.query = self._mapped = defaults.settled(query, settings, corpus)
        self._settings, self._corpus = settings, corpus
        if query.last:
            self._mapped = defaults.with_seconds(self.query, corpus)
        self._so_far = RunningCount(self.query.rule, is_ranked=not query.last)
        self._start = ""  # the latest second that is too old

    def count(self) -> Counted:
        """Add the text that the corpus has now, and return the answer so far."""
        so_far = self._so_far
        prior = PriorCounts(self._kept(), so_far.totals.nbytes, running=so_far)
        _, answer = pipeline.count_settled(self._mapped, self._settings, self._corpus, prior)
        return self._of_span() if self.query.last else Counted(self.query, answer)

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
