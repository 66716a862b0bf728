"""From nodes to stages. Planning reads no input and calls none of the user's functions.

Steps are fused until items must change partition. A stage ends there, where its output is used
twice, or where it has grown to dozens of joins.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Literal

from fastwc.flow.plan import nodes
from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import PartitionStore
from fastwc.flow.sources import ItemSource

DEFAULT = 0  # a number of partitions that is left to the run, which uses one for all shuffles
_MOST_BRANCHES = 64  # Fused joins nest their generators, and Python limits the depth of calls.

# How a stage ends. All but the shuffles leave each partition as it is.
Exit = Literal["by key", "by range", "in turn", "sample", "keep", "cache", "result"]
SHUFFLES = ("by key", "by range", "in turn")


@dataclass(frozen=True)
class Branch:
    """Steps that one task runs in one pass, over each partition of the head."""

    head: ItemSource | PartitionStore | Stage | tuple[Branch, Branch]
    steps: tuple[Step, ...] = ()
    keyed: int | None = None  # the number of partitions, if the items are hash-partitioned by key

    def then(self, step: Step, keeps_keys: bool = True) -> Branch:
        return Branch(self.head, (*self.steps, step), self.keyed if keeps_keys else None)

    def walk(self) -> Iterator[Branch]:
        yield self
        if isinstance(self.head, tuple):
            for side in self.head:
                yield from side.walk()


@dataclass(frozen=True, eq=False)
class Stage:
    number: int
    branches: list[Branch]  # several after a union: their partitions follow each other
    exit: Exit
    node: nodes.Node  # the node at which the stage ends
    count: int = DEFAULT  # of the partitions that a shuffle makes

    def walk(self) -> Iterator[Branch]:
        for branch in self.branches:
            yield from branch.walk()

    @property
    def inputs(self) -> list[Stage]:
        heads = (branch.head for branch in self.walk())
        return list(dict.fromkeys(head for head in heads if isinstance(head, Stage)))


def plan(last: nodes.Node) -> list[Stage]:
    """Return stages in an order in which they can run. The last gives the result."""
    graph: dict[nodes.Node, tuple[nodes.Node, ...]] = {}
    unseen = [last]
    # This does not recurse, since a loop in the user's program can build a very deep graph.
    while unseen:
        if (node := unseen.pop()) not in graph:
            graph[node] = node.parents
            unseen += node.parents
    uses = Counter(parent for parents in graph.values() for parent in parents)

    planner = _Planner()
    made: dict[nodes.Node, list[Branch]] = {}
    for node in TopologicalSorter(dict(reversed(graph.items()))).static_order():
        branches = planner.branches(node, [made[parent] for parent in graph[node]])
        made[node] = planner.shared(branches, node) if uses[node] > 1 else branches
    planner.end(made[last], "result", last)
    return planner.stages


class _Planner:
    def __init__(self) -> None:
        self.stages: list[Stage] = []

    def branches(self, node: nodes.Node, parents: list[list[Branch]]) -> list[Branch]:
        match node:
            case nodes.Read(source=source):
                return [Branch(source)]
            case nodes.Local(step=step, keeps_keys=keeps_keys):
                return [branch.then(step, keeps_keys) for branch in parents[0]]
            case nodes.ByKey():
                return [self._by_key(node, parents)]
            case nodes.Sort(step=step):
                sampled = self.end(parents[0], "sample", node)
                return [Branch(self.end([Branch(sampled)], "by range", node), (step,))]
            case nodes.Repartition(count=count):
                return [Branch(self.end(parents[0], "in turn", node, count))]
            case nodes.Cached(store=PartitionStore() as store):
                return [Branch(store, keyed=len(store.files) if node.is_keyed else None)]
            case nodes.Cached():
                return [Branch(self.end(parents[0], "cache", node), keyed=keyed(parents[0]))]
            case _:
                return [branch for parent in parents for branch in parent]

    def shared(self, branches: list[Branch], node: nodes.Node) -> list[Branch]:
        """Arrange for items that are used twice to be computed once."""
        if all(isinstance(b.head, Stage | PartitionStore) and not b.steps for b in branches):
            return branches
        return [Branch(self.end(branches, "keep", node), keyed=keyed(branches))]

    def end(
        self, branches: list[Branch], exit: Exit, node: nodes.Node, count: int = DEFAULT
    ) -> Stage:
        self.stages.append(Stage(len(self.stages) + 1, branches, exit, node, count))
        return self.stages[-1]

    def _by_key(self, node: nodes.ByKey, parents: list[list[Branch]]) -> Branch:
        """Shuffle each parent, unless it is already hash-partitioned into the same number."""
        count = next((n for n in map(keyed, parents) if n is not None), DEFAULT)
        sides = []
        for branches in parents:
            if keyed(branches) != count:
                if node.combiner:
                    branches = [branch.then(node.combiner) for branch in branches]
                branches = [Branch(self.end(branches, "by key", node, count), keyed=count)]
            elif len(list(branches[0].walk())) > _MOST_BRANCHES:
                branches = [Branch(self.end(branches, "keep", node), keyed=count)]
            sides += branches
        if len(sides) == 1:
            return sides[0].then(node.step)
        return Branch((sides[0], sides[1]), (node.step,), count)


def keyed(branches: list[Branch]) -> int | None:
    return branches[0].keyed if len(branches) == 1 else None
