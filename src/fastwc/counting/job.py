"""A count in progress: what both back ends need in order to run tasks over the text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.counting.corpus import Corpus, MapInput, excerpts_of
from fastwc.counting.plan import Division, Plan
from fastwc.counting.query import PriorCounts, Query, RunningCount
from fastwc.counting.seams import Edges, Ends, row_block_of
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read import reader
from fastwc.inputs.read.chunks import Excerpt, FileRange
from fastwc.inputs.read.reader import Block
from fastwc.rows import Rows
from fastwc.runtime.job import Job
from fastwc.runtime.task import Context, Outcome, Task
from fastwc.tokens.text import encode

if TYPE_CHECKING:
    from fastwc.counting.headroom import Headroom


class Mapped(NamedTuple):
    """What a back end made of one chunk. It must survive JSON, for a checkpoint."""

    value: Any
    ends: Ends | None = None
    edges: Edges | None = None


class _TaskResult(NamedTuple):
    stats: dict[str, Any]
    mapped: Mapped

    @classmethod
    def of(cls, value: Sequence[Any]) -> Self:
        """Restore a task's value, which a checkpoint gives back as nested lists."""
        stats, (inner, ends, edges) = value
        return cls(stats, Mapped(inner, ends and Ends(*ends), edges and Edges(*edges)))


MapFunction = Callable[[Iterable[Block], Context], Mapped]


class CountJob:
    def __init__(
        self,
        runtime: Job,
        query: Query,
        plan: Plan,
        seed: int,
        corpus: Corpus,
        prior: PriorCounts,
        stored: int | None,
        headroom: Headroom | None = None,
    ) -> None:
        self.runtime, self.query, self.plan, self.seed = runtime, query, plan, seed
        self.corpus, self._prior, self._stored = corpus, prior, stored
        self.headroom = headroom  # if `--memory` was given
        self.running = prior.running  # if this count goes on from an earlier one
        self._begin_pass()

    def map(
        self,
        stage: str,
        function: MapFunction,
        is_due: Callable[[], bool] = lambda: False,
        pause: Callable[[], None] = lambda: None,
        division: Division | None = None,
    ) -> Iterator[Outcome]:
        """Pass once over the text, and yield the outcome of `function` on each chunk, in order.

        Whenever `is_due()`, the running tasks finish and `pause()` is called, which may run other
        stages. A `division` takes the place of the plan's.
        """
        self._begin_pass()
        division = division or self.plan.division
        self.corpus.is_local = self.plan.engine != "cluster"
        waves = _Waves(self.corpus.divide(division), is_due, division.workers)
        while True:
            tasks = (self._task(function, text) for text in waves.next_wave())
            run = partial(self.runtime.run, total=self._stored, live=self.corpus.may_block)
            for result, parts in run(stage, tasks, done=waves.done):
                stats, (value, ends, edges) = _TaskResult.of(result)
                self.stats.add(stats)
                if ends and (ngrams := self._seams.join(ends)):
                    self._add_seam(ngrams)
                if edges:
                    self.documents.add(edges)
                yield Outcome(value, parts)
            if not waves.are_over:
                pause()
            elif held := self.stats.records.take_held_rows():
                rows = Excerpt("the rows that are no totals", [], held=held)
                waves = _Waves(iter([MapInput(rows.name, 0, [rows])]), lambda: False, 1, waves.done)
                stage += "held"  # A checkpoint knows a task by its stage and its number there.
            else:
                self.stats.records.check(self.query.selection.implies_column)
                return

    def final_tokens(self) -> Iterator[Rows]:
        """Yield the tokens that no map task of the pass saw, and that no rule is to change."""
        return filter(len, chain(self._prior.batches, [as_rows(self._ngrams_of_seams)]))

    def _begin_pass(self) -> None:
        before = self.running or RunningCount(self.query.rule)
        self.stats, self.documents = before.stats, before.documents
        self._seams, self._ngrams_of_seams = before.seams, Counter[str]()
        self.seams_of_documents = defaultdict[int, Counter[str]](Counter)  # for `--doc-freq`

    def _add_seam(self, ngrams: Counter[str]) -> None:
        """N-grams across a seam belong to the document that the chunk before left unfinished."""
        if self.query.rule.doc_freq:
            self.seams_of_documents[self.documents.count].update(ngrams)
        else:
            self._ngrams_of_seams.update(ngrams)
        if self.query.wants_matrix:
            self.documents.row_blocks.append(row_block_of([ngrams]))

    def _task(self, function: MapFunction, text: MapInput) -> Task:
        run = partial(_read_and_map, self.corpus.spec, self.headroom, function, text.chunk)
        return Task(text.label, run, text.needs, text.size)


def as_rows(counts: Mapping[str, int]) -> Rows:
    return Rows.from_pairs([(encode(token), count) for token, count in counts.items()])


class _Waves:
    """Map inputs in series. A series ends early when `is_due()`, if another input follows.

    It ends only after a whole round of the workers, or some would wait for the others' last task.
    """

    def __init__(
        self, inputs: Iterator[MapInput], is_due: Callable[[], bool], workers: int, done: int = 0
    ) -> None:
        self._inputs, self._is_due, self._workers = enumerate(inputs), is_due, workers
        self._waiting: list[MapInput] = []
        self.done = done  # the size of the inputs handed out
        self.are_over = False

    def next_wave(self) -> Iterator[MapInput]:
        if self._waiting:
            self.done += self._waiting[0].size
            yield self._waiting.pop()
        for number, text in self._inputs:
            if number % self._workers == 0 and self._is_due():
                self._waiting.append(text)
                return
            self.done += text.size
            yield text
        self.are_over = True


def _read_and_map(
    spec: ReadSpec,
    headroom: Headroom | None,
    function: MapFunction,
    chunk: Iterable[FileRange | Excerpt],
    context: Context,
) -> _TaskResult:
    reading = ReadContext(spec, context.in_worker, context.advance)
    reading.may_weigh = spec.ignores_order
    if headroom:
        reading.admit, reading.admit_pages = headroom.admit_line, headroom.admit_pages
    written = (excerpts_of(context.open_input(n), spec) for n in range(len(context.inputs)))
    mapped = function(reader.read(chain(chunk, *written), reading), context)
    return _TaskResult(reading.stats.to_json(), mapped)
