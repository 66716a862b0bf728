from collections.abc import Iterable

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import Finder

class RunFinder(Finder):
    def __init__(
        self, kernel: Kernel, ranges: Iterable[tuple[int, int]], min_length: int
    ) -> None: ...

class WithinRuns(Finder):
    def __init__(
        self,
        kernel: Kernel,
        ranges: Iterable[tuple[int, int]],
        min_length: int,
        needed: int,
        inner: Finder,
    ) -> None: ...
