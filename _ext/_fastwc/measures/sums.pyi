from collections.abc import Callable

from _fastwc.measures.measure import Measure

class Sums(Measure):
    def __init__(self, overflow: Callable[[], Exception]) -> None: ...
