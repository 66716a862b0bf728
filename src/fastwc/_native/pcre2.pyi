from fastwc._native.finder import Finder
from fastwc._native.scan import Kernel

VERSION: str

class Pcre2Finder(Finder):
    def __init__(
        self, kernel: Kernel, pattern: bytes, matches_empty: bool, window: int = ...
    ) -> None: ...
