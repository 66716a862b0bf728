"""The three things that can be counted: files, texts in memory, and the output of other tasks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from fastwc.inputs import chunks
from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.chunks import EXCERPT_BYTES, Chunk, Excerpt, FileRange
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.reader import read as read_blocks
from fastwc.inputs.sources import Source
from fastwc.runtime.task import Context, Part
from fastwc.tokens.text import Bytes

_MOST_INFLATION = 32  # how much text a stored byte of compressed data may well hold


class Portion(NamedTuple):
    """The text of one map task: a chunk, or a part that another task wrote."""

    label: str
    size: int
    chunk: Chunk
    needs: Sequence[Part] = ()

    @classmethod
    def of(cls, chunk: Chunk) -> Portion:
        return cls(chunks.label_of(chunk), chunks.size_of(chunk), chunk)


def read(reading: ReadSpec, chunk: Chunk, context: Context) -> tuple[ReadContext, Iterator[Bytes]]:
    """In a map task: return the blocks of its portion, and the reader that tallies them."""
    reader = ReadContext(reading, context.in_worker, context.advance)

    def blocks() -> Iterator[Bytes]:
        yield from read_blocks(chunk, reader)
        for path in context.inputs:
            with open(path, "rb") as file:
                pieces = iter(partial(file.read, BLOCK), b"")
                for fed in chunks.excerpts("the flow's text", pieces, reading.cuts, BLOCK):
                    yield from read_blocks(fed, reader)

    return reader, blocks()


class Corpus(ABC):
    sources: Sequence[Source] = ()
    size: int | None = None  # stored bytes, where they are known beforehand
    weight = 0  # the work that is known beforehand, in bytes of plain text
    is_repeatable = False  # whether a later job could read the same text
    divides_evenly = False  # whether portions of one size take about the same time
    may_block = False  # whether making a portion can wait on a stream

    _begun: Iterator[Portion] | None = None

    @abstractmethod
    def _divide(self, chunk_size: int, workers: int, fed_size: int) -> Iterator[Portion]: ...

    def portions(self, chunk_size: int, workers: int, fed_size: int) -> Iterator[Portion]:
        return self._begun or self._divide(chunk_size, workers, fed_size)

    def is_known_under(self, limit: int) -> bool:
        return self.size is not None and self._most_known_text() <= limit

    def whole_if_under(self, limit: int) -> Iterable[FileRange | Excerpt] | None:
        """Return all the text if it is little. A stream is read for that, and nothing is lost."""
        text = self._most_known_text()
        if text > limit:
            return None
        rest, taken = self._divide(EXCERPT_BYTES, 1, EXCERPT_BYTES), []
        for portion in rest:
            taken.append(portion)
            fed = [part for part in portion.chunk if isinstance(part, Excerpt)]
            text += sum(len(block) for part in fed for block in part.blocks)
            if text > limit:
                self._begun = chain(taken, rest)
                return None
        return [part for portion in taken for part in portion.chunk]

    def _most_known_text(self) -> int:
        packed = sum(source.size for source in self.sources if source.kind != "text")
        return self.weight + packed * _MOST_INFLATION


class Files(Corpus):
    def __init__(self, sources: Sequence[Source], reading: ReadSpec) -> None:
        chunks.check_readable(sources, reading.selection)
        self.sources, self._reading = sources, reading
        self.weight = sum(map(chunks.weight_of, sources))
        self.is_repeatable = all(source.kind != "pipe" for source in sources)
        self.divides_evenly = [source.kind for source in sources] == ["text"]
        if self.is_repeatable:
            self.size = sum(source.size for source in sources)

    def _divide(self, chunk_size: int, workers: int, fed_size: int) -> Iterator[Portion]:
        selection, cuts = self._reading.selection, self._reading.cuts
        splitter = chunks.Splitter(self.sources, selection, cuts, chunk_size, workers, fed_size)
        self.may_block = splitter.may_block
        return map(Portion.of, splitter)


class Texts(Corpus):
    """Lines that the caller makes, in its own thread: a database cursor may work in no other."""

    def __init__(self, pieces: Iterable[bytes], held: int | None, reading: ReadSpec) -> None:
        """`held` is about the bytes of the texts, if they are all in memory."""
        self._pieces, self._held, self._cuts = pieces, held, reading.cuts

    def _divide(self, chunk_size: int, workers: int, fed_size: int) -> Iterator[Portion]:
        return map(Portion.of, chunks.excerpts("the texts", self._pieces, self._cuts, fed_size))

    def whole_if_under(self, limit: int) -> Iterable[FileRange | Excerpt] | None:
        """Workers would have to be sent this text, so far more of it is best counted here."""
        if self._held is None or self._held > 16 * limit:
            return super().whole_if_under(limit)
        return chain.from_iterable(portion.chunk for portion in self._divide(BLOCK, 1, BLOCK))


class Parts(Corpus):
    def __init__(self, parts: Sequence[tuple[Part, int]]) -> None:
        self._parts = parts
        self.size = self.weight = sum(size for _, size in parts)

    def _divide(self, chunk_size: int, workers: int, fed_size: int) -> Iterator[Portion]:
        for number, (part, size) in enumerate(self._parts):
            yield Portion(f"part {number} of the flow's text", size, [], [part])
