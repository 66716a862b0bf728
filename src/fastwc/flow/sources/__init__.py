"""Where items come from. A run opens each `ItemSource`, which divides itself into partitions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fastwc.flow.tasks import Read
from fastwc.runtime.task import Part


class PartitionRequest(NamedTuple):
    """What a run would like of a source."""

    slots: int
    partitions: int  # unless the user or the source's size asks for another number
    chunk_size: int | None
    streaming: bool  # somebody waits for each item, so none may be held back to fill a partition


class InputPartition(NamedTuple):
    """One partition of a source, or of what a stage wrote."""

    label: str
    read: Read  # travels by plain pickle
    size: int = 1  # what `read` reports as progress
    needs: Sequence[Part] = ()


class StageInput(NamedTuple):
    partitions: Iterable[InputPartition]
    total: int | None  # of their sizes
    stored: int = 0  # about how many bytes they stand for, where that is known
    live: bool = False  # the next piece may be long in coming
    close: Callable[[], None] = lambda: None


class ItemSource(ABC):
    label: str

    @abstractmethod
    def open(self, request: PartitionRequest) -> StageInput:
        """Fail here, before any work, if the source cannot be read."""


def spread(count: int, partitions: int) -> list[range]:
    """Divide `range(count)` evenly.

    >>> spread(5, 2)
    [range(0, 2), range(2, 5)]
    """
    return [
        range(count * n // partitions, count * (n + 1) // partitions) for n in range(partitions)
    ]
