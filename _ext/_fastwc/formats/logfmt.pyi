from collections.abc import Sequence

from _fastwc.cut.scan import Kernel
from _fastwc.formats.other_keys import OtherKeys
from _fastwc.formats.parser import Parser

class LogfmtParser(Parser):
    other_keys: OtherKeys | None
    def __init__(self, kernel: Kernel, keys: Sequence[bytes]) -> None: ...
