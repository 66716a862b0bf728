from collections.abc import Sequence

from fastwc._ext.cut.scan import Kernel
from fastwc._ext.formats.parser import Parser

class AccessParser(Parser):
    def __init__(self, kernel: Kernel, wanted: Sequence[int]) -> None: ...
