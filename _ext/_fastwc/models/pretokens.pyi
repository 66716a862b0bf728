from collections.abc import Callable, Iterable
from typing import Any

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink

class PretokenCutter:
    def __init__(
        self,
        kernel: Kernel,
        pattern: str,
        specials: Iterable[bytes],
        by_lines: bool,
        classes_of: Callable[[int, int], bytes],
    ) -> None: ...
    def cut(self, block: Any, record_ends: Any, sink: Sink) -> None: ...
