from collections.abc import Callable, Iterable

from fastwc._ext.cut.sink import Sink

class Divider(Sink):
    def __init__(
        self, divide: Callable[[memoryview], Iterable[bytes]], longest: int, sink: Sink
    ) -> None: ...
