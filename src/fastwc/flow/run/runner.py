"""A run: one plan, carried out stage by stage in one job of the runtime."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from fastwc.errors import warn
from fastwc.flow.options import FlowSettings
from fastwc.flow.plan import nodes, planner
from fastwc.flow.plan.planner import Branch, Stage
from fastwc.flow.run import sinks
from fastwc.flow.run.frames import FrameFile, PartitionStore
from fastwc.flow.run.tasks import FlowTask, Recipe, pickle_steps, read_parts
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput
from fastwc.inputs.read.chunks import EXCERPT_BYTES
from fastwc.inputs.stats import InputStats
from fastwc.runtime.job import Job
from fastwc.runtime.task import Outcome, Part, Task
from fastwc.shipping import environment, modules
from fastwc.shipping.pickling import pickled, unpickled

_TASKS_PER_SLOT = 4
_REDUCE_BYTES = 64 << 20  # of input, for each partition after a shuffle
_MOST_DEFAULT_REDUCES = 256
_LEAST_SENT_BYTES = 1 << 20


@contextmanager
def start(
    last: nodes.Node, settings: FlowSettings, *, streaming: bool = False
) -> Iterator[FlowRun]:
    """Run all stages but the last, which the caller runs with `finish` or `items`.

    With `streaming`, the last stage's sources do not wait for more items to fill a partition.
    """
    engine = "inline" if settings.inline else "pool"
    runtime = settings.runtime
    if runtime.cluster is None:
        runtime = runtime._replace(workers=settings.budget.workers())
    with Job(runtime, engine) as job, ExitStack() as resources:
        run = FlowRun(planner.plan(last), job, settings, resources, streaming)
        run.prepare()
        yield run


class _PlannedPartition(NamedTuple):
    label: str
    recipe: Recipe
    needs: list[Part]


class FlowRun:
    def __init__(
        self,
        stages: list[Stage],
        job: Job,
        settings: FlowSettings,
        resources: ExitStack,
        streaming: bool,
    ) -> None:
        self.job = job
        self._stages, self._settings, self._resources = stages, settings, resources
        branches = [(stage, branch) for stage in stages for branch in stage.walk()]
        self._pickled_steps = {branch.steps: pickle_steps(branch.steps) for _, branch in branches}
        self._environment = environment.of_caller([] if settings.inline else [*settings.modules])
        self._shipped = [*settings.side_files.values()]
        if self._environment.modules:
            modules.pack(settings.modules, archive := job.new_path())
            self._shipped.append(archive)
        self._inputs: dict[ItemSource | PartitionStore | Stage, StageInput] = {}
        for stage, branch in branches:
            if isinstance(branch.head, ItemSource):
                self._open(branch.head, branch, streaming and stage.exit == "result")
            elif isinstance(branch.head, PartitionStore):
                self._inputs[branch.head] = _from_store(branch.head)
        self._reduces = settings.runtime.reduces or self._fitting_reduces()
        if any(each.uses_arrow for each in self._inputs.values()):
            settings = settings._replace(uses_arrow=True)
        self._memory, warning = settings.task_memory(job.engine.slots)
        if warning:
            warn(warning)
        self._samples: dict[nodes.Node, list[bytes]] = {}

    def prepare(self) -> None:
        last_reader = {each: stage for stage in self._stages for each in stage.inputs}
        written: dict[Stage, list[Part]] = {}
        for stage in self._stages[:-1]:
            outcomes = self._outcomes(stage, self._sink(stage))
            if isinstance(stage.node, nodes.Cached) and stage.exit == "cache":
                store = self.store(outcomes)
                stage.node.fill(store, is_keyed=planner.keyed(stage.branches) is not None)
                self._inputs[stage] = _from_store(store)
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
        first_alone: finish the first task before starting others, as it may be enough.
        """
        ahead = 2 * self.job.engine.slots if paced else None
        outcomes = self._outcomes(self._stages[-1], sink, ahead, first_alone)
        return self._resources.enter_context(closing(outcomes))

    def items(self, *, paced: bool = False, first_alone: bool = False) -> Iterator[Any]:
        """Run the last stage as `finish` does, and return its items."""
        files = self.files(sinks.keep, paced=paced, first_alone=first_alone)
        return chain.from_iterable(map(FrameFile, files))

    def files(
        self, sink: sinks.Sink, *, paced: bool = False, first_alone: bool = False
    ) -> Iterator[str]:
        """Run the last stage, and yield each partition's file. It lasts until the next one."""
        for outcome in self.finish(sink, paced=paced, first_alone=first_alone):
            yield self.job.engine.fetch(outcome.parts[0])
            self.job.engine.release(outcome.parts)

    def add_stage(self, outcomes: list[Outcome]) -> None:
        """Append a stage that reads the items which the last stage's tasks have kept."""
        last = self._stages[-1]
        self._collect(last, outcomes)
        if not outcomes:  # One task still runs, so that there is a file to hold a schema.
            self._inputs[last] = _from_parts([[]], packed=False)
        self._stages.append(Stage(last.number + 1, [Branch(last)], "result", last.node))
        self._pickled_steps[()] = pickle_steps(())

    def store(self, outcomes: Iterable[Outcome]) -> PartitionStore:
        store = PartitionStore(self._settings.runtime.temp_dir)
        for outcome in outcomes:
            store.add(self.job.engine.fetch(outcome.parts[0]))
            if outcome.value.sink_result:
                store.classes |= unpickled(outcome.value.sink_result)
        return store

    def _open(self, source: ItemSource, branch: Branch, streaming: bool) -> None:
        slots = self.job.engine.slots
        # Each combining task shuffles its own copy of every common key, so use few such tasks.
        combines = any(step.buffers for step in branch.steps)
        partitions = slots if combines else slots * _TASKS_PER_SLOT
        # Sent data takes memory in the caller, in the worker, and again as items.
        sent = min(max(self._settings.task_memory(slots)[0] // 8, _LEAST_SENT_BYTES), EXCERPT_BYTES)
        chunk_size, memory = self._settings.runtime.chunk_size, self._settings.runtime.memory
        request = PartitionRequest(slots, partitions, chunk_size, sent, streaming, memory)
        self._inputs[source] = source.open(request)
        self._resources.callback(self._inputs[source].close)

    def _fitting_reduces(self) -> int:
        slots = self.job.engine.slots
        stored = sum(each.stored for each in self._inputs.values())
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
        """Make a stage's parts the input of those that follow, and return them all."""
        rows = [list(zip(each.parts, each.value.sizes, strict=True)) for each in outcomes]
        if stage.exit in planner.SHUFFLES:
            rows = [[row[n] for row in rows] for n in range(stage.count or self._reduces)]
        if stage.exit == "sample":
            self._samples[stage.node] = [outcome.value.sink_result for outcome in outcomes]
        self._inputs[stage] = _from_parts(rows, packed=stage.exit == "by key")
        return [part for outcome in outcomes for part in outcome.parts]

    def _outcomes(
        self, stage: Stage, sink: sinks.Sink, ahead: int | None = None, first_alone: bool = False
    ) -> Generator[Outcome, None, None]:
        heads = [branch.head for branch in stage.walk() if not isinstance(branch.head, tuple)]
        inputs = [self._inputs[head] for head in heads]
        totals = [each.total for each in inputs if each.total is not None]
        run = partial(
            self.job.run,
            f"stage {stage.number}",
            total=sum(totals) if len(totals) == len(inputs) else None,
            live=any(each.live for each in inputs),
            ahead=ahead,
        )
        origins: deque[Branch] = deque()  # of the tasks whose outcomes are still to come
        stats: dict[Any, InputStats] = defaultdict(InputStats)
        tasks, read_in_part, spills = self._tasks(stage, sink, origins), set(), 0
        waves = [islice(tasks, 1), tasks] if first_alone else [tasks]
        for wave in waves:
            with closing(run(wave)) as outcomes:
                for outcome in outcomes:
                    source = origins.popleft().head
                    stats[source].add(outcome.value.stats)
                    if not outcome.value.has_read_all:
                        read_in_part.add(source)
                    spills += outcome.value.spills
                    yield outcome
        for source, its_stats in stats.items():
            if source not in read_in_part:
                its_stats.records.check()
            for line in its_stats.describe_readings():
                self.job.report.tell(line)
            its_stats.emit_warnings()
        if spills:
            self.job.report.tell(f"stage {stage.number}: spills to disk: {spills}")

    def _tasks(self, stage: Stage, sink: sinks.Sink, origins: deque[Branch]) -> Iterator[Task]:
        files = list(self._settings.side_files)
        partitions = (
            (branch, each) for branch in stage.branches for each in self._partitions(branch)
        )
        for number, (branch, (label, recipe, needs)) in enumerate(partitions):
            origins.append(branch)
            work = FlowTask(recipe, sink, number, self._memory, files, self._environment)
            yield Task(label, work, [*self._shipped, *needs], recipe.size)

    def _partitions(self, branch: Branch) -> Iterator[_PlannedPartition]:
        steps = self._pickled_steps[branch.steps]
        if not isinstance(branch.head, tuple):
            for number, partition in enumerate(self._inputs[branch.head].partitions):
                recipe = Recipe(partition.read, steps, partition.size, number)
                yield _PlannedPartition(partition.label, recipe, list(partition.needs))
            return
        sides = zip(*map(self._partitions, branch.head), strict=True)
        for left, right in sides:
            size = left.recipe.size + right.recipe.size
            recipe = Recipe((left.recipe, right.recipe), steps, size, left.recipe.number)
            yield _PlannedPartition(left.label, recipe, left.needs + right.needs)


def _from_store(store: PartitionStore) -> StageInput:
    return _from_parts([[(file.path, file.size)] for file in store.files], False, store.classes)


def _from_parts(
    parts_by_partition: list[list[tuple[Part, int]]], packed: bool, classes: Iterable[type] = ()
) -> StageInput:
    partitions, current = [], pickled(classes)
    for number, parts in enumerate(parts_by_partition):
        needs = [part for part, size in parts if size]
        read = partial(read_parts, len(needs), packed, current)
        partitions.append(
            InputPartition(f"partition {number}", read, 1 + sum(s for _, s in parts), needs)
        )
    total = sum(partition.size for partition in partitions)
    return StageInput(partitions, total, stored=total)
