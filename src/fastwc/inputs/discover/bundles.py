"""Runs of small files of text become bundles. Any other file is left as it was given."""

from __future__ import annotations

import os
import threading
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.sources import HEAD_BYTES, SMALL_FILE, Bundle, Source, kind_of

_BATCH = 256  # files; no bundle has more
_MOST_THREADS = 4  # With more they would wait for the GIL.


def of_files(folder: Source, paths: Sequence[str], scanner: Scanner) -> list[Source | str]:
    """Open some regular files of a folder. Most of that time is the system's, so threads help."""
    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    found: list[Sequence[Source | str]] = [*batches]
    waiting = enumerate(batches)

    def survey() -> None:
        for number, batch in waiting:
            found[number] = [*_surveyed(folder, batch, scanner)]

    count = min(len(batches), os.cpu_count() or 1, _MOST_THREADS)
    threads = [threading.Thread(target=survey, daemon=True) for _ in range(count - 1)]
    for thread in threads:
        thread.start()
    survey()
    for thread in threads:
        thread.join()
    return [each for batch in found for each in batch]


def _surveyed(folder: Source, paths: Sequence[str], scanner: Scanner) -> Iterator[Source | str]:
    heads, stamps = scanner.read_starts(folder.path, paths, [HEAD_BYTES] * len(paths))
    files = Bundle(tuple(paths), stamps, tuple(map(zlib.crc32, heads)))
    are_small_texts = [
        0 <= size <= SMALL_FILE and kind_of(head) == "text"
        for head, size in zip(heads, files.sizes, strict=True)
    ]
    end = 0
    for is_bundled, run in groupby(are_small_texts):
        alike = files.part(end, end := end + len([*run]))
        yield from divided(folder, alike) if is_bundled else alike.paths


def divided(folder: Source, files: Bundle) -> Iterator[Source]:
    """Make bundles of about a block each."""
    before, start = [0, *accumulate(files.sizes)], 0
    while start < len(files.paths):
        end = min(bisect_left(before, before[start] + BLOCK), start + _BATCH, len(files.paths))
        yield folder._replace(size=before[end] - before[start], bundle=files.part(start, end))
        start = end
