from collections.abc import Iterable

from _fastwc.cut.sink import Sink
from fastwc.rows import Rows

class DropRule:
    def __init__(self, stop_words: Iterable[str], min_length: int) -> None: ...
    def kept(self, rows: Rows) -> Rows: ...

class Dropper(Sink):
    def __init__(self, rule: DropRule, sink: Sink) -> None: ...
