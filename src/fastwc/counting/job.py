"""A count in progress: what both back ends need in order to run tasks over the text."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from fastwc.counting.corpus import Corpus, MapInput, excerpts_of, in_shared_memory
from fastwc.counting.plan import Plan
from fastwc.counting.query import PriorCounts, Query
from fastwc.counting.seams import Ends, Seams
from fastwc.inputs import reader
from fastwc.inputs.chunks import Excerpt, FileRange
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.reader import Block
from fastwc.inputs.stats import InputStats
from fastwc.rows import Rows
from fastwc.runtime.job import Job
from fastwc.runtime.task import Context, Outcome, Task


class Mapped(NamedTuple):
    """What a back end made of one chunk. It must survive JSON, for a checkpoint."""

    value: Any
    ends: Ends | None = None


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
    ) -> None:
        self.runtime, self.query, self.plan, self.seed = runtime, query, plan, seed
        self.corpus, self._prior, self._stored = corpus, prior, stored
        self.stats, self._seams = InputStats(), Seams(query.rule.ngram)

    def map(
        self,
        stage: str,
        function: MapFunction,
        is_due: Callable[[], bool] = lambda: False,
        pause: Callable[[], None] = lambda: None,
    ) -> Iterator[Outcome]:
        """Pass once over the text, and yield the outcome of `function` on each chunk, in order.

        Whenever `is_due()`, the running tasks finish and `pause()` is called, which may run other
        stages.
        """
        self.stats, self._seams = InputStats(), Seams(self.query.rule.ngram)
        inputs = self.corpus.divide(self.plan.division)
        waves = _Waves(in_shared_memory(inputs) if self.plan.engine == "pool" else inputs, is_due)
        while True:
            tasks = (self._task(function, text) for text in waves.next_wave())
            run = partial(self.runtime.run, total=self._stored, live=self.corpus.may_block)
            for (stats, value, ends), parts in run(stage, tasks, done=waves.done):
                self.stats.add(stats)
                self._seams.join(ends and Ends(*ends))
                yield Outcome(value, parts)
            if waves.are_over:
                self.stats.check_columns()
                return
            pause()

    def final_tokens(self) -> Iterator[Rows]:
        """After a pass: the tokens that no map task saw, and that no rule is to change."""
        return filter(len, chain(self._prior.batches, [self._seams.rows()]))

    def _task(self, function: MapFunction, text: MapInput) -> Task:
        run = partial(_read_and_map, self.corpus.spec, function, text.chunk)
        return Task(text.label, run, text.needs, text.size)


class _Waves:
    """Map inputs in series. A series ends early when `is_due()`, if another input follows."""

    def __init__(self, inputs: Iterator[MapInput], is_due: Callable[[], bool]) -> None:
        self._inputs, self._is_due = inputs, is_due
        self._waiting: list[MapInput] = []
        self.done = 0  # the size of the inputs handed out
        self.are_over = False

    def next_wave(self) -> Iterator[MapInput]:
        if self._waiting:
            self.done += self._waiting[0].size
            yield self._waiting.pop()
        for text in self._inputs:
            if self._is_due():
                self._waiting.append(text)
                return
            self.done += text.size
            yield text
        self.are_over = True


def _read_and_map(
    spec: ReadSpec, function: MapFunction, chunk: Iterable[FileRange | Excerpt], context: Context
) -> tuple[dict[str, Any], Any, Ends | None]:
    reading = ReadContext(spec, context.in_worker, context.advance)
    written = (excerpts_of(context.open_input(n), spec) for n in range(len(context.inputs)))
    mapped = function(reader.read(chain(chunk, *written), reading), context)
    return reading.stats.to_json(), mapped.value, mapped.ends
