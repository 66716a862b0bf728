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
from itertools import pairwise
from typing import Any

from fastwc.tokens.text import Bytes

_PR_GET_DUMPABLE = 3
_MOST_MAPS = 8

_Address = tuple[bytes, str]  # A later job may have another buffer at the same path.
_maps: dict[_Address, memoryview] = {}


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
    """Blocks that lie one after another in a buffer. It pickles as little more than the path."""

    def __init__(self, address: _Address, edges: list[int], buffer: _Buffer | None = None) -> None:
        self._address, self._edges, self._buffer = address, edges, buffer
        self._next = 0  # where a piece is best put: after the blocks, and the start of another

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __iter__(self) -> Iterator[Bytes]:
        size, buffer = self._edges[-1], self._buffer
        if buffer is None:
            text = _kept_map(self._address, size)
        else:
            text = buffer.view if size <= len(buffer.view) else _map(self._address[1])
        return (text[start:end] for start, end in pairwise(self._edges))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedBlocks, (self._address, self._edges)

    def room(self, size: int) -> memoryview | None:
        """Offer the place from which the next piece of text need not be moved."""
        return self._at(max(self._next, self._edges[-1]), size)

    def join(self, start: Bytes, piece: Bytes, cut: int) -> Bytes:
        """Put a block where `append` wants it: `start`, and a piece up to its `cut`."""
        if not (block := self._at(self._edges[-1], len(start) + cut)):
            return b"".join([start, memoryview(piece)[:cut]])
        block[len(start) :], block[: len(start)] = memoryview(piece)[:cut], start
        self._next = self._edges[-1] + len(start) + len(piece)
        return block

    def append(self, block: Bytes) -> None:
        """Bytes that are in their place already are not copied."""
        assert self._buffer
        if (place := self._at(end := self._edges[-1], len(block))) is not None:
            place[:] = block
        else:
            with open(self._buffer.fd, "wb", closefd=False) as file:
                file.seek(end)
                file.write(block)
        self._edges.append(end + len(block))

    def _at(self, start: int, size: int) -> memoryview | None:
        view = self._buffer.view if self._buffer else memoryview(b"")
        return view[start : start + size] if start + size <= len(view) else None


class SharedMemory:
    """The caller's buffers. One is used again once nothing refers to its blocks."""

    def __init__(self) -> None:
        self._idle: list[_Buffer] = []
        self._job = os.urandom(8)

    def hold(self, blocks: Sequence[Bytes], capacity: int = 0) -> SharedBlocks | None:
        """Copy some blocks, or return None if they cannot be shared. More may be appended."""
        if not hasattr(os, "memfd_create") or not any(blocks):
            return None
        try:
            buffer = self._idle.pop() if self._idle else _Buffer(capacity or sum(map(len, blocks)))
            if buffer.path is None:
                return None
            shared = SharedBlocks((self._job, buffer.path), [0], buffer)
            for block in blocks:
                shared.append(block)
        except OSError:  # such as a limit on open files, or on their size
            return None
        weakref.finalize(shared, self._idle.append, buffer)
        return shared


class _Buffer:
    def __init__(self, capacity: int) -> None:
        with open(os.memfd_create("fastwc"), "r+b", buffering=0) as file:
            file.truncate(capacity)
            mapped = mmap.mmap(file.fileno(), capacity)
            self.fd, self.view = os.dup(file.fileno()), memoryview(mapped)
        weakref.finalize(mapped, _free, self.fd, os.getpid()).atexit = False
        self.path = path_for_workers(self.fd)


def _free(fd: int, owner: int) -> None:
    """Idle workers still map the buffer, so its pages are taken from them."""
    if os.getpid() == owner:
        os.ftruncate(fd, 0)
    os.close(fd)


def _kept_map(address: _Address, size: int) -> memoryview:
    """A worker keeps its maps, since mapping the pages again costs as much as copying them."""
    if any(job != address[0] for job, _ in _maps) or len(_maps) > _MOST_MAPS:
        _maps.clear()
    if address not in _maps or len(_maps[address]) < size:
        _maps[address] = _map(address[1])
    return _maps[address]


def _map(path: str) -> memoryview:
    with open(path, "rb", buffering=0) as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
