"""What can be counted: files, an endless pipe, texts in memory, and the output of other tasks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.counting.plan import Division, Workload
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read import chunks
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.read.chunks import EXCERPT_BYTES, Chunk, Excerpt
from fastwc.inputs.sources import Source
from fastwc.runtime.task import Part

if TYPE_CHECKING:
    from fastwc.inputs.records.parts import SettledSteps
    from fastwc.inputs.storage.shared_memory import SharedMemory
    from fastwc.inputs.storage.snapshots import Follower

_MOST_INFLATION = 32  # how much text a stored byte of compressed data may well hold
# Workers would have to be sent texts that the caller holds, so more of them is best counted there.
_HELD_DISCOUNT = 16

TEXTS, _FLOW_TEXT = Source("the texts", "", "pipe"), Source("the flow's text", "", "pipe")


class MapInput(NamedTuple):
    """The text of one map task: a chunk, and any parts that other tasks wrote."""

    label: str
    size: int
    chunk: Iterable[chunks.FileRange | Excerpt]
    needs: Sequence[Part] = ()

    @classmethod
    def of(cls, chunk: Chunk) -> Self:
        return cls(chunks.label_of(chunk), chunks.size_of(chunk), chunk)


class Corpus(ABC):
    sources: Sequence[Source] = ()
    may_block = False  # whether making a map input can wait on a stream
    spec: ReadSpec  # `defaults.settled` sets it, before any method is called
    is_local = True  # whether the tasks run on this machine
    _memory: SharedMemory | None = None

    @property
    def has_text(self) -> bool:
        """Whether there is any input but saved counts."""
        return bool(self.sources) or not isinstance(self, Files)

    def kinds_of_documents(self) -> Sequence[str]:
        """Return the kinds that this input can have. The first is the default, or "" for none."""
        spec = self.spec
        # Records of lines are picked before their text is seen, and then no blank line is left.
        of_text = (
            ["line"] if spec.selectors and not spec.selection.columns else ["line", "paragraph"]
        )
        return ["record", *of_text] if spec.reads_records else ["", *of_text]

    def first_steps(self, spec: ReadSpec) -> Iterator[SettledSteps]:
        """Yield the steps that the heads of the first inputs give some spec."""
        return iter(())

    @abstractmethod
    def survey(self, limit: int) -> Workload:
        """Describe the work. Up to `limit` bytes of a stream are read ahead, and not lost."""

    @abstractmethod
    def divide(self, division: Division) -> Iterator[MapInput]: ...

    def _inputs(self, found: Iterator[Chunk]) -> Iterator[MapInput]:
        """The shared memory is freed as the last tasks end, since later stages need the room."""
        try:
            yield from map(MapInput.of, found)
        finally:
            self._memory = None

    def _shared_memory(self) -> SharedMemory | None:
        """Return the memory for large excerpts, if the tasks can map it."""
        from fastwc.inputs.storage.shared_memory import SharedMemory

        self._memory = self._memory or SharedMemory()
        return self._memory if self.is_local else None


class Files(Corpus):
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._begun: Iterator[Chunk] | None = None

    def kinds_of_documents(self) -> Sequence[str]:
        return [*(kind or "file" for kind in super().kinds_of_documents()), "file"]

    def first_steps(self, spec: ReadSpec) -> Iterator[SettledSteps]:
        from fastwc.inputs.records.values import first_files

        return first_files.steps_of_files(self.sources, spec)

    def survey(self, limit: int) -> Workload:
        sources, selection = self.sources, self.spec.selection
        weight = sum(map(chunks.weight_of, sources))
        most = weight + _MOST_INFLATION * sum(s.size for s in sources if s.kind != "text")
        kinds = frozenset("stream" if chunks.is_stream(s, selection) else s.kind for s in sources)
        windows = tuple(
            min(s.window, _MOST_INFLATION * s.size) for s in chunks.large_windows(sources)
        )
        if all(source.kind != "pipe" for source in sources):
            stored = sum(source.size for source in sources)
            is_slow = any(source.row.is_slow for source in sources)
            is_sampled = all(map(chunks.can_be_sampled, sources))
            return Workload(weight, most, stored, kinds, len(sources), is_sampled, is_slow, windows)
        piped = None
        if most <= limit:
            piped, self._begun = _read_ahead(self._split(EXCERPT_BYTES, 1), limit - most)
        known = None if piped is None else most + piped
        return Workload(weight + (piped or 0), known, None, kinds, windows=windows)

    def divide(self, division: Division) -> Iterator[MapInput]:
        chunk_size, excerpt_size, workers = division[:3]
        found = self._begun or self._split(chunk_size, workers, excerpt_size, division.tapers)
        self._splitter.workers = workers
        return self._inputs(found)

    def _split(
        self, size: int, workers: int, excerpt_size: int = EXCERPT_BYTES, tapers: bool = False
    ) -> Iterator[Chunk]:
        self._splitter = chunks.Splitter(
            self.sources, self.spec, size, workers, excerpt_size, self._shared_memory, tapers
        )
        self.may_block = self._splitter.may_block
        return iter(self._splitter)


class Followed(Files):
    """A pipe under `--every`. A count of it takes what is left of the present interval."""

    may_block = True

    def __init__(self, follower: Follower) -> None:
        super().__init__([follower.source])
        self._follower, self._size = follower, 0

    def survey(self, limit: int) -> Workload:
        self._size = limit = max(limit, 4 * BLOCK)
        size, self._begun = _read_ahead(self._follower.excerpts(lambda: self._size), limit)
        return Workload(size or 0, size, None, frozenset(["stream"]))

    def divide(self, division: Division) -> Iterator[MapInput]:
        self._size = division.excerpt_size
        return self._inputs(self._begun or iter(()))


class Texts(Corpus):
    """Lines that the caller makes, in its own thread: a database cursor may work in no other."""

    def __init__(self, texts: Iterable[Any]) -> None:
        self._texts = texts
        self._pieces: Iterable[bytes] = ()
        self._batches: Iterable[list[bytes]] | None = None  # if each text is taken as a record
        self._held: int | None = None  # roughly the bytes of the texts, if they are all in memory
        self._begun: Iterator[Chunk] | None = None
        self._stays = False  # whether the text is sure to be counted in this process

    def open(self, spec: ReadSpec) -> None:
        from fastwc.inputs.read import objects

        if spec.gives_passages and not spec.selectors:
            self._batches, self._held = objects.batches_of(self._texts)
        else:
            self._pieces, self._held = objects.pieces_of(self._texts, spec.scanner)

    def head(self) -> bytes:
        from fastwc.inputs.read.streams import peek
        from fastwc.inputs.records.grammar import HEAD_BYTES

        head, self._pieces = peek(iter(self._pieces), HEAD_BYTES)
        return head[:HEAD_BYTES]

    def kinds_of_documents(self) -> Sequence[str]:
        are_records = self._batches is not None
        return ["record", "line", "paragraph"] if are_records else super().kinds_of_documents()

    def first_steps(self, spec: ReadSpec) -> Iterator[SettledSteps]:
        from fastwc.inputs.records.values import first_files

        yield first_files.steps_of_text(TEXTS, self.head(), spec)

    def survey(self, limit: int) -> Workload:
        if self._held is not None:
            self._stays = self._held // _HELD_DISCOUNT <= limit
            return Workload(self._held, self._held // _HELD_DISCOUNT if self._stays else None)
        if limit < 0:
            return Workload(0, None)
        size, self._begun = _read_ahead(self._excerpts(EXCERPT_BYTES), limit)
        return Workload(size or 0, size)

    def divide(self, division: Division) -> Iterator[MapInput]:
        if self._stays:
            return iter([MapInput("the texts", 1, chain.from_iterable(self._excerpts(BLOCK)))])
        return self._inputs(self._begun or self._excerpts(division.excerpt_size))

    def _excerpts(self, size: int) -> Iterator[Chunk]:
        if self._batches is None:
            return chunks.excerpts(TEXTS, self._pieces, self.spec, size, self._shared_memory)
        from fastwc.inputs.read import passages

        return passages.excerpts("the texts", self._batches, self.spec, size, self._shared_memory)


class FlowText(Corpus):
    def __init__(self, parts: Sequence[tuple[Part, int]]) -> None:
        """The parts hold lines, and come with their sizes."""
        self._parts = parts

    def kinds_of_documents(self) -> Sequence[str]:
        """A flow has no paragraphs, since they would depend on its partitions."""
        return [kind for kind in super().kinds_of_documents() if kind != "paragraph"]

    def survey(self, limit: int) -> Workload:
        size = sum(size for _, size in self._parts)
        return Workload(size, size, size)

    def divide(self, division: Division) -> Iterator[MapInput]:
        for number, (part, size) in enumerate(self._parts):
            yield MapInput(f"part {number} of the flow's text", size, [], [part])


def excerpts_of(part: IO[bytes], spec: ReadSpec) -> Iterator[chunks.FileRange | Excerpt]:
    """Read one of the parts that a map task needs."""
    with part:
        pieces = iter(partial(part.read, BLOCK), b"")
        yield from chain.from_iterable(chunks.excerpts(_FLOW_TEXT, pieces, spec, BLOCK))


def _read_ahead(rest: Iterator[Chunk], limit: int) -> tuple[int | None, Iterator[Chunk]]:
    """Return the size of all excerpts, or None if it is above `limit`, and all the chunks."""
    taken, size = [], 0
    for chunk in rest:
        taken.append(chunk)
        size += sum(len(b) for part in chunk if isinstance(part, Excerpt) for b in part.blocks)
        if size > limit:
            return None, _handing_on(taken, rest)
    return size, iter(taken)


def _handing_on(taken: list[Chunk], rest: Iterator[Chunk]) -> Iterator[Chunk]:
    while taken:
        yield taken.pop(0)
    yield from rest
