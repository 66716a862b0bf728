"""Seeded text whose words follow Zipf's law.

A seed must give the same bytes everywhere. So this uses only PCG64's raw stream, the one part of
`numpy.random` that no release may change, and only integers, which no CPU rounds its own way.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fastwc.base.checks import whole_number
from fastwc.errors import OutputError
from fastwc.runtime import atomic
from fastwc.runtime.settings import parse_size

_WORDS = 1_000_000
_WORDS_PER_LINE = 12  # on average
_BATCH = 1 << 16  # words drawn at a time
_BINS = 1 << 16

_SYLLABLES = [bytes([consonant, vowel]) for consonant in b"bdfghklmnprstvwz" for vowel in b"aeiou"]
_ENDINGS = [b"", b"n", b"r", b"s"]
_STRIDE = 618_037  # This step is no multiple of 2 or 5, so it visits every spelling once.


def generate(file: str | os.PathLike[str], size: int | str = "100MB", seed: int = 0) -> None:
    """Write exactly `size` bytes of text to a file, or for `-` to standard output.

    A file that exists is replaced only if it holds this seed's text, which can be made again.
    """
    length, seed = parse_size("size", size, least=0), whole_number("seed", seed, 0)
    path = "/dev/stdout" if file == "-" else os.fspath(file)
    atomic.check_writable(path)
    if held := _size_of(path):
        _spare(path, seed)
        if held == length:
            return
    if os.path.isfile(path) or not os.path.exists(path):
        free = shutil.disk_usage(os.path.dirname(os.path.realpath(path))).free
        if length > free:
            raise OutputError(f"{path}: {size} will not fit in the {free / 1e6:,.0f} MB free")
    with atomic.replacing(path) as draft:
        with open(draft, "wb") as out:
            out.writelines(_text(length, seed))
        if draft != path and _size_of(path) != held:  # Another program wrote it meanwhile.
            _spare(path, seed)


def _size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _spare(path: str, seed: int) -> None:
    with open(path, "rb") as file:
        if any(file.read(len(piece)) != piece for piece in _text(_size_of(path), seed)):
            raise OutputError(f"{path}: exists, and would be lost; remove it, or name another file")


def _text(length: int, seed: int) -> Iterator[bytes]:
    """Yield `length` bytes, of which the last is a line end."""
    if not length:
        return
    source, words, edges = np.random.PCG64(seed), _spellings(), _bin_edges()
    widths, left = np.diff(edges), length - 1
    while left:
        # A word takes three 16-bit numbers: its bin, its place there, and a chance to end the line.
        draws = source.random_raw(3 * _BATCH // 4).astype("<u8", copy=False)
        bins, places, chances = draws.view("<u2").reshape(3, _BATCH)
        ranks = (edges.take(bins) + (widths.take(bins) * places >> 16)) >> 16
        padded = words.take(ranks).view(np.uint8)
        padded[8 * np.flatnonzero(chances < (1 << 16) // _WORDS_PER_LINE) + 7] = ord("\n")
        piece = padded.compress(padded != 0)[:left].tobytes()
        left -= len(piece)
        yield piece
    yield b"\n"


def _bin_edges() -> NDArray[np.int64]:
    """Divide the ranks, where r has the weight 1 / r, into equally likely bins.

    An edge may fall inside a rank, so it has 16 bits after the point.
    """
    weights = (1 << 40) // np.arange(1, _WORDS + 1, dtype=np.int64)
    ends = np.cumsum(weights)
    steps = np.arange(_BINS + 1, dtype=np.int64) * (ends[-1] // _BINS)
    ranks = np.searchsorted(ends, steps)
    inside = steps - (ends[ranks] - weights[ranks])
    return np.asarray((ranks << 16) + (inside << 16) // weights[ranks], np.int64)


def _spellings() -> NDArray[np.uint64]:
    """Return the words by rank, short ones first, as eight bytes each: letters, NULs, a space."""
    syllables, endings = np.array(_SYLLABLES, "S2"), np.array(_ENDINGS, "S1")
    groups: list[NDArray[np.bytes_]] = []
    for length in (1, 2, 3):
        possible = len(endings) * len(syllables) ** length
        wanted = min(possible, _WORDS - sum(map(len, groups)))
        numbers = np.arange(1, wanted + 1, dtype=np.int64) * _STRIDE % possible
        parts = np.zeros(wanted, [("syllables", "S2", 3), ("ending", "S1"), ("space", "S1")])
        for place in range(length):
            numbers, digits = np.divmod(numbers, len(syllables))
            parts["syllables"][:, place] = syllables[digits]
        parts["ending"], parts["space"] = endings[numbers], b" "
        groups.append(parts.view("S8"))
    return np.concatenate(groups).view(np.uint64)
