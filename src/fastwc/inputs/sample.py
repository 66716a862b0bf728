"""A little of the text, from evenly spread places. It steers a count, and need not be exact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fastwc.inputs import reader
from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.chunks import Excerpt, FileRange
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.opening import open_file
from fastwc.inputs.sources import Source
from fastwc.tokens.cuts import Cuts
from fastwc.tokens.text import Bytes

_COSTLY_WINDOWS = 8  # where each is a request, or a page to decompress
_LINES_WIDTH = 8192  # A window must hold several whole lines.


def sample(sources: Sequence[Source], spec: ReadSpec, size: int, windows: int) -> Iterator[Bytes]:
    """Yield the selected text of about `size` bytes of some files, from up to so many windows."""
    if any(source.is_remote or source.kind != "text" for source in sources):
        windows = _COSTLY_WINDOWS
    elif spec.cuts.unit == "line":
        windows = min(windows, size // _LINES_WIDTH)
    width, start = size // windows, 0
    step = max(sum(source.size for source in sources) // windows, width)
    for source in sources:
        starts = range(start, source.size, step)
        start = (start - source.size) % step
        if source.kind != "text":
            yield from _of_table(source, starts, width, spec)
        elif starts:
            excerpt = Excerpt(source.name, _of_text(source, starts, width, spec.cuts), 1, 0, 0, 0)
            yield from reader.read([excerpt], ReadContext(spec))


def _of_text(source: Source, starts: range, width: int, cuts: Cuts) -> list[bytes]:
    """Parts of tokens at a window's edges do no harm, but parts of lines may be invalid records."""
    with open_file(source) as file:
        windows = file.windows(starts, width)
    if cuts.unit == "line":
        windows = [
            window[cuts.next(window, 0) or width if start else 0 : cuts.last(window, 0, width) or 0]
            for start, window in zip(starts, windows, strict=True)
        ]
    else:
        windows = [window + b"\n" for window in windows]
    step = max(BLOCK // width, 1)
    return [b"".join(windows[n : n + step]) for n in range(0, len(windows), step)]


def _of_table(source: Source, starts: range, width: int, spec: ReadSpec) -> Iterator[Bytes]:
    """Read the beginning of each share of the rows."""
    for start in starts:
        share, taken = FileRange(source, start, min(start + starts.step, source.size)), 0
        for block in reader.read([share], ReadContext(spec)):
            yield block
            if (taken := taken + len(block)) >= width:
                break
