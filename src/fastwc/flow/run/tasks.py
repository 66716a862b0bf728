"""What a worker is given for one partition, and how it runs it."""

from __future__ import annotations

import gc
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from fastwc.errors import STEP_NOTE, FastwcError, UsageError
from fastwc.flow.operators.joining import Side
from fastwc.flow.plan.step import Step
from fastwc.flow.run import side_files
from fastwc.flow.run.frames import FrameFile, unpacked
from fastwc.flow.run.sinks import Sink
from fastwc.flow.run.workspace import Workspace
from fastwc.runtime.task import Context
from fastwc.shipping.environment import Environment, within
from fastwc.shipping.pickling import FunctionPickler, Unpickler, make_portable, unpickled

Read = Callable[[Workspace], Iterable[Any]]

_GC_THRESHOLD = 100_000


class Recipe(NamedTuple):
    """How to make a partition's items. With two recipes at its head, the first step takes both."""

    head: Read | tuple[Recipe, Recipe]
    pickled_steps: PickledSteps
    size: int
    number: int  # of the partition, among those of its head

    @property
    def buffering_steps(self) -> int:
        """How many steps keep items in memory."""
        before = (
            sum(side.buffering_steps for side in self.head) if isinstance(self.head, tuple) else 0
        )
        return before + sum(step.buffers for step in self.pickled_steps.steps)

    def items(self, workspace: Workspace) -> Iterable[Any]:
        inputs: list[Any]
        if isinstance(self.head, tuple):
            inputs = [Side(side.items(workspace), side.size) for side in self.head]
        else:
            inputs = [self.head(workspace)]
        for step in self.pickled_steps.unpickle():
            if step.buffers:
                inputs.append(workspace)
            if step.numbered:
                inputs.append(self.number)
            inputs = [step.operator(step, *inputs)]
        items: Iterable[Any] = inputs[0]
        return items


class FlowTaskResult(NamedTuple):
    """What a flow's task returns to the run."""

    sink_result: Any  # what its sink returned
    sizes: list[int]  # of its output parts, in bytes
    stats: dict[str, Any]
    has_read_all: bool
    spills: int


@dataclass(frozen=True)
class FlowTask:
    """Computes one partition and writes it to a sink.

    The task's `needs` are the side files, any shipped modules, and then the parts that `recipe`
    reads, left side first.
    """

    recipe: Recipe
    sink: Sink
    partition: int
    memory: int  # in bytes, shared by the steps that buffer items
    side_files: Sequence[str]  # their names
    environment: Environment

    def __call__(self, context: Context) -> FlowTaskResult:
        budget = max(self.memory // max(self.recipe.buffering_steps, 1), 1)
        workspace = Workspace(context, self.partition, budget)
        paths = zip(self.side_files, workspace.next_inputs(len(self.side_files)), strict=True)
        named = {name: _under_its_name(path, name, context) for name, path in paths}
        with (
            self._like_the_caller(workspace),
            side_files.provided(named),
            _fewer_collections(context),
        ):
            try:
                sink_result = self.sink(self.recipe.items(workspace), workspace)
            except Exception as error:
                if context.in_worker:
                    if isinstance(error, ImportError) and not isinstance(error, FastwcError):
                        error.add_note("If the module is your own, name it in modules=")
                    make_portable(error)
                raise
        sizes = [os.path.getsize(path) for path in workspace.parts]
        stats = workspace.stats.to_json()
        return FlowTaskResult(sink_result, sizes, stats, workspace.has_read_all, workspace.spills)

    def _like_the_caller(self, workspace: Workspace) -> AbstractContextManager[None]:
        archive = workspace.next_inputs(1)[0] if self.environment.modules else None
        if not workspace.context.in_worker:
            return nullcontext()
        return within(self.environment, archive, workspace.context.home)


def read_parts(count: int, packed: bool, classes: bytes, workspace: Workspace) -> Iterable[Any]:
    files, current = map(FrameFile, workspace.next_inputs(count)), unpickled(classes)
    frames = chain.from_iterable(file.frames(workspace.context.advance, current) for file in files)
    items = chain.from_iterable(frames)
    return unpacked(items) if packed else items


def _under_its_name(path: str, name: str, context: Context) -> str:
    """Link to a side file by its own name: a cluster numbers files, and extensions matter."""
    if os.path.basename(path) == name:
        return path
    link = os.path.join(context.private_file("side-files"), name)
    os.makedirs(os.path.dirname(link), exist_ok=True)
    os.symlink(path, link)
    return link


@contextmanager
def _fewer_collections(context: Context) -> Iterator[None]:
    """Raise the threshold of the cycle collector, which would rescan a growing table often."""
    usual = gc.get_threshold()
    if not context.in_worker or usual[0] == _GC_THRESHOLD:  # Another thread may have set it.
        yield
        return
    gc.set_threshold(_GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class PickledSteps(NamedTuple):
    """Steps with their functions already cloudpickled, so that plain pickle can send them."""

    steps: Sequence[Step]  # without their functions
    functions: bytes

    def unpickle(self) -> Iterable[Step]:
        unpickler = Unpickler(io.BytesIO(self.functions))
        for step in self.steps:
            try:
                function = unpickler.load()
            except Exception as error:
                error.add_note(f"{STEP_NOTE}{step}, whose function a worker could not load")
                raise
            yield replace(step, function=function)


def pickle_steps(steps: Sequence[Step]) -> PickledSteps:
    """Use one pickler for all functions, so that an object that they share stays shared."""
    buffer = io.BytesIO()
    pickler = FunctionPickler(buffer)
    for step in steps:
        try:
            pickler.dump(step.function)
        except Exception as error:
            raise UsageError(
                f"{step}: the function cannot be sent to workers: {error}; "
                "what cannot be pickled, such as a connection, can be made in map_partitions"
            ) from error
    return PickledSteps([step.without_function() for step in steps], buffer.getvalue())
