from collections.abc import Callable

from typing_extensions import Buffer

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.records.batch import Batch

class Parser:
    def __init__(self, kernel: Kernel) -> None: ...
    def parse(self, block: Buffer, batch: Batch, decline: Callable[[int, int], None]) -> None: ...
