from collections.abc import Sequence

from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel
from _fastwc.records.batch import Batch

class LineFields:
    def __init__(
        self,
        kernel: Kernel,
        lists: Sequence[Sequence[tuple[int, int]]],
        delimiter: bytes,
        quoted: bool,
    ) -> None: ...
    def fill(self, block: Buffer, batch: Batch) -> None: ...
