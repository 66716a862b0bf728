from _fastwc.cut.refine import Refiner
from fastwc.tokens.rule import Rule

class Encoder(Refiner):
    def __init__(self, rule: Rule) -> None: ...
