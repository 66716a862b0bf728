from collections.abc import Sequence

from _fastwc.cut.scan import Kernel
from _fastwc.formats.parser import Parser

class SyslogParser(Parser):
    def __init__(self, kernel: Kernel, wanted: Sequence[int]) -> None: ...
