from collections.abc import Callable

from fastwc.rows import Rows
from fastwc.tokens.rule import Rule

class Refiner:
    def __init__(self, rule: Rule, in_python: Callable[[str], list[str | None]]) -> None: ...
    def refine_rows(self, rows: Rows) -> Rows: ...
