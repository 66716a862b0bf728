from collections.abc import Iterable

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.regex.finder import Finder

class RunFinder(Finder):
    def __init__(
        self, kernel: Kernel, ranges: Iterable[tuple[int, int]], min_length: int
    ) -> None: ...
