from collections.abc import Iterable

from _fastwc.cut.refine import Refiner
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule

class Encoder(Refiner):
    def __init__(self, rule: Rule) -> None: ...
    def totals(self, batches: Iterable[Rows]) -> Rows: ...
