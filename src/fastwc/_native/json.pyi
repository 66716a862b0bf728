from collections.abc import Sequence

from fastwc._native.parser import Parser
from fastwc._native.scan import Kernel

class JsonParser(Parser):
    def __init__(
        self,
        kernel: Kernel,
        nodes: Sequence[tuple[int | None, set[int], dict[bytes, int]]],
        separator: bytes,
    ) -> None: ...
