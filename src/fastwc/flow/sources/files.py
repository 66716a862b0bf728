"""The lines or the records of files, read as a count reads them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any

from fastwc.counting.headroom import Headroom, listing
from fastwc.errors import UsageError
from fastwc.flow.run.workspace import Workspace
from fastwc.flow.sources import InputPartition, ItemSource, PartitionRequest, StageInput, spread
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.discover import names
from fastwc.inputs.discover.classification import choose
from fastwc.inputs.read import chunks, reader
from fastwc.runtime.settings import Settings
from fastwc.tokens.text import split_lines

_LARGEST_CHUNK = 64 << 20  # unless the user asks for fewer partitions
_SMALLEST_STREAM_CHUNK = 1 << 20  # A stream's size says little of how much text it holds.
# A long line takes this many times its size: as bytes, as a `str` of wide characters, and pickled.
_LINE_COPIES = 12


class FileItems(ItemSource):
    """The items are dicts if the spec asks for dicts, and otherwise lines."""

    def __init__(
        self, inputs: names.Inputs, spec: ReadSpec, partitions: int | None, with_path: bool = False
    ) -> None:
        self._names: list[Any] = list(names.names_in(inputs))
        self._spec, self._partitions, self._with_path = spec, partitions, with_path
        self._has_read_pipe, self.assumes_utf8 = False, spec.selection.encoding is None
        first = self._names[0] if self._names else ""
        first = _without_password(first) if isinstance(first, str) else first.name
        more = f" and {len(self._names) - 1} more" if len(self._names) > 1 else ""
        self.label = f"{'records' if spec.gives_dicts else 'text'}({first}{more})"

    def open(self, request: PartitionRequest) -> StageInput:
        if self._has_read_pipe:
            raise UsageError(f"{self.label}: a pipe can be read only once; see cache()")
        settings = Settings(workers=request.slots, memory=request.memory)
        found = names.resolve(self._names, self._spec.selection, None, partial(listing, settings))
        found, selection = choose(found, self._spec, cut="lines")
        spec = self._spec._replace(selection=selection)
        chunks.check_readable(found, spec)
        self._has_read_pipe = any(source.kind == "pipe" for source in found)

        if spec.lacks_zone:
            from fastwc.inputs.records.values import first_files

            spec = first_files.with_zone(spec, found)

        stored = sum(source.size for source in found)
        weight = sum(map(chunks.weight_of, found))
        rounds = max(-(-weight // (_LARGEST_CHUNK * request.partitions)), 1)
        count = self._partitions or request.partitions * rounds
        chunk_size = max(-(-stored // count), 1)
        if has_streams := any(chunks.is_stream(source, selection) for source in found):
            chunk_size = max(chunk_size, _SMALLEST_STREAM_CHUNK)
        exact_size = None if self._partitions else request.chunk_size

        room = None
        if request.memory:
            size = None if has_streams else weight
            windows = min(len(chunks.large_windows(found)), request.slots) or 1
            room = Headroom(request.memory, request.slots, _LINE_COPIES, size, 0, windows)
            spec = spec._replace(admit_window=room.admit_window)
        sizes = exact_size or chunk_size, request.slots, request.sent_bytes
        splitter = chunks.Splitter(found, spec, *sizes)
        divided = splitter if splitter.may_block or exact_size else _at_most(count, list(splitter))
        return StageInput(
            map(partial(self._make_partition, spec, room), divided),
            None if self._has_read_pipe else stored,
            weight,
            live=splitter.may_block,
            uses_arrow=any(source.table_format for source in found),
        )

    def _make_partition(
        self, spec: ReadSpec, room: Headroom | None, chunk: chunks.Chunk
    ) -> InputPartition:
        read = partial(_read, spec, room, self._with_path, chunk)
        return InputPartition(chunks.label_of(chunk), read, max(chunks.size_of(chunk), 1))


def _at_most(count: int, divided: list[chunks.Chunk]) -> Iterable[chunks.Chunk]:
    for group in filter(None, spread(len(divided), count)):
        yield [part for number in group for part in divided[number]]


def _read(
    spec: ReadSpec,
    room: Headroom | None,
    with_path: bool,
    chunk: chunks.Chunk,
    workspace: Workspace,
) -> Iterator[Any]:
    context = ReadContext(spec, advance=workspace.context.advance)
    context.stats = workspace.stats
    if room:
        context.admit, context.admit_pages = room.admit_line, room.admit_pages

    def groups() -> Iterator[Iterable[Any]]:
        for part in chunk:
            found: Iterable[Iterable[Any]]
            if spec.gives_dicts:
                from fastwc.inputs.records.reader import read_dicts

                found = read_dicts(part, context)
            else:
                found = map(split_lines, reader.read_text([part], context))
            for items in found:
                yield zip(repeat(part.name), items) if with_path else items
        workspace.has_read_all = True

    return chain.from_iterable(groups())


def _without_password(name: str) -> str:
    return re.sub(r"://[^/]*@", "://", name).partition("?")[0] if "://" in name else name
