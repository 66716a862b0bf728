from _fastwc.count.buckets import Buckets
from _fastwc.cut.sink import Sink
from _fastwc.measures.measure import States

class Combiner(Sink):
    def __init__(self, partitions: Buckets, bits: int, seed: int, states: States) -> None: ...
    def flush(self) -> None: ...
