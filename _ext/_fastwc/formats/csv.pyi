from collections.abc import Callable, Sequence
from typing import Any

from _fastwc.cut.scan import Kernel
from _fastwc.formats.parser import Parser

class CsvParser(Parser):
    def __init__(
        self,
        kernel: Kernel,
        lists: Sequence[Sequence[tuple[int, int]]],
        dialect: Any,
        joint: bytes,
        header: Sequence[bytes],
        most_cells: int,
        most_bytes: int,
        row_end: Callable[[memoryview, int], int],
    ) -> None: ...
