from collections.abc import Iterable

from fastwc.rows import Rows

class Index:
    def __init__(self, batches: Iterable[Rows], seed: int) -> None: ...
    def counts_of(self, rows: Rows) -> memoryview: ...
