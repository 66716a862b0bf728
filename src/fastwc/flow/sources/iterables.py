"""Items from the caller's own process: a collection, or a stream that is read once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from _fastwc.flow import weights
from fastwc.errors import UsageError
from fastwc.flow.run.frames import Batch
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput, spread
from fastwc.shipping.pickling import pickled, unpickled

_COLLECTION_ITEMS = 1 << 18  # the most in a partition, unless the user asks for fewer partitions
_STREAM_ITEMS = 1 << 14
_STREAM_BYTES = 4 << 20
_PROGRESS_STEPS = 64


class ItemCollection(ItemSource):
    def __init__(self, items: Any, partitions: int | None, label: str) -> None:
        self._items, self._partitions, self.label = items, partitions, label

    def open(self, request: PartitionRequest) -> StageInput:
        size = len(self._items)
        weight = 0 if isinstance(self._items, range) else weights.weigh(self._items)
        needed = max(-(-size // _COLLECTION_ITEMS), -(-weight // request.sent_bytes))
        fitting = max(min(max(request.partitions, needed), size), 1)
        return StageInput(self._make_partitions(spread(size, self._partitions or fitting)), size)

    def _make_partitions(self, spans: list[range]) -> Iterator[InputPartition]:
        rest = iter(self._items)
        for span in spans:
            if isinstance(self._items, range):
                yield _make_partition(self._items[span.start : span.stop], span.start)
            elif span is spans[-1]:  # Take all that is left, in case `len` was wrong.
                yield _make_partition(list(rest), span.start)
            else:
                yield _make_partition(list(islice(rest, len(span))), span.start)


class ItemStream(ItemSource):
    """Partitions start at one item and grow, so that even a short stream uses every worker."""

    label = "items(a stream)"

    def __init__(self, items: Iterable[Any], partitions: int | None) -> None:
        self._items, self._partitions = items, partitions
        self._is_spent = False

    def open(self, request: PartitionRequest) -> StageInput:
        if self._is_spent:
            raise UsageError(f"{self.label}: was read by an earlier run; use cache(), or a list")
        width = self._partitions or 2 * request.slots
        if request.streaming:
            reader = _BackgroundReader(self._items)
            return StageInput(
                self._make_partitions(reader.take, width), None, live=True, close=reader.close
            )
        # Read in the caller's thread: some iterators, such as sqlite3's cursors, require that.
        items = iter(self._items)
        return StageInput(
            self._make_partitions(lambda n: weights.take(items, n, _STREAM_BYTES)[0], width), None
        )

    def _make_partitions(
        self, take: Callable[[int], Batch], width: int
    ) -> Iterator[InputPartition]:
        self._is_spent, taken = True, 0
        while batch := take(min(1 + taken // width, _STREAM_ITEMS)):
            yield _make_partition(batch, taken)
            taken += len(batch)


class _BackgroundReader:
    """Reads an iterator in a thread, so that items can be processed while it blocks on the next."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._reader = threading.Thread(target=self._read, args=(items,), daemon=True)
        self._changed = threading.Condition()
        self._held: Batch = []
        self._weight = self._room = 0
        self._ended = False
        self._error: BaseException | None = None

    def take(self, room: int) -> Batch:
        """Wait for an item, and return all that are buffered. Then buffer up to `room` more."""
        with self._changed:
            if not self._room:
                self._reader.start()
            self._room = room
            self._changed.wait_for(lambda: self._held or self._ended)
            if self._error and not self._held:
                raise self._error
            batch, self._held, self._weight = self._held, [], 0
            self._changed.notify_all()
            return batch

    def close(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _read(self, items: Iterable[Any]) -> None:
        try:
            for item in items:
                with self._changed:
                    self._held.append(item)
                    self._weight += weights.weigh(item)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: self._has_room() or self._ended)
                    if self._ended:
                        break
        except BaseException as error:
            self._error = error
        self.close()

    def _has_room(self) -> bool:
        return len(self._held) < self._room and self._weight < _STREAM_BYTES


def _make_partition(items: Batch | range, start: int) -> InputPartition:
    label = f"items {start}-{start + len(items)}"
    return InputPartition(label, partial(_read, pickled(items)), max(len(items), 1))


def _read(data: bytes, workspace: Workspace) -> Iterator[Any]:
    items = unpickled(data)

    def slices() -> Iterator[Any]:
        for span in filter(None, spread(len(items), _PROGRESS_STEPS)):
            yield items[span.start : span.stop]
            workspace.context.advance(len(span))

    return chain.from_iterable(slices())
