"""Sources to chunks: large files are divided, small ones share a chunk, streams are read here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.read import blocks
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source, unbundled
from fastwc.inputs.stats import Intake
from fastwc.inputs.storage.compression.inflation import PIECE, Inflation
from fastwc.inputs.storage.locations import open_file
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.inputs.records.layouts import Layout
    from fastwc.inputs.storage.shared_memory import SharedBlocks, SharedMemory

GetMemory = Callable[[], "SharedMemory | None"]

EXCERPT_BYTES = 16 << 20  # the default size of an excerpt
_INFLATION = 4  # a guess at how much text a stored byte of compressed data holds
_MOST_PARTS = 2048  # of a chunk, unless they are of one solid archive; each takes a task's memory
_LEAST_TAPERED = 3  # ranges for each worker, since the first is about twice as large as the mean
_OPENING = 4096  # opening a file costs about as much as counting this many bytes


class FileRange(NamedTuple):
    """Bytes of a file for the task to read. Its edges move forward to the next cut."""

    source: Source
    start: int
    end: int

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_first(self) -> bool:
        return self.start == 0

    @property
    def is_last(self) -> bool:
        return self.end == self.source.size

    def __reduce__(self) -> tuple[Any, ...]:
        """A chunk may hold thousands, and flat ones pickle faster."""
        return _range, (self.start, self.end, *self.source)


def _range(start: int, end: int, *source: Any) -> FileRange:
    return FileRange(Source._make(source), start, end)


class Place(NamedTuple):
    """Where an excerpt starts in the text of its source."""

    offset: int = 0
    lines_before: int = 0  # They are counted only if an error may have to give a line number.
    starts_line: bool = True


class Joined(NamedTuple):
    """The files of a bundle, whose lines one excerpt holds."""

    files: int
    locate: Callable[[int], tuple[str, int]]  # gives a line's file, and its number there


class Excerpt(NamedTuple):
    """Text that has been read already: by the caller from a stream, or by a task from a bundle."""

    name: str
    blocks: list[bytes] | SharedBlocks
    intake: Intake = Intake()
    place: Place = Place()
    layout: Layout | None = None  # of the source's records
    is_last: bool = False  # of its source
    joined: Joined | None = None
    record_ends: Sequence[Any] = ()  # for texts that a program holds: where they end in each block
    held: Sequence[Any] = ()  # in place of text: rows that were held back, but are no totals

    @property
    def is_first(self) -> bool:
        return self.place.offset == 0


Chunk = list[FileRange | Excerpt]


def size_of(chunk: Chunk) -> int:
    """The stored bytes that a chunk stands for."""
    return sum(
        part.intake.stored if isinstance(part, Excerpt) else part.end - part.start for part in chunk
    )


def label_of(chunk: Chunk) -> str:
    first = chunk[0]
    if isinstance(first, Excerpt):
        name, start = first.name, first.place.offset
        end = start + sum(map(len, first.blocks))
    else:
        name, start, end = next(unbundled([first.source])).name, first.start, first.end
    more = f" and {len(chunk) - 1} more" if len(chunk) > 1 else ""
    return f"{name} bytes {start}-{end}{more}"


def weight_of(source: Source) -> int:
    """Roughly how many bytes of text it would take as long to count."""
    if source.bundle:
        return _OPENING * len(source.bundle.paths) + source.size
    return _OPENING + source.size * (1 if source.kind == "text" else _INFLATION)


def is_stream(source: Source, selection: Selection) -> bool:
    """Whether its text can be read only from the start."""
    if source.kind == "text":
        return not selection.is_utf8 or source.is_sequential
    return source.row.division == "none"


def can_be_sampled(source: Source) -> bool:
    """A stream gives only its start. The start of a member may lie deep in its archive."""
    return not (source.is_sequential or source.kind == "pipe")


def check_readable(sources: Iterable[Source], spec: ReadSpec) -> None:
    """Refuse tables that would be read as if they were text."""
    for source in sources:
        if table := source.table_format:
            row = source.row
            if spec.selection.parse or spec.selection.records not in (None, table):
                raise InputError(
                    f"{source.name}: is {row.title}, not what `--records` or `--parse` says"
                )
            spec.refuse_lines(source.name, row)


class Splitter:
    """Iterates over the chunks of some sources, in order.

    The caller reads a large stream and sends it out in excerpts, unless there are enough such
    streams for each worker to inflate its own. The members of a solid archive are as one stream.
    If it `tapers`, a large file's ranges get ever smaller, so that the workers finish together.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        spec: ReadSpec,
        chunk_size: int,
        workers: int,
        excerpt_size: int = EXCERPT_BYTES,
        memory: GetMemory = lambda: None,
        tapers: bool = False,
    ) -> None:
        self.workers, self._memory = workers, memory  # As many threads may inflate a stream.
        self._spec, self._chunk_size, self._tapers = spec, chunk_size, tapers
        self._excerpt_size = min(chunk_size, excerpt_size)
        self._runs = _runs(sources)
        large = [number for number, run in enumerate(self._runs) if self._is_large_stream(run)]
        self._read_by_caller = set(large if len(large) < workers else ())
        self._read_by_caller.update(n for n, run in enumerate(self._runs) if run[0].kind == "pipe")

    @property
    def may_block(self) -> bool:
        """Whether iterating reads input, and so may have to wait for it."""
        return bool(self._read_by_caller)

    def __iter__(self) -> Iterator[Chunk]:
        shared: Chunk = []
        weight = 0
        for number, run in enumerate(self._runs):
            here = number in self._read_by_caller
            cost = sum(map(weight_of, run))
            is_large = cost - _OPENING > self._chunk_size
            if here or run[0].held or (is_large and self._can_divide(run[0])):
                if shared:
                    yield shared
                shared, weight = [], 0
                yield from self._read_run(run) if here else self._divide(run[0])
            elif parts := [FileRange(s, 0, s.size) for s in run if self._is_read(s)]:
                shared += parts
                weight += cost
                if weight >= self._chunk_size or len(shared) >= _MOST_PARTS:
                    yield shared
                    shared, weight = [], 0
        if shared:
            yield shared

    def _is_read(self, source: Source) -> bool:
        """An empty file has no text, but it may be a document."""
        return bool(source.size) or self._spec.gives_passages

    def _is_large_stream(self, run: list[Source]) -> bool:
        is_large = sum(map(weight_of, run)) > self._excerpt_size
        return is_large and all(is_stream(source, self._spec.selection) for source in run)

    def _can_divide(self, source: Source) -> bool:
        selection = self._spec.selection
        return not (source.bundle or source.is_sequential or is_stream(source, selection))

    def _read_run(self, run: list[Source]) -> Iterator[Chunk]:
        """Small members go to a task as the archive stores them, many at a time."""
        shared: Chunk = []
        weight = 0
        for source in self._in_turn(run):
            is_small = source.member is not None and weight_of(source) <= self._excerpt_size
            if is_small and self._is_read(source):
                from fastwc.inputs.storage.archives.members import MemberFile

                shared.append(FileRange(MemberFile(source, open_file).held(), 0, source.size))
                weight += weight_of(source)
            if shared and (weight >= self._excerpt_size or not is_small):
                yield shared
                shared, weight = [], 0
            if not is_small:
                yield from self._read_stream(source)
        if shared:
            yield shared

    def _in_turn(self, run: list[Source]) -> Iterator[Source]:
        """Yield the sources of a run, while threads inflate any archive that holds them."""
        if not (archive := _solid_archive(run[0])):
            yield from run
            return
        from fastwc.inputs.storage.archives.content import reading

        with reading(archive, open_file, self._allowed(Inflation())):
            yield from run

    def _read_stream(self, source: Source) -> Iterator[Chunk]:
        self._allowed((stream := Stream.of(source, self._spec.selection)).inflation)
        return excerpts(source, stream, self._spec, self._excerpt_size, self._memory)

    def _allowed(self, inflation: Inflation) -> Inflation:
        """Tasks that count excerpts leave most of their share of the memory unused."""
        ahead = 2 * self._excerpt_size
        return inflation.allow(lambda: self.workers, ahead, self._spec.admit_window)

    def _divide(self, source: Source) -> Iterator[Chunk]:
        if source.held:
            yield from source.held.shares(source, self._spec, self._excerpt_size)
            return
        count = min(-(-(weight_of(source) - _OPENING) // self._chunk_size), source.size)
        edges = [source.size * n // count for n in range(count + 1)]
        if self._tapers and count >= _LEAST_TAPERED * self.workers:
            edges = [source.size - edge**2 // source.size for edge in reversed(edges)]
        for start, end in pairwise(edges):
            yield [FileRange(source, start, end)]


def _runs(sources: Sequence[Source]) -> list[list[Source]]:
    """Each source is a run of its own, but for the members of a solid archive."""
    runs: list[list[Source]] = []
    last = None
    for source in sources:
        archive = source.member and _solid_archive(source)
        if archive and archive is last:
            runs[-1].append(source)
        else:
            runs.append([source])
        last = archive
    return runs


def large_windows(sources: Sequence[Source]) -> list[Source]:
    """Return the files whose codec has a large window, each archive once."""
    files = (_solid_archive(run[0]) or run[0] for run in _runs(sources))
    return [file for file in files if file.window]


def _solid_archive(source: Source) -> Source | None:
    """Return the outermost one that a source lies in."""
    solid = None
    while source.member and (source := source.member.archive).is_solid:
        solid = source
    return solid


class _Gathered:
    """The blocks of one excerpt. Once they are many, they are in shared memory if there is any."""

    def __init__(self, most: int, memory: GetMemory) -> None:
        self._most, self._memory = most, memory
        self.blocks: Any = []
        self.size = 0
        self._open: SharedBlocks | None = None  # the blocks, while they are shared and not full

    def room(self, size: int) -> memoryview | None:
        return None if self._open is None else self._open.room(size)

    def join(self, start: Bytes, piece: Bytes, cut: int) -> Bytes:
        return (blocks.joined if self._open is None else self._open.join)(start, piece, cut)

    def append(self, block: Bytes) -> None:
        self.blocks.append(bytes(block) if self._open is None else block)
        before, self.size = self.size, self.size + len(block)
        if before <= blocks.BLOCK < self.size and (memory := self._memory()):
            self._open = memory.hold(self.blocks, self._most + 2 * blocks.BLOCK)
            self.blocks = self._open or self.blocks
        if self.size >= self._most:
            self._open = None

    def take(self) -> Any:
        taken, self.blocks, self.size, self._open = self.blocks, [], 0, None
        return taken


def excerpts(
    source: Source,
    pieces: Iterable[bytes],
    spec: ReadSpec,
    size: int,
    memory: GetMemory = lambda: None,
) -> Iterator[Chunk]:
    """Gather pieces of text into chunks of about `size` bytes."""
    name, step, layout = source.name, min(size, blocks.BLOCK), None
    stream, held = pieces if isinstance(pieces, Stream) else None, _Gathered(size, memory)
    if spec.reads_batches:
        from fastwc.inputs.records import detection

        layout, pieces = detection.of_pieces(source, pieces, spec)
    text: Iterable[Bytes] = ()
    if layout is None or (layout.format and layout.has_lines and not layout.reader.joins_lines):
        text = blocks.recut(pieces, spec.cuts, name, step, held.join)
        if stream and step >= PIECE:  # Joining a part of a piece could overwrite its rest.
            stream.inflation.room = held.room
    elif layout.format:
        text = layout.reader.cut(name, layout, blocks.sliced(pieces, step), spec)
    place, taken, lines, ends_line = Place(), Intake(), 0, True

    def chunk(is_last: bool = False) -> Chunk:
        nonlocal place, taken
        end = place.offset + held.size
        read = stream.intake if stream else Intake(end, end)
        new = Intake(read.stored - taken.stored, read.inflated - taken.inflated, *read[2:])
        excerpt = Excerpt(name, held.take(), new, place, layout, is_last)
        place, taken = Place(end, lines, ends_line), read
        return [excerpt]

    for block in text:
        if held.size >= size:
            yield chunk()
        if layout or spec.needs_characters:
            lines += spec.scanner.count_lines(block)
        ends_line = block[-1:] in (b"\r", b"\n")
        held.append(block)
    yield chunk(is_last=True)
