"""A little of the text, from evenly spread places."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from fastwc.inputs.chunks import Chunk, Excerpt
from fastwc.inputs.opening import open_file
from fastwc.inputs.sources import Source
from fastwc.tokens.cuts import Cuts

_WINDOWS = 128
_REMOTE_WINDOWS = 8  # Each is a request.


def sample(sources: Sequence[Source], cuts: Cuts, size: int) -> Chunk:
    """Read about `size` bytes of plain files, in windows that are trimmed to cuts."""
    starts = [0, *accumulate(source.size for source in sources)]
    windows = _REMOTE_WINDOWS if any(source.is_remote for source in sources) else _WINDOWS
    width = size // windows
    chunk: Chunk = []
    for position in range(0, starts[-1], max(starts[-1] // windows, width)):
        index = bisect_right(starts, position) - 1
        source, start = sources[index], position - starts[index]
        with open_file(source) as file:
            window = file.read(start, min(start + width, source.size))
        first = cuts.next(window, 0) if start else 0
        last = cuts.last(window, 0, len(window))
        if first is not None and last:
            chunk.append(Excerpt(source.name, [window[first:last]], start + first, 0, 0, 0))
    return chunk
