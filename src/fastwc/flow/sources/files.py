"""The lines of text files, read as a word count reads them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from fastwc.errors import UsageError
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput, spread
from fastwc.flow.workspace import Workspace
from fastwc.inputs import chunks, names, reader
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.selection import make_selection
from fastwc.tokens.text import split_lines

_LARGEST_CHUNK = 64 << 20  # unless the user asks for fewer partitions
_SMALLEST_STREAM_CHUNK = 1 << 20  # A stream's size says little of how much text it holds.


class TextFiles(ItemSource):
    def __init__(self, inputs: names.Inputs, partitions: int | None, encoding: str | None) -> None:
        self._names = list(names.names_in(inputs))
        self._partitions = partitions
        self._spec = ReadSpec(make_selection(encoding), needs_lines=True, scanner=Scanner())
        self._has_read_pipe = False
        first = _without_password(self._names[0]) if self._names else ""
        more = f" and {len(self._names) - 1} more" if len(self._names) > 1 else ""
        self.label = f"text({first}{more})"

    def open(self, request: PartitionRequest) -> StageInput:
        if self._has_read_pipe:
            raise UsageError(f"{self.label}: a pipe can be read only once; see cache()")
        found, selection = names.resolve(self._names, self._spec.selection), self._spec.selection
        chunks.check_readable(found, self._spec)
        self._has_read_pipe = any(source.kind == "pipe" for source in found)

        stored = sum(source.size for source in found)
        weight = sum(map(chunks.weight_of, found))
        rounds = max(-(-weight // (_LARGEST_CHUNK * request.partitions)), 1)
        count = self._partitions or request.partitions * rounds
        chunk_size = max(-(-stored // count), 1)
        if any(chunks.is_stream(source, selection) for source in found):
            chunk_size = max(chunk_size, _SMALLEST_STREAM_CHUNK)
        exact_size = None if self._partitions else request.chunk_size

        splitter = chunks.Splitter(found, self._spec, exact_size or chunk_size, request.slots)
        divided = splitter if splitter.may_block or exact_size else _at_most(count, list(splitter))
        total = None if self._has_read_pipe else stored
        return StageInput(
            map(self._make_partition, divided), total, weight, live=splitter.may_block
        )

    def _make_partition(self, chunk: chunks.Chunk) -> InputPartition:
        read = partial(_read, self._spec, chunk)
        return InputPartition(chunks.label_of(chunk), read, max(chunks.size_of(chunk), 1))


def _at_most(count: int, divided: list[chunks.Chunk]) -> Iterable[chunks.Chunk]:
    for group in filter(None, spread(len(divided), count)):
        yield [part for number in group for part in divided[number]]


def _read(spec: ReadSpec, chunk: chunks.Chunk, workspace: Workspace) -> Iterator[str]:
    context = ReadContext(spec, advance=workspace.context.advance)
    context.stats = workspace.stats
    blocks = reader.read_text(chunk, context, counts_lines=False)
    return chain.from_iterable(map(split_lines, blocks))


def _without_password(name: str) -> str:
    return re.sub(r"://[^/]*@", "://", name).partition("?")[0] if "://" in name else name
