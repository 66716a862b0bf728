from fastwc._ext.cut.refine import Refiner
from fastwc._ext.cut.sink import Sink

class Lexicon(Sink):
    def __init__(self, refiner: Refiner, sink: Sink, seed: int, memory: int) -> None: ...
