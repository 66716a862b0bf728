from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink

class AsciiCutter:
    def __init__(self, kernel: Kernel, words: bool, lower: bool, aside: Sink) -> None: ...
    def cut(self, block: Buffer, sink: Sink) -> None: ...

class Lowercaser(Sink):
    def __init__(self, kernel: Kernel, sink: Sink, aside: Sink) -> None: ...
