from collections.abc import Iterable

from fastwc._native.finder import Finder
from fastwc._native.scan import Kernel

class RunFinder(Finder):
    def __init__(
        self, kernel: Kernel, ranges: Iterable[tuple[int, int]], min_length: int
    ) -> None: ...
