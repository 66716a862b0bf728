"""A little of the text, from evenly spread places. It steers a count, and need not be exact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fastwc.errors import InputError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read import reader
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.read.chunks import Excerpt, FileRange, Place, is_stream
from fastwc.inputs.read.reader import Block
from fastwc.inputs.sources import SMALL_FILE, Bundle, Source
from fastwc.inputs.storage.locations import open_file
from fastwc.tokens.text import Bytes

_COSTLY_WINDOWS = 8  # where each is a request, or a page to decompress
_LARGEST_PAGES = 8 << 20
_VALUE_BYTES = 16  # a guess
_LINES_WIDTH = 8192  # A window must hold several whole lines.


def sample(
    sources: Sequence[Source], spec: ReadSpec, size: int, windows: int, is_frugal: bool = False
) -> Iterator[Block]:
    """Yield the selected text of about `size` bytes of some files, from up to so many windows.

    If it `is_frugal`, large pages of Parquet are an `InputError`.
    """
    if any(not source.is_local_file or source.kind != "text" for source in sources):
        windows = _COSTLY_WINDOWS
    elif any(source.bundle for source in sources):
        windows = min(windows, size // SMALL_FILE)
    elif spec.cuts.unit == "line":
        windows = min(windows, size // _LINES_WIDTH)
    # Invalid records are skipped, since a window of CSV may start inside quotes.
    spec = spec._replace(selection=spec.selection._replace(skip_invalid=True))
    spec = spec._replace(needs_characters="")  # A window may start inside a character.
    width, start, context = size // windows, 0, ReadContext(spec)
    context.admit_pages = _refuse_large if is_frugal else None
    context.may_weigh = spec.ignores_order
    step = max(sum(source.size for source in sources) // windows, width)
    for source in sources:
        starts = range(start, source.size, step)
        start = (start - source.size) % step
        if source.bundle and starts:
            yield from _of_bundle(source, source.bundle, starts, width, spec)
        elif starts and is_stream(source, spec.selection):
            whole = FileRange(source, 0, source.size)
            yield from _first_blocks(whole, width * len(starts), context)
        elif source.kind != "text":
            for share in (FileRange(source, at, min(at + step, source.size)) for at in starts):
                yield from _first_blocks(share, width, context)
        elif starts:
            yield from _of_text(source, starts, width, spec)


def _of_bundle(
    source: Source, bundle: Bundle, starts: range, width: int, spec: ReadSpec
) -> Iterator[Block]:
    """Take whole files, as if they were all of one size."""
    count, size = len(bundle.paths), source.size
    for at in starts:
        files = bundle.part(at * count // size, (at + width) * count // size + 1)
        yield from reader.read(
            [FileRange(source._replace(bundle=files), 0, size)], ReadContext(spec)
        )


def _of_text(source: Source, starts: range, width: int, spec: ReadSpec) -> Iterator[Block]:
    """Parts of tokens at a window's edges do no harm, but parts of lines may be invalid records."""
    cuts, layout = spec.cuts, None
    with open_file(source) as file:
        if spec.selectors:
            from fastwc.inputs.records import detection

            layout = detection.of_file(file, spec)
            if layout.format and layout.row.division == "none":
                whole = FileRange(source, 0, source.size)
                return _first_blocks(whole, width * len(starts), ReadContext(spec))
        windows = file.windows(starts, width)
    if cuts.unit == "line":
        windows = [
            window[cuts.next(window, 0) or width if start else 0 : cuts.last(window, 0, width) or 0]
            for start, window in zip(starts, windows, strict=True)
        ]
    else:
        windows = [window + b"\n" for window in windows]
    step = max(BLOCK // 4 // width, 1)
    blocks = [b"".join(windows[n : n + step]) for n in range(0, len(windows), step)]
    return reader.read(
        [Excerpt(source.name, blocks, place=Place(starts[0]), layout=layout)], ReadContext(spec)
    )


def _refuse_large(name: str, size: int) -> None:
    if size > _LARGEST_PAGES:
        raise InputError(f"{name}: its pages are too large to sample")


def _first_blocks(part: FileRange, size: int, context: ReadContext) -> Iterator[Block]:
    """Read about `size` bytes from the start of a part."""
    for block in reader.read([part], context):
        yield block
        block = getattr(block, "text", block)  # of a passage
        size -= (
            len(block) if isinstance(block, Bytes) else _VALUE_BYTES * getattr(block, "lines", 1)
        )
        if size <= 0:
            return
