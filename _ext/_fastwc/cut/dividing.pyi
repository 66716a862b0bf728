from collections.abc import Callable, Iterable

from _fastwc.cut.sink import Sink

class Divider(Sink):
    def __init__(
        self, divide: Callable[[memoryview], Iterable[bytes]], longest: int, sink: Sink
    ) -> None: ...
