from fastwc._native.refine import Refiner
from fastwc._native.sink import Sink

class Lexicon(Sink):
    def __init__(self, refiner: Refiner, sink: Sink, seed: int, memory: int) -> None: ...
