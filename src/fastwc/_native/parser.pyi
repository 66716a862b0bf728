from collections.abc import Callable

from typing_extensions import Buffer

from fastwc._native.batch import Batch
from fastwc._native.scan import Kernel

class Parser:
    def __init__(self, kernel: Kernel) -> None: ...
    def parse(self, block: Buffer, batch: Batch, decline: Callable[[int, int], None]) -> None: ...
