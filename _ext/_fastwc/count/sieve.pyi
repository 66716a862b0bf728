from typing_extensions import Buffer

from _fastwc.cut.sink import Sink
from fastwc.rows import Rows

FEW_CANDIDATES: int
MOST_CANDIDATES: int
LONGEST_OF_FEW: int

class Sieve(Sink):
    def __init__(
        self, seed: int, candidates: Rows, bucket_bits: int, kernel: str = "portable"
    ) -> None: ...
    def tallies(self) -> bytes: ...
    def add(self, partial: Buffer) -> None: ...
    def hits(self) -> list[int]: ...
    def bucket_counts(self) -> memoryview: ...

class SieveFilter(Sink):
    def __init__(self, sieve: Sieve, open_buckets: bytes, counter: Sink) -> None: ...
