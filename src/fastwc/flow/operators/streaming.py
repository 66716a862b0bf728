"""Operators that pass over a partition once, in constant memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from operator import itemgetter
from random import Random
from typing import Any

from _fastwc.flow.peritem import Map
from fastwc.flow.plan.step import Step


def map_partitions(step: Step, items: Iterable[Any]) -> Iterator[Any]:
    try:
        yield from step.function(iter(items))
    except Exception as error:
        raise step.blame(error)  # noqa: B904 - `blame` returns `error`, or sets the cause


def count(step: Step, items: Iterable[Any]) -> list[int]:
    last = deque(enumerate(items, 1), maxlen=1)  # Counts with no Python-level loop.
    return [number for number, _ in last]


def first(number: int, step: Step, items: Iterable[Any]) -> Iterator[Any]:
    return islice(items, number)


def for_each(step: Step, items: Iterable[Any]) -> Iterable[Any]:
    deque(Map(step, items), maxlen=0)  # Exhausts the iterator, and keeps nothing.
    return ()


def sample(
    fraction: float, seed: int, step: Step, items: Iterable[Any], partition: int
) -> Iterator[Any]:
    chance = Random(f"{seed} {partition}").random
    return (item for item in items if chance() < fraction)


def with_ones(step: Step, items: Iterable[Any]) -> Iterator[tuple[Any, int]]:
    return zip(items, repeat(1))


def self_keyed(step: Step, items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Make each item its own sort key."""
    return ((item, item) for item in items)


def as_keys(step: Step, items: Iterable[Any]) -> Iterator[tuple[Any, None]]:
    return zip(items, repeat(None))


def keys_only(step: Step, pairs: Iterable[Any]) -> Iterator[Any]:
    return map(itemgetter(0), pairs)
