from collections.abc import Callable

from typing_extensions import Buffer

from _fastwc.cut.scan import Kernel

class Subject:
    def __init__(self, block: Buffer) -> None: ...

class Narrower:
    def __init__(self, kernel: Kernel, choose: Callable[[str], int]) -> None: ...
    def narrow(self, block: Buffer) -> Subject: ...
