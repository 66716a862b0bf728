"""A run: one plan, carried out stage by stage in one job of the runtime."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any

from fastwc.flow import nodes, planner, sinks
from fastwc.flow.frames import FrameFile
from fastwc.flow.options import Choices
from fastwc.flow.pickling import pickled, unpickled
from fastwc.flow.planner import Branch, Stage
from fastwc.flow.sources import Demand, Piece, Source, Supply
from fastwc.flow.step import seal
from fastwc.flow.store import Store
from fastwc.flow.tasks import Recipe, Work, read_parts
from fastwc.inputs.stats import InputStats
from fastwc.runtime.job import Job
from fastwc.runtime.task import Outcome, Part, Task

_TASKS_PER_SLOT = 4
_REDUCE_BYTES = 64 << 20  # of input, for each partition after a shuffle
_MOST_DEFAULT_REDUCES = 256


@contextmanager
def start(last: nodes.Node, choices: Choices, *, prompt: bool = False) -> Iterator[Run]:
    """Run all stages but the last. With `prompt`, that one hands on its items as they come."""
    with Job(choices.settings, inline=choices.inline) as job, ExitStack() as resources:
        run = Run(planner.plan(last), job, choices, resources, prompt)
        run.prepare()
        yield run


class Run:
    def __init__(
        self, stages: list[Stage], job: Job, choices: Choices, resources: ExitStack, prompt: bool
    ) -> None:
        self.job = job
        self._stages, self._choices, self._resources = stages, choices, resources
        branches = [(stage, branch) for stage in stages for branch in stage.walk()]
        self._sealed = {branch.steps: seal(branch.steps) for _, branch in branches}
        self._supplies: dict[Source | Store | Stage, Supply] = {}
        for stage, branch in branches:
            if isinstance(branch.head, Source):
                self._open(branch.head, branch, prompt and stage.exit == "result")
            elif isinstance(branch.head, Store):
                self._supplies[branch.head] = _from_store(branch.head)
        self._reduces = choices.settings.reduces or self._fitting_reduces()
        self._memory = choices.task_memory(job.engine.slots)
        self._samples: dict[nodes.Node, list[bytes]] = {}

    def prepare(self) -> None:
        last_reader = {each: stage for stage in self._stages for each in stage.inputs}
        written: dict[Stage, list[Part]] = {}
        for stage in self._stages[:-1]:
            outcomes = self._outcomes(stage, self._sink(stage))
            if isinstance(stage.node, nodes.Cache) and stage.exit == "cache":
                store = self.store(outcomes)
                stage.node.fill(store, is_keyed=planner.keyed(stage.branches) is not None)
                self._supplies[stage] = _from_store(store)
            else:
                written[stage] = self._collect(stage, list(outcomes))
            for spent in stage.inputs:
                if last_reader[spent] is stage:
                    self.job.engine.release(written.pop(spent, ()))

    def finish(
        self, sink: sinks.Sink = sinks.keep, *, paced: bool = False, first_alone: bool = False
    ) -> Iterator[Outcome]:
        """Run the last stage.

        paced: run only a few tasks ahead of the caller.
        first_alone: the first task may be all that the caller wants.
        """
        ahead = 2 * self.job.engine.slots if paced else None
        outcomes = self._outcomes(self._stages[-1], sink, ahead, first_alone)
        return self._resources.enter_context(closing(outcomes))

    def items(self, *, paced: bool = False, first_alone: bool = False) -> Iterator[Any]:
        """Run the last stage as `finish` does, and return its items."""

        def partitions() -> Iterator[FrameFile]:
            for outcome in self.finish(paced=paced, first_alone=first_alone):
                yield FrameFile(self.job.engine.fetch(outcome.parts[0]))
                self.job.engine.release(outcome.parts)

        return chain.from_iterable(partitions())

    def store(self, outcomes: Iterable[Outcome]) -> Store:
        store = Store(self._choices.settings.temp_dir)
        for outcome in outcomes:
            store.add(self.job.engine.fetch(outcome.parts[0]))
            if outcome.value.told:
                store.classes |= unpickled(outcome.value.told)
        return store

    def _open(self, source: Source, branch: Branch, prompt: bool) -> None:
        slots = self.job.engine.slots
        # Each task that combines sends its own copy of every common key: so have few of them.
        combines = any(step.holds for step in branch.steps)
        partitions = slots if combines else slots * _TASKS_PER_SLOT
        demand = Demand(slots, partitions, self._choices.settings.chunk_size, prompt)
        self._supplies[source] = source.open(demand)
        self._resources.callback(self._supplies[source].close)

    def _fitting_reduces(self) -> int:
        slots = self.job.engine.slots
        stored = sum(supply.stored for supply in self._supplies.values())
        return min(slots * (1 + stored // (slots * _REDUCE_BYTES)), _MOST_DEFAULT_REDUCES)

    def _sink(self, stage: Stage) -> sinks.Sink:
        count = stage.count or self._reduces
        match stage.exit, stage.node:
            case "by key", nodes.ByKey(step=step):
                return partial(sinks.by_key, count, step.without_function())
            case "by range", nodes.Sort(step=step, reverse=reverse):
                bounds = sinks.choose_bounds(self._samples.pop(stage.node), count, step)
                return partial(sinks.by_range, count, bounds, reverse, step.without_function())
            case "in turn", _:
                return partial(sinks.in_turn, count)
            case "sample", _:
                return sinks.keep_and_sample
            case "cache", _:
                return sinks.keep_and_list_classes
            case _:
                return sinks.keep

    def _collect(self, stage: Stage, outcomes: list[Outcome]) -> list[Part]:
        """Make a stage's parts the supply of those that follow, and return them all."""
        rows = [list(zip(each.parts, each.value.sizes, strict=True)) for each in outcomes]
        if stage.exit in planner.SHUFFLES:
            rows = [[row[n] for row in rows] for n in range(stage.count or self._reduces)]
        if stage.exit == "sample":
            self._samples[stage.node] = [outcome.value.told for outcome in outcomes]
        self._supplies[stage] = _from_parts(rows, flat=stage.exit == "by key")
        return [part for outcome in outcomes for part in outcome.parts]

    def _outcomes(
        self, stage: Stage, sink: sinks.Sink, ahead: int | None = None, first_alone: bool = False
    ) -> Generator[Outcome, None, None]:
        heads = [branch.head for branch in stage.walk() if not isinstance(branch.head, tuple)]
        supplies = [self._supplies[head] for head in heads]
        totals = [supply.total for supply in supplies if supply.total is not None]
        run = partial(
            self.job.run,
            f"stage {stage.number}",
            total=sum(totals) if len(totals) == len(supplies) else None,
            live=any(supply.live for supply in supplies),
            ahead=ahead,
        )
        tasks, tally, spills = self._tasks(stage, sink), InputStats(), 0
        for some in (islice(tasks, 1), tasks) if first_alone else (tasks,):
            with closing(run(some)) as outcomes:
                for outcome in outcomes:
                    tally.add(outcome.value.tally)
                    spills += outcome.value.spills
                    yield outcome
        tally.conclude(column=None)
        if spills:
            self.job.report.tell(f"stage {stage.number}: spills to disk: {spills}")

    def _tasks(self, stage: Stage, sink: sinks.Sink) -> Iterator[Task]:
        files = self._choices.side_files
        partitions = chain.from_iterable(map(self._partitions, stage.branches))
        for number, (label, recipe, needs) in enumerate(partitions):
            work = Work(recipe, sink, number, self._memory, list(files))
            yield Task(label, work, [*files.values(), *needs], recipe.size)

    def _partitions(self, branch: Branch) -> Iterator[tuple[str, Recipe, list[Part]]]:
        steps = self._sealed[branch.steps]
        if not isinstance(branch.head, tuple):
            for piece in self._supplies[branch.head].pieces:
                yield piece.label, Recipe(piece.read, steps, piece.size), list(piece.needs)
            return
        sides = zip(*map(self._partitions, branch.head), strict=True)
        for (label, left, left_needs), (_, right, right_needs) in sides:
            recipe = Recipe((left, right), steps, left.size + right.size)
            yield label, recipe, left_needs + right_needs


def _from_store(store: Store) -> Supply:
    return _from_parts([[(file.path, file.size)] for file in store.files], False, store.classes)


def _from_parts(
    partitions: list[list[tuple[Part, int]]], flat: bool, classes: Iterable[type] = ()
) -> Supply:
    pieces, current = [], pickled(classes)
    for number, parts in enumerate(partitions):
        needs = [part for part, size in parts if size]
        read = partial(read_parts, len(needs), flat, current)
        pieces.append(Piece(f"partition {number}", read, 1 + sum(s for _, s in parts), needs))
    total = sum(piece.size for piece in pieces)
    return Supply(pieces, total, stored=total)
