"""A flow as the user wrote it: a graph of operators, which the planner turns into stages."""

from __future__ import annotations

from dataclasses import dataclass, field

from fastwc.flow.plan.step import Step
from fastwc.flow.run.frames import PartitionStore
from fastwc.flow.sources import ItemSource


@dataclass(eq=False)
class Node:
    parents: tuple[Node, ...]


@dataclass(eq=False)
class Read(Node):
    parents: tuple[Node, ...] = field(default=(), init=False)
    source: ItemSource


@dataclass(eq=False)
class Local(Node):
    """A step that needs nothing from other partitions."""

    step: Step
    keeps_keys: bool = False  # no item moves to another key


@dataclass(eq=False)
class ByKey(Node):
    """A step that needs all pairs of a key, from one parent or two, in one partition."""

    step: Step
    combiner: Step | None = None  # reduces each task's pairs before a shuffle


@dataclass(eq=False)
class Sort(Node):
    """A global sort. Its parent yields pairs of a sort key and an item."""

    step: Step
    reverse: bool


@dataclass(eq=False)
class Repartition(Node):
    count: int


@dataclass(eq=False)
class Union(Node):
    pass


@dataclass(eq=False)
class Cached(Node):
    store: PartitionStore | None = None
    is_keyed: bool = False  # whether the items are hash-partitioned by key

    def fill(self, store: PartitionStore, is_keyed: bool) -> None:
        """Keep the items, and drop the parents, so that earlier caches can be freed."""
        self.store, self.is_keyed, self.parents = store, is_keyed, ()
