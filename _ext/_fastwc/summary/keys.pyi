from _fastwc.cut.sink import Sink
from _fastwc.records.batch import Batch
from fastwc.counting.measures.breakdown import BatchColumns
from fastwc.rows import Rows

class KeyMaker:
    def __init__(self, counter: Sink, columns: BatchColumns) -> None: ...
    def give(self, batch: Batch, file: bytes | None) -> None: ...

def count_again(rows: Rows, figure_bytes: int, counter: Sink) -> None: ...
