"""Sources to chunks: large files are divided, small ones share a chunk, streams are read here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fastwc.errors import InputError, UsageError
from fastwc.inputs import blocks
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.inputs.streams import Stream
from fastwc.tokens.cuts import Cuts
from fastwc.tokens.text import count_lines

FED_CHUNK = 16 << 20  # the default size of a chunk that travels with its text
_INFLATION = 4  # a guess at how much text a stored byte of compressed data holds
_OPENING = 4096  # opening a file costs about as much as counting this many bytes


class Range(NamedTuple):
    """Bytes of a file for the task to read. Its edges move forward to the next cut."""

    source: Source
    start: int
    end: int

    def __reduce__(self) -> tuple[Any, ...]:
        """A chunk may hold thousands, and flat ones pickle faster."""
        return _range, (self.start, self.end, *self.source)


def _range(start: int, end: int, *source: Any) -> Range:
    return Range(Source._make(source), start, end)


class Fed(NamedTuple):
    """Blocks that the caller has read from a stream, and sends along."""

    name: str
    blocks: list[bytes]
    offset: int  # of the first block, in the stream's text
    lines_before: int  # counted only for JSON Lines, whose errors give a line number
    stored: int  # bytes of the source that this stands for
    inflated: int


Chunk = list[Range | Fed]


def size_of(chunk: Chunk) -> int:
    """The stored bytes that a chunk stands for."""
    return sum(part.stored if isinstance(part, Fed) else part.end - part.start for part in chunk)


def label_of(chunk: Chunk) -> str:
    first = chunk[0]
    if isinstance(first, Fed):
        name, start, end = first.name, first.offset, first.offset + sum(map(len, first.blocks))
    else:
        name, start, end = first.source.name, first.start, first.end
    more = f" and {len(chunk) - 1} more" if len(chunk) > 1 else ""
    return f"{name} bytes {start}-{end}{more}"


def weight_of(source: Source) -> int:
    """Roughly how many bytes of text it would take as long to count."""
    return _OPENING + source.size * (1 if source.kind == "text" else _INFLATION)


def is_stream(source: Source, selection: Selection) -> bool:
    transcoded = source.kind == "text" and selection.encoding not in (None, "utf-8")
    return transcoded or source.kind in ("pipe", "compressed")


def check_readable(sources: Iterable[Source], selection: Selection) -> None:
    """Refuse tables that would be read as if they were text."""
    for source in sources:
        if source.kind == "arrow":
            raise InputError(f"{source.name}: is an Arrow file, not text")
        if source.kind == "parquet" and selection.column is None:
            raise UsageError(f"{source.name}: is a Parquet file; name its text with --column")


class Splitter:
    """Iterates over the chunks of some sources, in order.

    A large stream is read here and fed to the workers in blocks, unless there are enough of them
    for each worker to inflate its own.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        selection: Selection,
        cuts: Cuts,
        chunk_size: int,
        workers: int,
        fed_size: int = FED_CHUNK,
    ) -> None:
        self._sources, self._selection = sources, selection
        self._cuts = cuts
        self._chunk_size = chunk_size
        self._fed_size = min(chunk_size, fed_size)
        large = [s for s in sources if weight_of(s) > self._fed_size and is_stream(s, selection)]
        self._fed = set(large if len(large) < workers else ())
        self._fed.update(source for source in sources if source.kind == "pipe")

    @property
    def feeds(self) -> bool:
        """Whether iterating reads input, and so may block."""
        return bool(self._fed)

    def __iter__(self) -> Iterator[Chunk]:
        shared: Chunk = []
        weight = 0
        for source in self._sources:
            fed = bool(self._fed) and source in self._fed
            cost = weight_of(source)
            if fed or (
                cost - _OPENING > self._chunk_size and not is_stream(source, self._selection)
            ):
                if shared:
                    yield shared
                shared, weight = [], 0
                yield from self._feed(source) if fed else self._divide(source)
            elif source.size:
                shared.append(Range(source, 0, source.size))
                weight += cost
                if weight >= self._chunk_size:
                    yield shared
                    shared, weight = [], 0
        if shared:
            yield shared

    def _divide(self, source: Source) -> Iterator[Chunk]:
        count = min(-(-(weight_of(source) - _OPENING) // self._chunk_size), source.size)
        for n in range(count):
            yield [Range(source, source.size * n // count, source.size * (n + 1) // count)]

    def _feed(self, source: Source) -> Iterator[Chunk]:
        stream = Stream(source, self._selection.encoding)
        records = self._selection.column is not None
        return feed(source.name, stream, self._cuts, self._fed_size, records)


def feed(
    name: str, pieces: Iterable[bytes], cuts: Cuts, size: int, records: bool = False
) -> Iterator[Chunk]:
    """Gather pieces of text into chunks of about `size` bytes."""
    step = min(size, blocks.BLOCK)
    sliced = (piece[n : n + step] for piece in pieces for n in range(0, len(piece), step))
    held: list[bytes] = []
    start = end = lines = stored = inflated = 0

    def chunk() -> Chunk:
        nonlocal held, start, lines, stored, inflated
        read = (pieces.stored, pieces.inflated) if isinstance(pieces, Stream) else (end, end)
        fed = Fed(name, held, start, lines, read[0] - stored, read[1] - inflated)
        lines += sum(map(count_lines, held)) if records else 0
        held, start, (stored, inflated) = [], end, read
        return [fed]

    for block in blocks.from_pieces(sliced, cuts, name):
        if end - start >= size:
            yield chunk()
        held.append(block)
        end += len(block)
    yield chunk()
