"""A count as the stages of a job.

    sieve    for a top k, if a sample promises a proof; when that holds, it is the only stage
    map      chunks to runs of spans
    refine   distinct spans to runs of tokens, if the rule rewrites or drops any
    reduce   each partition's runs to ranked pieces

The caller merges small tables itself, and finishes alone if it meets no others. What it holds joins
the runs through two more stages: `gather` for those tables, and `add` for tokens that are final
already, which are saved counts and the n-grams across the edges of chunks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from fastwc.counting import rows
from fastwc.counting.corpus import Corpus
from fastwc.counting.plan import (
    LARGEST_TABLE,
    Plan,
    budget_of,
    left_to_caller,
    make_plan,
    merged_by_caller,
)
from fastwc.counting.query import Answer, Counted, Query
from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.counting.seams import Seams
from fastwc.errors import UsageError
from fastwc.inputs.stats import InputStats
from fastwc.runtime.job import Job
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Outcome, Task


class Pipeline:
    def __init__(
        self, job: Job, settings: Settings, query: Query, corpus: Corpus, counted: Counted
    ) -> None:
        self._job, self._query, self._corpus, self._counted = job, query, corpus, counted
        self._tally, self._seams = InputStats(), Seams(query.rule.ngram)
        self._budget = budget_of(settings, job.engine.slots, query.kernel)
        self._mergeable = merged_by_caller(settings, self._budget)
        self._plan = self._settle(settings)

    def run(self) -> Answer:
        workers = self._job.engine.slots
        self._job.report.tell(f"kernel {self._query.kernel}, {workers} worker{'s' * (workers > 1)}")
        if self._query.kernel == "python":
            return self._count_in_python()
        return self._sift() or self._count()

    def _settle(self, settings: Settings) -> Plan:
        query, sources = self._query, self._corpus.sources
        plan = make_plan(settings, self._job.engine.slots, self._corpus, self._budget)
        if query.kernel != "python" and query.k and not self._counted.size:
            from fastwc.counting import sieve

            plan = plan._replace(candidates=sieve.choose_candidates(query, sources, plan.seed))
        if not settings.checkpoint:
            return plan
        if not self._corpus.is_repeatable:
            raise UsageError("--checkpoint needs files: a pipe or an iterable cannot be read again")
        from unicodedata import unidata_version

        from fastwc.runtime.checkpoint import installed_code

        asked = query._replace(kernel=str(query.kernel == "python"))[1:]
        files = [source[1:] for source in (*sources, *self._counted.sources)]
        identity = [installed_code(), unidata_version, query.rule.to_json(), asked, files]
        return Plan(**self._job.settle(identity, plan._asdict()))

    def _over_text(self, stage: str, run: Callable[..., Any]) -> Iterator[Outcome]:
        """Call `run(chunk, context)` on all of the text."""
        corpus, plan = self._corpus, self._plan
        portions = corpus.portions(plan.chunk_size, plan.workers, plan.fed_size)
        tasks = (Task(p.label, partial(run, p.chunk), p.needs, p.size) for p in portions)
        return self._job.run(stage, tasks, total=corpus.size, live=corpus.may_block)

    def _map(self, run: Callable[..., Any]) -> Iterator[Outcome]:
        for outcome in self._over_text("map", run):
            self._tally.add(outcome.value["tally"])
            self._seams.join(outcome.value["ends"])
            yield outcome

    def _final_tokens(self) -> Iterable[Rows]:
        return chain(self._counted.batches, self._seams.batches())

    def _sift(self) -> Answer | None:
        if not self._plan.candidates:
            return None
        from fastwc.counting import sieve

        fixed = (self._query, self._plan.seed, self._plan.candidates)
        outcomes = self._over_text("sieve", partial(sieve.sift, *fixed))
        answer, verdict = sieve.conclude(*fixed, outcomes, self._job.engine)
        self._job.report.tell(f"sieve: {verdict}")
        return answer

    def _count(self) -> Answer:
        from fastwc._native.table import Table
        from fastwc.counting import finishing, mapper, reducer
        from fastwc.counting.shuffle import Shuffle

        job, query, plan = self._job, self._query, self._plan
        job.report.tell("full count")
        budget = min(self._budget, LARGEST_TABLE)
        shuffle = Shuffle(job, mapper.Layout(query.kernel, plan.seed, plan.reduces, budget))
        small, limit = Table(plan.second_seed), left_to_caller(plan, self._corpus, self._mergeable)
        for outcome in self._map(partial(mapper.map_text, query, shuffle.layout, limit)):
            if "partitions" in outcome.value:
                shuffle.add(outcome)
                continue
            small.add_rows(next(rows.batches_in(rows.map_file(job.engine.fetch(outcome.parts[0])))))
            job.engine.release(outcome.parts)
            if small.row_bytes > self._mergeable:
                shuffle.hold([small.export()[1]])
                small = Table(plan.second_seed)
        if not shuffle and self._counted.size < self._mergeable:
            finished = finishing.finish_here(query, small, self._final_tokens(), job.engine.slots)
            return Answer(*finished, self._tally)

        shuffle.hold([small.export()[1]])
        shuffle.map_held("gather")
        if query.refines_later:
            spans, shuffle = shuffle, Shuffle(job, shuffle.layout._replace(seed=plan.second_seed))
            refine = partial(reducer.refine, query, spans.layout, shuffle.layout)
            for outcome in spans.reduce("refine", refine):
                shuffle.add(outcome)
        shuffle.hold(self._final_tokens())
        shuffle.map_held("add")

        outcomes = list(shuffle.reduce("reduce", partial(reducer.reduce, query, shuffle.layout)))
        files = [rows.map_file(job.engine.fetch(outcome.parts[0])) for outcome in outcomes]
        ranked = Ranked(chain.from_iterable(map(rows.batches_in, files)), files=files)
        tokens = sum(outcome.value for outcome in outcomes)
        return Answer(ranked.pruned(query.k), tokens, self._tally)

    def _count_in_python(self) -> Answer:
        from fastwc.counting import reference

        spans = Counter[str]()
        for outcome in self._map(partial(reference.map_text, self._query)):
            spans.update(reference.read_part(self._job.engine.fetch(outcome.parts[0])))
            self._job.engine.release(outcome.parts)
        finished = reference.finish_here(self._query, spans, self._final_tokens())
        return Answer(*finished, self._tally)
