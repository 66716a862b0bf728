from collections.abc import Callable

from _fastwc.count.buckets import Buckets
from _fastwc.cut.sink import Sink

class Partitions(Buckets):
    def __init__(
        self, count: int, memory: int, write: Callable[[int, memoryview], object], seed: int
    ) -> None: ...

class Cache(Sink):
    def __init__(self, partitions: Partitions, bits: int, kernel: str) -> None: ...
    def flush(self) -> None: ...
