from collections.abc import Callable

from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel
from _fastwc.records.batch import Batch

class Parser:
    def __init__(self, kernel: Kernel) -> None: ...
    def parse(self, block: Buffer, batch: Batch, decline: Callable[[int, int], None]) -> None: ...
