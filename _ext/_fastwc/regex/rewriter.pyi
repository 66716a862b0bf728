from collections.abc import Callable

from typing_extensions import Buffer

from _fastwc.cut.sink import Sink
from fastwc.rows import Rows

class Rewriter(Sink):
    def __init__(
        self,
        rewrite: Callable[[bytes, Sink], None],
        sink: Sink,
        rewrite_whole: Callable[[bytes, Sink], None] | None = None,
    ) -> None: ...

def rewrite_rows(rewrite: Callable[[memoryview], Buffer], rows: Rows) -> Rows: ...
