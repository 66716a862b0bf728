from collections.abc import Callable

from _fastwc.count.buckets import Buckets
from fastwc.rows import Rows

class Ranges(Buckets):
    def __init__(
        self, splitters: Rows, memory: int, write: Callable[[int, memoryview], object]
    ) -> None: ...
    def add(self, rows: Rows, min_count: int = 1) -> None: ...
