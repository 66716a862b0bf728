from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import Finder

class PhraseFinder(Finder):
    def __init__(
        self,
        kernel: Kernel,
        phrases: list[bytes],
        ignore_case: bool = False,
        word_bytes: bytes = b"",
        boundary_before: bool = False,
        boundary_after: bool = False,
    ) -> None: ...
