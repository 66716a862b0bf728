"""Items in bounded lists: a *batch* in memory, a *frame* once it is pickled into a file."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, starmap
from typing import Any

from _fastwc.flow import weights
from _fastwc.flow.packing import Unpacker
from fastwc.runtime.scratch import Scratch
from fastwc.shipping.pickling import Unpickler, pickled

Batch = list[Any]
Pairs = Iterable[tuple[Any, Any]]

BATCH_BYTES = 1 << 17  # A batch stays in the CPU's cache from one step to the next.
_BATCH_ITEMS = 512


def batches(items: Iterable[Any]) -> Iterator[tuple[Batch, int]]:
    """Yield lists of items, each with the bytes of memory that it holds."""
    items = iter(items)
    while True:
        batch, weight = weights.take(items, _BATCH_ITEMS, BATCH_BYTES)
        if not batch:
            return
        yield batch, weight


def paired(entries: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Make pairs from key, value, key, value..., as a table holds them."""
    entries = iter(entries)
    return zip(entries, entries, strict=False)


def unpacked(packs: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Return the pairs in a file of a shuffle by key, which stores them packed."""
    return chain.from_iterable(map(paired, starmap(Unpacker, packs)))


class FrameFile:
    """A file of frames. It is open only during a read or write, so a task can have thousands."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.classes: set[type] = set()  # the classes that were pickled by value into it

    @classmethod
    def create(cls, path: str) -> FrameFile:
        open(path, "xb").close()
        return cls(path)

    @property
    def size(self) -> int:
        return os.path.getsize(self.path)

    def append(self, batch: Batch) -> None:
        with open(self.path, "ab") as file:
            file.write(pickled(batch, self.classes))

    def extend(self, items: Iterable[Any]) -> None:
        for batch, _ in batches(items):
            self.append(batch)

    def frames(
        self, advance: Callable[[int], None] = lambda _: None, current: Container[type] = ()
    ) -> Iterator[Batch]:
        position, size = 0, self.size
        while position < size:
            with open(self.path, "rb") as file:
                file.seek(position)
                frame, end = Unpickler(file, current).load(), file.tell()
            yield frame
            advance(end - position)
            position = end

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.frames())

    def drain(self) -> Iterator[Any]:
        """Yield the items, and then remove the file."""
        yield from self
        os.unlink(self.path)


def scatter(
    items: Iterable[Any],
    files: Sequence[FrameFile],
    distribute: Callable[[Batch, list[Batch]], None],
    budget: int,
) -> None:
    """Divide items among files, in order. `distribute` adds a batch to lists, one for each file."""
    outputs: list[Batch] = [[] for _ in files]
    held, limit = 0, min(budget, 2 * BATCH_BYTES * len(files))

    def flush() -> None:
        for file, output in zip(files, outputs, strict=True):
            if output:
                file.append(output)
                output.clear()

    for batch, weight in batches(items):
        distribute(batch, outputs)
        held += weight
        if held >= limit:
            flush()
            held = 0
    flush()


class PartitionStore:
    """Owns files moved out of a job's scratch folder, and removes them when garbage-collected."""

    def __init__(self, temp_dir: str | None) -> None:
        self._scratch = Scratch(temp_dir)
        weakref.finalize(self, self._scratch.close)
        self.files: list[FrameFile] = []
        # The classes pickled by value in the files. Each run pickles them again, since their
        # attributes may have changed after the files were written.
        self.classes: set[type] = set()

    def add(self, path: str) -> None:
        self.files.append(FrameFile(self._scratch.new_path()))
        os.rename(path, self.files[-1].path)
