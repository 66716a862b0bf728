"""MapReduce in its classic form, as a flow: M map tasks, R sorted partitions, one merged result."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from _fastwc.flow.peritem import FlatMap
from fastwc.base.checks import whole_number
from fastwc.flow.operators import grouping, sorting
from fastwc.flow.options import make_flow_settings
from fastwc.flow.plan import nodes
from fastwc.flow.plan.step import Step, builtin_step, user_step
from fastwc.flow.run.frames import Pairs, PartitionStore
from fastwc.flow.run.output import new_folder, part_name, write_lines
from fastwc.flow.run.runner import start
from fastwc.flow.run.side_files import FilePath
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.sources import specs
from fastwc.flow.sources.files import FileItems
from fastwc.inputs.discover.names import Inputs
from fastwc.runtime import atomic

K = TypeVar("K")
V = TypeVar("V")
R = TypeVar("R")


def mapreduce(
    inputs: Inputs,
    mapper: Callable[[str], Iterable[tuple[K, V]]],
    reducer: Callable[[K, list[V]], R],
    maps: int = 100,
    reduces: int = 10,
    combiner: Callable[[K, list[V]], V] | None = None,
    output: FilePath | None = None,
    *,
    encoding: str | None = None,
    **options: Any,
) -> Iterator[tuple[K, R]]:
    """Run a job over lines of text, and return an iterator of `(key, value)` in key order.

    `mapper(line)` yields pairs. `reducer(key, values)` gets a key's values in input order, and
    returns one. `combiner` is like it, and runs on each map task's output. With `output`, a new
    folder gets `part-00000`... and `merged`. The options are those of a flow's results.
    """
    settings = make_flow_settings({**options, "reduces": reduces})
    ordering = builtin_step("mapreduce", _sort_by_key, buffers=True)
    spec = specs.for_lines({"encoding": encoding})
    node: nodes.Node = nodes.Read(FileItems(inputs, spec, whole_number("maps", maps)))
    node = nodes.Local((node,), user_step("mapper", FlatMap, mapper))
    combining = None if combiner is None else user_step("combiner", _reduce, combiner, buffers=True)
    node = nodes.ByKey((node,), user_step("reducer", _reduce, reducer, buffers=True), combining)
    node = nodes.Local((node,), ordering)

    def compute() -> PartitionStore:
        with start(node, settings) as run:
            return run.store(run.finish())

    if output is None:
        return _merged(compute(), ordering)
    with new_folder(output) as draft:
        store = compute()
        contents = {part_name(n): iter(file) for n, file in enumerate(store.files)}
        with atomic.blaming(os.fspath(output)):
            os.mkdir(draft)
            for name, pairs in {**contents, "merged": _merged(store, ordering)}.items():
                write_lines(os.path.join(draft, name), pairs, ordering)
    return _merged(store, ordering)


def _reduce(step: Step, pairs: Pairs, workspace: Workspace) -> Pairs:
    for key, values in grouping.group_by_key(step, pairs, workspace):
        try:
            value = step.function(key, values)
        except Exception as error:
            raise step.blame(error, (key, values))  # noqa: B904
        yield key, value


def _sort_by_key(step: Step, pairs: Pairs, workspace: Workspace) -> Pairs:
    return sorting.sort(False, step, ((pair[0], pair) for pair in pairs), workspace)


def _merged(store: PartitionStore, step: Step) -> Iterator[Any]:
    """Merge the partitions. The generator refers to `store`, which keeps its files on disk."""
    yield from sorting.merged(store.files, step)
