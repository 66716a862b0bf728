"""Text that the caller has read, in memory that local workers map. It is spared a second pipe.

The memory is a file with no name, which another process opens through /proc. So it is freed however
the job ends, and only Linux has it.
"""

from __future__ import annotations

import mmap
import os
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

from fastwc.tokens.text import Bytes

_PR_GET_DUMPABLE = 3


def path_for_workers(fd: int) -> str | None:
    """Return a path by which another process can open one of this one's files, if there is any."""
    path = f"/proc/{os.getpid()}/fd/{fd}"
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        if os.path.sameopenfile(file.fileno(), fd) and _is_dumpable():
            return path
    return None


def _is_dumpable() -> bool:
    """If a process is not, as after `setuid`, no other may open its files."""
    import ctypes

    return bool(ctypes.CDLL(None).prctl(_PR_GET_DUMPABLE, 0, 0, 0, 0) == 1)


class SharedBlocks:
    """Blocks that lie one after another in a file. It pickles as little more than the path."""

    def __init__(self, path: str, edges: list[int]) -> None:
        self._path, self._edges = path, edges

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __iter__(self) -> Iterator[Bytes]:
        with open(self._path, "rb", buffering=0) as file:
            text = memoryview(mmap.mmap(file.fileno(), self._edges[-1], access=mmap.ACCESS_READ))
        return (text[start:end] for start, end in pairwise(self._edges))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedBlocks, (self._path, self._edges)


class SharedMemory:
    """The caller's files. One is used again once nothing refers to its blocks."""

    def __init__(self) -> None:
        self._idle: list[_Memory] = []

    def hold(self, blocks: Sequence[Bytes]) -> SharedBlocks | None:
        """Copy some blocks, or return None if they cannot be shared."""
        if not hasattr(os, "memfd_create") or not any(blocks):
            return None
        try:
            file = self._idle.pop() if self._idle else _Memory()
            if file.path is None:
                return None
            with open(file.fd, "wb", closefd=False) as stream:
                stream.seek(0)
                stream.writelines(blocks)
        except OSError:  # such as a limit on open files, or on their size
            return None
        shared = SharedBlocks(file.path, [0, *accumulate(map(len, blocks))])
        weakref.finalize(shared, self._idle.append, file)
        return shared


class _Memory:
    def __init__(self) -> None:
        self.fd = os.memfd_create("fastwc")
        weakref.finalize(self, os.close, self.fd)
        self.path = path_for_workers(self.fd)
