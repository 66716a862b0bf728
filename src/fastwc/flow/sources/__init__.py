"""Where items come from. A run opens each `ItemSource`, which divides itself into partitions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fastwc.flow.run.tasks import Read
from fastwc.runtime.task import Part


class PartitionRequest(NamedTuple):
    """How a run asks a source to divide itself."""

    slots: int  # how many tasks run at once
    partitions: int  # unless the user or the source's size asks for another number
    chunk_size: int | None
    sent_bytes: int  # about the most data that the caller should send with one task
    streaming: bool  # the caller waits for each item, so do not wait to fill a partition
    memory: int | None  # the limit of all processes, if the user has set one


class InputPartition(NamedTuple):
    """One partition of a source, or of what a stage wrote."""

    label: str
    read: Read  # must survive plain pickle
    size: int = 1  # what `read` reports as progress
    needs: Sequence[Part] = ()


class StageInput(NamedTuple):
    """The partitions of an opened source, a cache or a finished stage."""

    partitions: Iterable[InputPartition]
    total: int | None  # the sum of the partitions' sizes, if known
    stored: int = 0  # roughly the bytes of data, or 0 if unknown
    live: bool = False  # iterating over `partitions` may block
    close: Callable[[], None] = lambda: None
    uses_arrow: bool = False  # its tasks import pyarrow


class ItemSource(ABC):
    label: str

    @abstractmethod
    def open(self, request: PartitionRequest) -> StageInput:
        """Divide the source. Raise here, before any task runs, if it cannot be read."""


def spread(count: int, partitions: int) -> list[range]:
    """Divide `range(count)` evenly.

    >>> spread(5, 2)
    [range(0, 2), range(2, 5)]
    """
    return [
        range(count * n // partitions, count * (n + 1) // partitions) for n in range(partitions)
    ]
