from _fastwc.cut.sink import Sink
from _fastwc.measures.measure import States
from _fastwc.records.batch import Batch
from fastwc.counting.measures.breakdown import BatchColumns
from fastwc.rows import Rows

class KeyMaker:
    def __init__(self, counter: Sink, columns: BatchColumns, states: States) -> None: ...
    def give(self, batch: Batch, file: bytes | None, times: int) -> None: ...

def count_again(rows: Rows, before: States, after: States, counter: Sink) -> None: ...
