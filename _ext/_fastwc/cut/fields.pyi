from collections.abc import Sequence

from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink

class FieldCutter:
    def __init__(
        self, kernel: Kernel, ranges: Sequence[tuple[int, int]], delimiter: bytes, quoted: bool
    ) -> None: ...
    def cut(self, block: Buffer, sink: Sink) -> None: ...
