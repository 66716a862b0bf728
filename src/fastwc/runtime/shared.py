"""Large data that every task of a job reads. A worker gets it once, and not with each task."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

from fastwc.base.tuples import NamedTuple


class SharedFile(NamedTuple):
    """A file of the caller's. In a worker it unpickles as its content, mapped if that can be."""

    path: str

    def __reduce__(self) -> tuple[Any, ...]:
        return mapped, (self.path,)


def mapped(path: str) -> memoryview:
    from _fastwc.mapped import MappedFile

    return memoryview(MappedFile(path))


def dumps(value: object) -> tuple[bytes, list[str]]:
    """Pickle a value without its shared files. Also return their paths."""
    import pickle

    numbers: dict[str, int] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, each: object) -> int | None:
            return numbers.setdefault(each.path, len(numbers)) if type(each) is SharedFile else None

    Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue(), [*numbers]


def loads(pickled: bytes, contents: Sequence[bytes]) -> tuple[Any, Sequence[bytes]]:
    """`contents` begins with those of the shared files. Return the value, and the rest of them."""
    import pickle

    used = set()

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> bytes:
            used.add(number)
            return contents[number]

    return Unpickler(io.BytesIO(pickled)).load(), contents[len(used) :]
