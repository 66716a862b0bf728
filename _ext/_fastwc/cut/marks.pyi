from _fastwc.cut.scan import Kernel

class Marks:
    def __init__(self, kernel: Kernel, marked: bytes, controls: bool = False) -> None: ...
