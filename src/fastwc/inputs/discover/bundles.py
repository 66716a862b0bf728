"""Runs of small files of text become bundles. Any other file is left as it was given."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from fastwc.inputs.discover.file_filter import Picker, is_named_as_archive
from fastwc.inputs.formats import HEAD_BYTES, TEXT, format_of
from fastwc.inputs.read.blocks import BLOCK
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.sources import MANY_FILES, SMALL_FILE, STDIN, Bundle, Source, is_device

_BATCH = 256  # files; no bundle has more
_MOST_THREADS = 4  # More threads would only wait for the GIL.


class Bundler:
    """Puts bundles in the place of small files, and gives back all other names as they are.

    Without a scanner it bundles nothing.
    """

    def __init__(self, scanner: Scanner | None) -> None:
        self._scanner, self.takes_members = scanner, bool(scanner)

    def below(
        self, folder: Source, files: Sequence[str], picker: Picker | None
    ) -> Iterator[Source | str]:
        """Take some regular files of a folder, which the picker `opens`."""
        if not self._scanner or len(files) < MANY_FILES:
            yield from files
            return
        for each in _of_files(folder, files, self._scanner):
            # Text that is named as an archive has yet to meet `--include`.
            bundle = each.bundle if isinstance(each, Source) else None
            paths = bundle.paths if bundle and picker and not picker.takes_all else ()
            yield from paths if any(map(is_named_as_archive, paths)) else [each]

    def among(self, names: Sequence[str], picker: Picker | None = None) -> Iterator[Source | str]:
        """Take any inputs, such as a shell makes of a glob."""
        if not self._scanner or len(names) < MANY_FILES or not (here := _working_folder()):
            yield from names
            return

        def is_file(name: str) -> bool:
            path = name if name.startswith("/") else here + name
            return name != STDIN and not is_device(path) and os.path.isfile(name)

        for are_files, run in groupby(names, is_file):
            alike = [*run]
            yield from self.below(Source("", here, "text"), alike, picker) if are_files else alike


def _working_folder() -> str:
    """Return it with its slash, or nothing if it has been deleted."""
    try:
        return os.path.join(os.getcwd(), "")
    except OSError:
        return ""


def _of_files(folder: Source, paths: Sequence[str], scanner: Scanner) -> list[Source | str]:
    """Open some regular files of a folder. Most of that time is the system's, so threads help."""
    import threading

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
        0 <= size <= SMALL_FILE and format_of(head) is TEXT
        for head, size in zip(heads, files.sizes, strict=True)
    ]
    end = 0
    for is_bundled, run in groupby(are_small_texts):
        alike = files.part(end, end := end + len([*run]))
        yield from divided(folder, alike) if is_bundled else alike.paths


def divided(folder: Source, files: Bundle) -> Iterator[Source]:
    """Make bundles of about a block each."""
    from bisect import bisect_left

    before, start = [0, *accumulate(files.sizes)], 0
    while start < len(files.paths):
        end = min(bisect_left(before, before[start] + BLOCK), start + _BATCH, len(files.paths))
        yield folder._replace(size=before[end] - before[start], bundle=files.part(start, end))
        start = end
