from collections.abc import Callable

from fastwc._ext.records.batch import Batch

class ValueFilter:
    def __init__(
        self, operator: str, operand: bytes, in_python: Callable[[bytes, bool], bool]
    ) -> None: ...
    def keep(self, batch: Batch, column: int) -> None: ...
