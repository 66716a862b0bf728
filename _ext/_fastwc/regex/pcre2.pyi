from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import Finder

VERSION: str

class Pcre2Finder(Finder):
    def __init__(
        self,
        kernel: Kernel,
        pattern: bytes,
        matches_empty: bool,
        crosses_lines: bool = False,
        window: int = ...,
    ) -> None: ...
