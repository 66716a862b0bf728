"""Runs of small files of text become bundles. Any other file is left as it was given."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from fastwc.inputs.blocks import BLOCK
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.sources import HEAD_BYTES, SMALL_FILE, Bundle, Source, kind_of

_BATCH = 256  # files; no bundle has more
_MOST_THREADS = 4  # With more they would wait for the GIL.


def of_files(
    folder: Source, paths: Sequence[str], scanner: Scanner, skip_binary: bool
) -> list[Source | str]:
    """Open some regular files of a folder. Most of that time is the system's, so threads help."""
    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    found: list[Sequence[Source | str]] = [*batches]
    waiting = enumerate(batches)

    def survey() -> None:
        for number, batch in waiting:
            found[number] = [*_surveyed(folder, batch, scanner, skip_binary)]

    count = min(len(batches), os.cpu_count() or 1, _MOST_THREADS)
    threads = [threading.Thread(target=survey, daemon=True) for _ in range(count - 1)]
    for thread in threads:
        thread.start()
    survey()
    for thread in threads:
        thread.join()
    return [each for batch in found for each in batch]


def _surveyed(
    folder: Source, paths: Sequence[str], scanner: Scanner, skip_binary: bool
) -> Iterator[Source | str]:
    wanted = SMALL_FILE if skip_binary else HEAD_BYTES
    starts, stamps = scanner.read_starts(folder.path, paths, [wanted] * len(paths))
    are_small_texts = [
        stamp is not None and stamp[0] <= SMALL_FILE and kind_of(start) == "text"
        for start, stamp in zip(starts, stamps, strict=True)
    ]
    if skip_binary:
        are_small_texts = [a and 0 not in b for a, b in zip(are_small_texts, starts, strict=True)]
    heads, end = [zlib.crc32(start[:HEAD_BYTES]) for start in starts], 0
    for is_bundled, run in groupby(are_small_texts):
        files = slice(end, end := end + len([*run]))
        if is_bundled:
            yield from divided(folder, paths[files], stamps[files], heads[files])
        else:
            yield from paths[files]


def divided(
    folder: Source, paths: Sequence[str], stamps: Sequence[Any], heads: Sequence[int] = ()
) -> Iterator[Source]:
    """Make bundles of about a block each."""
    start = size = 0
    for end, stamp in enumerate(stamps, 1):
        size += stamp[0]
        if size >= BLOCK or end - start == _BATCH or end == len(stamps):
            columns: Any = (tuple(column[start:end]) for column in (paths, stamps, heads))
            yield folder._replace(size=size, bundle=Bundle(*columns))
            start, size = end, 0
