from collections.abc import Sequence

from fastwc._native.parser import Parser
from fastwc._native.scan import Kernel

class LogfmtParser(Parser):
    def __init__(self, kernel: Kernel, keys: Sequence[bytes]) -> None: ...
