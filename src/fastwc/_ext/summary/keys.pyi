from fastwc._ext.cut.sink import Sink
from fastwc._ext.records.batch import Batch
from fastwc.counting.breakdown import BatchColumns
from fastwc.rows import Rows

class KeyMaker:
    def __init__(self, counter: Sink, columns: BatchColumns) -> None: ...
    def give(self, batch: Batch, file: bytes | None) -> None: ...

def count_again(rows: Rows, figure_bytes: int, counter: Sink) -> None: ...
