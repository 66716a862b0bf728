from collections.abc import Sequence

from fastwc._native.parser import Parser
from fastwc._native.scan import Kernel

class CsvParser(Parser):
    def __init__(
        self,
        kernel: Kernel,
        lists: Sequence[Sequence[tuple[int, int]]],
        delimiter: bytes,
        joint: bytes,
        header: Sequence[bytes],
        most_cells: int,
        most_bytes: int,
    ) -> None: ...
