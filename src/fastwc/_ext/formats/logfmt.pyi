from collections.abc import Sequence

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.formats.parser import Parser

class LogfmtParser(Parser):
    def __init__(self, kernel: Kernel, keys: Sequence[bytes]) -> None: ...
