from _fastwc.cut.refine import Refiner
from _fastwc.cut.sink import Sink

class Lexicon(Sink):
    def __init__(self, refiner: Refiner, sink: Sink, seed: int, memory: int) -> None: ...
