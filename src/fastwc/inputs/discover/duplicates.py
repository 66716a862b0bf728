"""A file that is reached twice, by a name, a glob or a link, counts once."""

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import chain

from fastwc.inputs.sources import Source, unbundled


def once_each(sources: list[Source]) -> list[Source]:
    """Keep the first name of each file, or rather the first that passes through no link."""
    numbers = [*map(_numbers, sources)]
    repeated = {number for number, n in Counter(chain.from_iterable(numbers)).items() if n > 1}
    if not repeated:
        return sources
    files: list[Source] = []
    for source, own in zip(sources, numbers, strict=True):
        files += [source] if repeated.isdisjoint(own) else unbundled([source])
    suspects = [n for n, file in enumerate(files) if _numbers(file)[0] in repeated]
    kept: dict[Hashable, int] = {}
    for n in sorted(suspects, key=lambda n: _linkedness(files[n])):
        kept.setdefault(_identity(files[n]), n)
    dropped = {*suspects}.difference(kept.values())
    return [file for n, file in enumerate(files) if n not in dropped]


def _numbers(source: Source) -> Sequence[int]:
    """Give each file a number, which another seldom shares, without asking the system."""
    stamps = memoryview(source.bundle.stamps).cast("q") if source.bundle else None
    if source.member:
        base = hash((*_numbers(source.member.archive),))
        return [base ^ start for start in (stamps[1::5] if stamps else [source.member.start])]
    return stamps.cast("B").cast("Q")[2::3].tolist() if stamps else [source.inode]


def _identity(source: Source) -> Hashable:
    if source.member:
        return _identity(source.member.archive), source.member.start
    if not source.path.startswith("/"):
        return source.path
    with suppress(OSError):
        if source.inode:  # A pipe has none here, nor has a file on some file systems.
            return os.stat(source.path).st_dev, source.inode
    return os.path.realpath(source.path)


def _linkedness(source: Source) -> tuple[bool, bool]:
    """A file's own name is the better one, since its suffix and its folders may tell its format."""
    path = source.path
    is_local = path.startswith("/")
    return os.path.islink(path), is_local and os.path.realpath(path) != os.path.abspath(path)
