from fastwc._native.scan import Kernel

class Marks:
    def __init__(self, kernel: Kernel, marked: bytes, controls: bool = False) -> None: ...
