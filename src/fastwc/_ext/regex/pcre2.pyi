from fastwc._ext.cut.scan import Kernel
from fastwc._ext.regex.finder import Finder

VERSION: str

class Pcre2Finder(Finder):
    def __init__(
        self, kernel: Kernel, pattern: bytes, matches_empty: bool, window: int = ...
    ) -> None: ...
