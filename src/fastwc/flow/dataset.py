"""`Dataset`: a lazy collection of items, with all that can be done to one."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from operator import add, is_
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, TypeVar, Unpack, overload

from _fastwc.flow import peritem
from fastwc.base.checks import check_names, whole_number
from fastwc.errors import UsageError, require
from fastwc.flow import actions
from fastwc.flow.operators import grouping, joining, sorting, streaming
from fastwc.flow.options import FlowOptions, make_flow_settings
from fastwc.flow.plan import explain, nodes, planner, svg
from fastwc.flow.plan.step import Step, brief, builtin_step, hidden_step, user_step
from fastwc.flow.run.side_files import FilePath

if TYPE_CHECKING:
    from fastwc.results.counts import Counts

T = TypeVar("T", covariant=True)
U = TypeVar("U")
K = TypeVar("K")
V = TypeVar("V")
W = TypeVar("W")

_NO_INITIAL: Any = object()


class Dataset(Generic[T]):
    """Items that are computed when a result is asked for. Every operator gives a new dataset."""

    def __init__(self, node: nodes.Node) -> None:
        self._node = node

    # Per item

    def map(self, fn: Callable[[T], U]) -> Dataset[U]:
        """`fn(item)` for each item."""
        return self._local(user_step("map", peritem.Map, fn))

    def starmap(self: Dataset[Iterable[Any]], fn: Callable[..., U]) -> Dataset[U]:
        """`fn(*item)` for each item."""
        return self._local(user_step("starmap", peritem.StarMap, fn))

    def flat_map(self, fn: Callable[[T], Iterable[U]]) -> Dataset[U]:
        """Everything that `fn(item)` yields or holds, for each item."""
        return self._local(user_step("flat_map", peritem.FlatMap, fn))

    def filter(self, fn: Callable[[T], object]) -> Dataset[T]:
        """The items for which `fn(item)` is true."""
        return self._local(user_step("filter", peritem.Filter, fn), keeps_keys=True)

    def map_values(self: Dataset[tuple[K, V]], fn: Callable[[V], U]) -> Dataset[tuple[K, U]]:
        """`(key, fn(value))` for each pair."""
        return self._local(user_step("map_values", peritem.MapValues, fn), keeps_keys=True)

    def map_partitions(self, fn: Callable[[Iterator[T]], Iterable[U]]) -> Dataset[U]:
        """Everything that `fn` yields when it is given an iterator over a partition."""
        return self._local(user_step("map_partitions", streaming.map_partitions, fn))

    def key_by(self, fn: Callable[[T], K]) -> Dataset[tuple[K, T]]:
        """`(fn(item), item)` for each item."""
        return self._local(user_step("key_by", peritem.KeyBy, fn))

    def sample(self, fraction: float, seed: int | None = None) -> Dataset[T]:
        """Each item with the chance `fraction`. One seed picks alike from the same partitions."""
        if (
            isinstance(fraction, bool)
            or not isinstance(fraction, Real)
            or not 0 <= float(fraction) <= 1
        ):
            raise UsageError(f"fraction must be a number from 0 to 1, not {fraction!r}")
        # The seed is chosen now, so that a task which is run again picks the same items.
        seed = int.from_bytes(os.urandom(8)) if seed is None else whole_number("seed", seed, 0)
        step = builtin_step(f"sample({fraction})", partial(streaming.sample, fraction, seed))
        return self._local(replace(step, numbered=True), keeps_keys=True)

    # By key

    def reduce_by_key(self: Dataset[tuple[K, V]], fn: Callable[[V, V], V]) -> Dataset[tuple[K, V]]:
        """A pair for each key: its values folded by `fn`, which is associative and commutative."""
        return self._reduced(user_step("reduce_by_key", grouping.reduce_by_key, fn, buffers=True))

    def group_by_key(self: Dataset[tuple[K, V]]) -> Dataset[tuple[K, list[V]]]:
        """`(key, values)` for each key. One key's values must fit in memory."""
        step = builtin_step("group_by_key", grouping.group_by_key, buffers=True)
        return Dataset(nodes.ByKey((self._node,), step))

    def cogroup(
        self: Dataset[tuple[K, V]], other: Dataset[tuple[K, W]]
    ) -> Dataset[tuple[K, tuple[list[V], list[W]]]]:
        """`(key, (values here, values there))` for each key of either dataset."""
        step = builtin_step("cogroup", grouping.cogroup, buffers=True)
        return Dataset(nodes.ByKey((self._node, _node_of(other, "cogroup")), step))

    @overload
    def join(
        self: Dataset[tuple[K, V]], other: Dataset[tuple[K, W]], how: Literal["inner"] = ...
    ) -> Dataset[tuple[K, tuple[V, W]]]: ...
    @overload
    def join(
        self: Dataset[tuple[K, V]], other: Dataset[tuple[K, W]], how: Literal["left"]
    ) -> Dataset[tuple[K, tuple[V, W | None]]]: ...
    @overload
    def join(
        self: Dataset[tuple[K, V]], other: Dataset[tuple[K, W]], how: Literal["right"]
    ) -> Dataset[tuple[K, tuple[V | None, W]]]: ...
    @overload
    def join(
        self: Dataset[tuple[K, V]], other: Dataset[tuple[K, W]], how: Literal["outer"]
    ) -> Dataset[tuple[K, tuple[V | None, W | None]]]: ...
    def join(self, other: Dataset[Any], how: str = "inner") -> Dataset[Any]:
        """`(key, (left, right))` for each two pairs that share a key; `None` for a missing side."""
        check_names([str(how)], joining.KEEPS_UNMATCHED, "kind of join")
        step = builtin_step(f"join({how})", partial(joining.join, how), buffers=True)
        return Dataset(nodes.ByKey((self._node, _node_of(other, "join")), step))

    def distinct(self) -> Dataset[T]:
        """Each item once. The items must be valid keys."""
        step = replace(builtin_step("distinct", grouping.reduce_by_key, buffers=True), function=is_)
        keys = self._local(hidden_step(step, streaming.as_keys))
        return keys._reduced(step)._local(hidden_step(step, streaming.keys_only))

    def count_by_value(self) -> Dataset[tuple[T, int]]:
        """`(item, count)` for each distinct item. The items must be valid keys."""
        step = builtin_step("count_by_value", grouping.reduce_by_key, buffers=True)
        step = replace(step, function=add)
        return self._local(hidden_step(step, streaming.with_ones))._reduced(step)

    def repartition(self, n: int) -> Dataset[T]:
        """The same items, dealt evenly into `n` partitions."""
        return Dataset(nodes.Repartition((self._node,), whole_number("n", n)))

    def sort(self, key: Callable[[T], Any] | None = None, reverse: bool = False) -> Dataset[T]:
        """The items in the order that `sorted` gives."""
        step = builtin_step("sort", partial(sorting.sort, bool(reverse)), buffers=True)
        return Dataset(nodes.Sort((self._keyed("sort", key),), step, bool(reverse)))

    def union(self, other: Dataset[U], *more: Dataset[U]) -> Dataset[T | U]:
        """These items, and then those of the others. Repeats are kept."""
        others = (_node_of(each, "union") for each in (other, *more))
        return Dataset(nodes.Union((self._node, *others)))

    def cache(self) -> Dataset[T]:
        """A dataset that is computed once, and then kept on this machine's disk while it lives."""
        return Dataset(nodes.Cached((self._node,)))

    # Results

    def collect(self, **options: Unpack[FlowOptions]) -> list[T]:
        """Run the flow, and return its items."""
        return actions.collect(self._node, make_flow_settings(options))

    def iterate(self, **options: Unpack[FlowOptions]) -> Generator[T, None, None]:
        """Yield the items, working only a little ahead. Closing the generator stops the flow."""
        return actions.iterate(self._node, make_flow_settings(options))

    def take(self, n: int, **options: Unpack[FlowOptions]) -> list[T]:
        """Return the first `n` items, and stop there."""
        return actions.take(self._node, whole_number("n", n, least=0), make_flow_settings(options))

    def count(self, **options: Unpack[FlowOptions]) -> int:
        """Return how many items there are."""
        return actions.count(self._node, make_flow_settings(options))

    def reduce(
        self: Dataset[U],
        fn: Callable[[U, U], U],
        initial: U = _NO_INITIAL,
        **options: Unpack[FlowOptions],
    ) -> U:
        """Fold `initial` and the items by `fn`, an associative, commutative function."""
        start = [] if initial is _NO_INITIAL else [initial]
        value: U = actions.reduce(self._node, fn, start, make_flow_settings(options))
        return value

    def top(
        self, k: int, key: Callable[[T], Any] | None = None, **options: Unpack[FlowOptions]
    ) -> list[T]:
        """Return the `k` largest items, the largest first."""
        return actions.top(
            self._keyed("top", key), whole_number("k", k, least=0), make_flow_settings(options)
        )

    def for_each(self, fn: Callable[[T], object], **options: Unpack[FlowOptions]) -> None:
        """Call `fn(item)` on the workers: at least once for each item, as a task may be rerun."""
        actions.for_each(self._node, fn, make_flow_settings(options))

    def count_tokens(self: Dataset[str | bytes], **options: Any) -> Counts:
        """Count as `fastwc.count` does, with its options. Each item ends a line."""
        return actions.count_tokens(self._node, options)

    def save_text(self, folder: FilePath, **options: Unpack[FlowOptions]) -> None:
        """Write a new folder of `part-00000`...: an item a line, a tuple with tabs in between."""
        actions.save_text(self._node, folder, make_flow_settings(options))

    def save_jsonl(
        self, folder: FilePath, columns: Iterable[str] | None = None, **options: Unpack[FlowOptions]
    ) -> None:
        """Write a new folder of `part-00000.jsonl`..., of items such as `to_arrow` takes."""
        actions.save_jsonl(self._node, folder, columns, make_flow_settings(options))

    def save_parquet(
        self, folder: FilePath, columns: Iterable[str] | None = None, **options: Unpack[FlowOptions]
    ) -> None:
        """Write a new folder of `part-00000.parquet`..., all with the schema of `to_arrow`."""
        actions.save_parquet(self._node, folder, columns, make_flow_settings(options))

    def to_arrow(self, columns: Iterable[str] | None = None, **options: Unpack[FlowOptions]) -> Any:
        """Return a `pyarrow.Table` of dicts, named tuples, dataclasses, or tuples of `columns`."""
        return actions.to_arrow(self._node, "to_arrow", columns, make_flow_settings(options))

    def to_pandas(
        self, columns: Iterable[str] | None = None, **options: Unpack[FlowOptions]
    ) -> Any:
        """Return what `to_arrow` does, as a `pandas.DataFrame`."""
        require("pandas", "pandas")
        table = actions.to_arrow(self._node, "to_pandas", columns, make_flow_settings(options))
        # By default, integers beside a null become floats, and large ones would be rounded.
        return table.to_pandas(integer_object_nulls=True)

    # The plan

    def explain(self) -> str:
        """Describe the stages that would run."""
        return explain.as_text(planner.plan(self._node))

    def to_dot(self) -> str:
        """Draw the stages in Graphviz's language."""
        return explain.as_dot(planner.plan(self._node))

    def _repr_svg_(self) -> str:
        return svg.as_svg(planner.plan(self._node))

    def __repr__(self) -> str:
        stages = len(planner.plan(self._node))
        noun = "stage" if stages == 1 else "stages"
        return f"<Dataset: {stages} {noun}; see explain() and collect()>"

    def __reduce__(self) -> NoReturn:
        raise UsageError("a dataset cannot be used inside a flow; join it, or collect it first")

    def _local(self, step: Step, keeps_keys: bool = False) -> Dataset[Any]:
        return Dataset(nodes.Local((self._node,), step, keeps_keys))

    def _reduced(self, step: Step) -> Dataset[Any]:
        combiner = replace(step, label=f"{step.label} within each task", operator=grouping.combine)
        return Dataset(nodes.ByKey((self._node,), step, combiner))

    def _keyed(self, name: str, key: object) -> nodes.Node:
        if key is None:
            return nodes.Local((self._node,), hidden_step(builtin_step(name), streaming.self_keyed))
        return nodes.Local((self._node,), user_step(f"{name} key", peritem.KeyBy, key))


def _node_of(other: object, name: str) -> nodes.Node:
    if not isinstance(other, Dataset):
        raise UsageError(f"{name} needs a dataset, not {brief(other)}; see flow.items")
    return other._node
